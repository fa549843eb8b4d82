"""Latent classes in the terminal."""

from collections.abc import Sequence
from typing import Any

from rich.text import Text

from partita.cli.terminal import bullets, heading, print_table, say, text
from partita.core.classes.choice import k_of
from partita.core.classes.spec import flags_of
from partita.core.classes.summary import (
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
_CLASSES_ACROSS = 10


def print_experiment(experiment: Experiment, table: Table | None = None) -> None:
    _print_comparison(experiment.runs, experiment.conclusion.details.get("best", {}))
    chosen = experiment.recommended
    if experiment.conclusion.reasons:
        heading(
            f"Recommended: k = {k_of(chosen)} (run {chosen.id})" if chosen else "No recommendation"
        )
        bullets(experiment.conclusion.reasons)
    if chosen is not None:
        _print_classes(chosen, experiment.dataset_of(chosen), _MOST_VARIABLES_SHOWN)


def print_run(run: Run, dataset: Dataset) -> None:
    _print_classes(run, dataset, len(dataset.variables))


def run_json(run: Run, dataset: Dataset) -> dict[str, Any]:
    artifacts = run.outcome.artifacts
    return {
        "flags": flags_of(run),
        "classes": class_rows(run),
        "profiles": artifacts.get("profiles"),
        "discriminative_power": artifacts.get("discriminative_power"),
    }


def _print_comparison(runs: Sequence[Run], best: dict[str, int]) -> None:
    names = varying_params(runs)

    def print_part(title: str, columns: dict[str, tuple[str, int]], **last: Any) -> None:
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
    print_part("Separation and stability", _HOLD, ARI=_spread("ari"), Jaccard=_spread("jaccard"))
    if further := further_indices(runs):
        print_part("Further indices", {name: (name, 3) for name in further})
    say(
        "starts: those that reached the best maximum, of those tried. ARI, Jaccard: mean ± sd over resamples.",
        "dim",
    )


def _marked(run: Run, metric: str, digits: int, best: dict[str, int]) -> Text:
    is_best = best.get(metric) == run.id
    shown = number(run.metrics.get(metric), digits)
    return text(f"{shown}*", "bold") if is_best else text(f"{shown} ")


def _starts(run: Run) -> str:
    if run.status != "done":
        return run.status
    return next(iter(flags_of(run)), f"{run.metrics['best_replicated']}/{run.metrics['n_starts']}")


def _spread(index: str) -> Any:
    def describe(run: Run) -> str:
        mean, sd = (run.metrics.get(f"stability_{index}{part}") for part in ("", "_sd"))
        return number(mean) + ("" if sd is None else f"±{number(sd)}")

    return describe


def _print_classes(run: Run, dataset: Dataset, most_variables: int) -> None:
    classes = class_rows(run)
    heading("Classes")
    names = [name for name in classes[0] if name != "class"]
    headers = {"asw": "ASW", "stability_ari": "ARI", "stability_jaccard": "Jaccard"}
    print_table(
        ["class", *(headers.get(name, name) for name in names)],
        [[row["class"], *(number(row[name], 3) for name in names)] for row in classes],
    )
    power = run.outcome.artifacts.get("discriminative_power", {}) if len(classes) > 1 else {}
    by_power = sorted(
        (each.name for each in dataset.variables), key=lambda name: -power.get(name, 0)
    )
    shown = set(by_power[:most_variables])
    rows = [row for row in profile_rows(run, dataset) if row.variable.name in shown]
    heading("Answers by class" + " (power: how well the item separates the classes)" * bool(power))
    for first in range(0, len(classes), _CLASSES_ACROSS):
        span = slice(first, first + _CLASSES_ACROSS)
        print_table(
            [
                "item",
                "answer",
                *(str(row["class"]) for row in classes[span]),
                *["power"] * bool(power),
            ],
            [
                [row.variable.name if row.is_first else "", row.answer]
                + [row.shown(value) for value in row.values[span]]
                + [
                    number(power[row.variable.name], 0) if row.is_first else ""
                    for _ in [0] * bool(power)
                ]
                for row in rows
            ],
            left=2,
        )
    if len(shown) < len(by_power):
        say(
            f"The {len(shown)} of {len(by_power)} items with most power; `partita show {run.id}` has all."
        )
    if labelled := [each for each in dataset.variables if each.label and each.name in shown]:
        heading("Items")
        bullets(f"{each.name}: {each.label}" for each in labelled)
