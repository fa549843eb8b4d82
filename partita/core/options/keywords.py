"""The keywords of the public functions, for editors. Written by docs/make_reference.py."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, TypedDict


class Reading(TypedDict, total=False):
    columns: str | Iterable[Hashable] | None
    exclude: str | Iterable[Hashable]
    weight: str | int | None
    survey_weight: str | int | None
    type: str | float | Iterable[str | float] | Mapping[str, Any]
    reverse: str | float | Iterable[str | float] | Mapping[str, Any]
    recode: str | float | Iterable[str | float] | Mapping[str, Any]
    where: str | None
    impute: Literal["forest"] | None
    id: str | int | None
    missing: str | float | Iterable[str | float] | Mapping[str, Any]
    keep: str | Iterable[str]
    sheet: str | int | None
    header: str | int | Iterable[int] | None
    separator: str | None
    widths: str | int | Iterable[int] | None
    decimal: Literal[".", ","] | None
    encoding: str | None


class Running(TypedDict, total=False):
    name: str | None
    no_store: bool
    retry_failed: bool
    jobs: int | None
    scheduler: str | None
    progress: Callable[[str, float, int], None] | None
    store: str | Path | None
    plugin: Any


class AnalyseTable(Reading, Running, total=False):
    model: str | Iterable[str]
    search: bool
    layout: Literal["rows", "counts"] | None


class ClusterVariables(Reading, Running, total=False):
    coefficient: Any
    criterion: Any
    scale: str | Iterable[str]
    k: int | str | Iterable[int] | None
    choose_by: Any
    of: Literal["variables", "observations"]
    matrix: bool
    n: int | None
    bootstrap: int
    permutations: int | None
    groups: str | int | None
    truth: str | Path | None
    set: Mapping[str, Any]
    index: Any
    seed: int | str | Iterable[int]


class Inspect(Reading, total=False):
    time: str | int | None
    wave: str | Iterable[str]


class Predict(TypedDict, total=False):
    id: str | int | None
    missing: str | float | Iterable[str | float] | Mapping[str, Any]
    keep: str | Iterable[str]
    sheet: str | int | None
    header: str | int | Iterable[int] | None
    separator: str | None
    widths: str | int | Iterable[int] | None
    decimal: Literal[".", ","] | None
    encoding: str | None
    export: str | Path | None
    force: bool
    store: str | Path | None
    plugin: Any


class ReadTable(Reading, total=False):
    pass


class Rerun(TypedDict, total=False):
    jobs: int | None
    scheduler: str | None
    progress: Callable[[str, float, int], None] | None
    store: str | Path | None
    plugin: Any


class SelectClasses(Reading, Running, total=False):
    k: int | str | Iterable[int] | None
    choose: int | None
    choose_by: Any
    model: Any
    dependent: str | Iterable[str]
    structure: Any
    bootstrap: int | None
    check_samples: int | None
    starts: int | None
    tol: float | None
    blrt: int
    vlmr: bool
    select_variables: bool
    truth: str | int | None
    covariates: str | Iterable[Hashable]
    covariate_method: Literal["ml", "bch", "uncorrected", "one-step"] | None
    reference_class: int | None
    outcomes: str | Iterable[Hashable]
    outcome_method: Literal["ml", "bch", "uncorrected"] | None
    errors: Literal["analytic", "robust", "opg", "bootstrap"] | None
    error_resamples: int | None
    group: str | int | None
    strata: str | int | None
    by: str | int | None
    invariance: str | Iterable[str]
    free: str | Iterable[Hashable]
    direct: str | Iterable[str]
    group_classes: int | str | Iterable[int] | None
    group_covariates: str | Iterable[Hashable]
    set: Mapping[str, Any]
    index: Any
    seed: int | str | Iterable[int]


class SelectTrajectories(Reading, Running, total=False):
    degree: int | str | Iterable[int] | None
    random: str | Iterable[str]
    model: str | Iterable[str]
    k: int | str | Iterable[int] | None
    choose: int | None
    choose_by: Any
    bootstrap: int | None
    starts: int | None
    tol: float | None
    blrt: int
    vlmr: bool
    truth: str | int | None
    covariates: str | Iterable[Hashable]
    covariate_method: Literal["ml", "bch", "uncorrected", "one-step"] | None
    reference_class: int | None
    outcomes: str | Iterable[Hashable]
    outcome_method: Literal["ml", "bch", "uncorrected"] | None
    errors: Literal["analytic", "robust", "opg", "bootstrap"] | None
    error_resamples: int | None
    group: str | int | None
    strata: str | int | None
    set: Mapping[str, Any]
    index: Any
    seed: int | str | Iterable[int]
    time: str | int | None
    wave: str | Iterable[str]


class SelectTransitions(Reading, Running, total=False):
    transitions: str | Iterable[str]
    invariance: str | Iterable[str]
    covariates: str | Iterable[Hashable]
    transition_covariates: str | Iterable[Hashable]
    visits: bool
    time: str | int | None
    wave: str | Iterable[str]
    k: int | str | Iterable[int] | None
    choose: int | None
    choose_by: Any
    model: Any
    dependent: str | Iterable[str]
    bootstrap: int | None
    check_samples: int | None
    starts: int | None
    tol: float | None
    blrt: int
    vlmr: bool
    truth: str | int | None
    reference_class: int | None
    outcomes: str | Iterable[Hashable]
    outcome_method: Literal["ml", "bch", "uncorrected"] | None
    errors: Literal["analytic", "robust", "opg", "bootstrap"] | None
    error_resamples: int | None
    group: str | int | None
    strata: str | int | None
    set: Mapping[str, Any]
    index: Any
    seed: int | str | Iterable[int]


class Simulate(TypedDict, total=False):
    n: int | None
    k: int | None
    items: int | None
    categories: int | None
    waves: int | None
    separation: float | None
    missing: float | None
    staying: float | None
    groups: int | None
    group_classes: int | None
    contrast: float | None
    loading: float | None
    cross_loading: float | None
    correlation: float | None
    plugin: Any
    set: Mapping[str, Any]
    seed: int


class Sweep(Reading, Running, total=False):
    k: int | str | Iterable[int] | None
    choose: int | None
    choose_by: Any
    model: Any
    dependent: str | Iterable[str]
    structure: Any
    bootstrap: int | None
    check_samples: int | None
    starts: int | None
    tol: float | None
    blrt: int
    vlmr: bool
    select_variables: bool
    truth: Any
    covariates: str | Iterable[Hashable] | None
    covariate_method: Literal["ml", "bch", "uncorrected", "one-step"] | None
    reference_class: int | None
    outcomes: str | Iterable[Hashable]
    outcome_method: Literal["ml", "bch", "uncorrected"] | None
    errors: Literal["analytic", "robust", "opg", "bootstrap"] | None
    error_resamples: int | None
    group: str | int | None
    strata: str | int | None
    by: str | int | None
    invariance: str | Iterable[str] | None
    free: str | Iterable[Hashable]
    direct: str | Iterable[str]
    group_classes: int | str | Iterable[int] | None
    group_covariates: str | Iterable[Hashable]
    set: Mapping[str, Any]
    index: Any
    seed: int | str | Iterable[int]
    search: bool
    layout: Literal["rows", "counts"] | None
    degree: int | str | Iterable[int] | None
    random: str | Iterable[str]
    time: str | int | None
    wave: str | Iterable[str]
    transitions: str | Iterable[str]
    transition_covariates: str | Iterable[Hashable]
    visits: bool
    coefficient: Any
    criterion: Any
    scale: str | Iterable[str]
    of: Literal["variables", "observations"]
    matrix: bool
    n: int | None
    permutations: int | None
    groups: str | int | None
    analysis: str | None
    data: Any
    simulate: Any
