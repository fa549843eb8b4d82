"""Latent classes in the terminal."""

from collections.abc import Callable, Sequence
from typing import Any

from rich.text import Text

from partita.cli.terminal import bullets, heading, print_table, say, text
from partita.core.classes.choice import k_of
from partita.core.classes.finding import Finding
from partita.core.classes.findings import findings_of
from partita.core.classes.spec import flags_of
from partita.core.classes.summary import (
    ProfileRow,
    class_rows,
    further_indices,
    profile_rows,
    varying_params,
)
from partita.core.runs import Experiment, Run
from partita.core.table import Dataset, Table
from partita.core.wording import number

_FIT = {
    "loglik": ("log-lik", 2),
    "n_params": ("params", 0),
    "aic": ("AIC", 1),
    "bic": ("BIC", 1),
    "caic": ("CAIC", 1),
    "sabic": ("SABIC", 1),
}
_HOLD = {
    "icl": ("ICL", 1),
    "icl_exact": ("exact ICL", 1),
    "entropy": ("entropy", 2),
    "asw": ("ASW", 3),
    "smallest_share": ("smallest", 3),
}
_MOST_VARIABLES_SHOWN = 40
_CLASSES_ACROSS = 7
_CLASS_HEADERS = {"asw": "ASW", "stability_ari": "ARI", "stability_jaccard": "Jaccard"}


def print_experiment(experiment: Experiment, table: Table | None = None) -> None:
    _print_comparison(experiment.runs, experiment.conclusion.details.get("best", {}))
    chosen = experiment.recommended
    if experiment.conclusion.reasons:
        heading(
            f"Recommended: k = {k_of(chosen)} (run {chosen.id})" if chosen else "No recommendation"
        )
        bullets(experiment.conclusion.reasons)
    if chosen is not None:
        _print_classes(chosen)
        _print_answers(chosen, experiment.dataset_of(chosen), _MOST_VARIABLES_SHOWN)
        _print_findings([each for each in findings_of(chosen) if not each.is_detail])


def print_run(run: Run, dataset: Dataset) -> None:
    _print_classes(run)
    _print_answers(run, dataset, len(dataset.variables))
    _print_findings(findings_of(run))


def run_json(run: Run, dataset: Dataset) -> dict[str, Any]:
    artifacts = run.outcome.artifacts
    return {
        "flags": flags_of(run),
        "classes": class_rows(run),
        "profiles": artifacts.get("profiles"),
        "discriminative_power": artifacts.get("discriminative_power"),
        **{finding.key: finding.rows for finding in findings_of(run)},
    }


def _print_findings(findings: Sequence[Finding]) -> None:
    for finding in findings:
        heading(finding.title)
        if finding.rows:
            print_table(finding.headers, finding.cells(), left=finding.text_columns)
        for line in finding.notes:
            say(line, "dim")


def _print_comparison(runs: Sequence[Run], best: dict[str, int]) -> None:
    names = varying_params(runs)

    def print_part(
        title: str, columns: dict[str, tuple[str, int]], **last: Callable[[Run], object]
    ) -> None:
        heading(title)
        print_table(
            [*names, *(f"{header} " for header, _ in columns.values()), *last],
            [
                [run.params.get(name, "") for name in names]
                + [_marked(run, metric, digits, best) for metric, (_, digits) in columns.items()]
                + [describe(run) for describe in last.values()]
                for run in runs
            ],
        )

    print_part("Fit (* marks each criterion's best)", _FIT, starts=_starts, run=lambda run: run.id)
    say("starts: how many reached the best maximum, of how many tried", "dim")
    print_part(
        "Separation, and stability as mean ± sd over resamples",
        _HOLD,
        ARI=_spread("ari"),
        Jaccard=_spread("jaccard"),
    )
    if further := further_indices(runs):
        print_part("Further indices", {name: (name, 3) for name in further})


def _marked(run: Run, metric: str, digits: int, best: dict[str, int]) -> Text:
    is_best = best.get(metric) == run.id
    shown = number(run.metrics.get(metric), digits)
    return text(f"{shown}*", "bold") if is_best else text(f"{shown} ")


def _starts(run: Run) -> str:
    if run.status != "done":
        return run.status
    return next(iter(flags_of(run)), f"{run.metrics['best_replicated']}/{run.metrics['n_starts']}")


def _spread(index: str) -> Callable[[Run], str]:
    def describe(run: Run) -> str:
        mean, sd = (run.metrics.get(f"stability_{index}{part}") for part in ("", "_sd"))
        return number(mean) + ("" if sd is None else f"±{number(sd)}")

    return describe


def _print_classes(run: Run) -> None:
    classes = class_rows(run)
    names = [name for name in classes[0] if name != "class"]
    heading("Classes")
    print_table(
        ["class", *(_CLASS_HEADERS.get(name, name) for name in names)],
        [[row["class"], *(number(row[name], 3) for name in names)] for row in classes],
    )


def _print_answers(run: Run, dataset: Dataset, most_variables: int) -> None:
    k, artifacts = k_of(run), run.outcome.artifacts
    power = artifacts.get("discriminative_power", {}) if k > 1 else {}
    variables = sorted(dataset.variables, key=lambda variable: -power.get(variable.name, 0))
    shown = {variable.name for variable in variables[:most_variables]}
    every_row = profile_rows(artifacts["profiles"], dataset.variables)
    rows = [row for row in every_row if row.variable.name in shown]

    def cells(row: ProfileRow, classes: range) -> list[str]:
        name = row.variable.name if row.is_first else ""
        values = [name, row.answer, *(row.shown(row.values[c]) for c in classes)]
        return [*values, number(power[name], 0) if name else ""] if power else values

    heading("Answers by class" + " (power: how well the item separates them)" * bool(power))
    for first in range(0, k, _CLASSES_ACROSS):
        classes = range(first, min(k, first + _CLASSES_ACROSS))
        headers = ["item", "answer", *(str(c + 1) for c in classes), *["power"] * bool(power)]
        print_table(headers, [cells(row, classes) for row in rows], left=2)
    if len(shown) < len(variables):
        say(f"These are {len(shown)} of {len(variables)} items; `partita show {run.id}` has all.")
    if labelled := [each for each in dataset.variables if each.label and each.name in shown]:
        heading("Items")
        bullets(f"{each.name}: {each.label}" for each in labelled)
