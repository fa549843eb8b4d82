"""The tables that compare the fits, with a row for each number of classes."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

from partita.core.classes.estimation.spec import flags_of
from partita.core.classes.selection.choice import k_of
from partita.core.experiment.run import Experiment, Run
from partita.core.wording import listed
from partita.report.classes.rows import further_indices, varying_params
from partita.report.document import Cell, Column, Table
from partita.report.formats import number
from partita.report.values import param_text

Field: TypeAlias = tuple[Column, Callable[[Run], Any]]
"""A column, and how a run gives its cell."""

_LEVEL = 0.05
_INDICES_ACROSS = 4
_FIT = {
    "loglik": Column("log-lik", 2),
    "n_params": Column("params", 0),
    "aic": Column("AIC", 1),
    "bic": Column("BIC", 1),
    "caic": Column("CAIC", 1),
    "sabic": Column("SABIC", 1),
}
_SEPARATION = {
    "icl": Column("ICL", 1),
    "icl_exact": Column("exact ICL", 1),
    "entropy": Column("entropy", 2),
    "asw": Column("ASW", 3),
    "smallest_share": Column("smallest", 3),
}


def tables(experiment: Experiment) -> Iterator[Table]:
    runs, best = experiment.runs, experiment.conclusion.details.get("best", {})
    params = varying_params(runs)

    def metric(name: str) -> Callable[[Run], Cell]:
        return lambda run: Cell(run.metrics.get(name), is_best=best.get(name) == run.id)

    def metrics(columns: dict[str, Column]) -> list[Field]:
        return [(column, metric(name)) for name, column in columns.items()]

    fit = metrics(_FIT | ({"bic_design": Column("design BIC", 1)} if "bic_design" in best else {}))
    fit += [(Column("starts", str), _starts), (Column("run", str), lambda run: run.id)]
    starts = "starts: random starts at the maximum, of those tried (0: moves found it)."
    yield _by_run("Fit", runs, params, fit, notes=[starts])
    title, separation = "Separation", metrics(_SEPARATION)
    if any("stability_ari" in run.metrics for run in runs):
        title += ", and stability as mean ± sd over resamples"
        separation += [_spread("ARI", "stability_ari"), _spread("Jaccard", "stability_jaccard")]
    yield _by_run(title, runs, params, separation)
    if tested := [run for run in runs if "blrt_p" in run.metrics]:
        yield _ratio_tests(tested, params)
    if len(selected := [run for run in runs if "selection" in run.outcome.artifacts]) > 1:
        yield _selections(selected, params)
    indices = further_indices(runs)
    for at in range(0, len(indices), _INDICES_ACROSS):
        further = metrics({name: Column(name, 3) for name in indices[at : at + _INDICES_ACROSS]})
        title = "Further indices, continued" if at else "Further indices"
        yield _by_run(title, runs, params, further)


def _by_run(
    title: str, runs: Sequence[Run], params: Sequence[str], fields: Sequence[Field], **others: Any
) -> Table:
    columns = [*(Column(name, param_text) for name in params), *(column for column, _ in fields)]
    rows = [
        [*(run.params.get(name, "") for name in params), *(cell(run) for _, cell in fields)]
        for run in runs
    ]
    return Table(title, columns, rows, keys=len(params), **others)


def _starts(run: Run) -> str:
    if run.status != "done":
        return run.status
    return next(iter(flags_of(run)), f"{run.metrics['best_replicated']}/{run.metrics['n_starts']}")


def _spread(header: str, metric: str) -> Field:
    def cell(run: Run) -> Cell:
        sd = run.metrics.get(f"{metric}_sd")
        spread = "" if sd is None else f"±{number(sd)}"
        return Cell(run.metrics.get(metric), lambda mean: number(mean) + spread)

    return Column(header, 2), cell


def _ratio_tests(tested: Sequence[Run], params: Sequence[str]) -> Table:
    most = max(map(_samples, tested))
    fields: list[Field] = [
        (Column("2 × gain", 2), lambda run: run.metrics.get("blrt")),
        (Column("p", 3 if most < 2000 else 5), lambda run: run.metrics["blrt_p"]),
        (Column("samples", 0), _samples),
    ]
    undefined = dict.fromkeys(run.outcome.undefined.get("blrt_p") for run in tested)
    return _by_run(
        "Bootstrap likelihood ratio test of k against k − 1",
        tested,
        params,
        fields,
        notes=[*(_ratio_verdict(tested) if len(params) == 1 else ()), *filter(None, undefined)],
        method=(
            "Each k was tested against k − 1 by the parametric bootstrap of the likelihood ratio "
            f"(McLachlan, 1987), on {most:,} samples that kept the observed missing values."
        ),
    )


def _samples(run: Run) -> int:
    return int(run.metrics.get("blrt_samples") or 0)


def _ratio_verdict(tested: Sequence[Run]) -> Iterator[str]:
    """The usual reading: add classes until one is not significant."""
    for run in sorted(tested, key=k_of):
        if (p := run.metrics["blrt_p"]) is None:
            return
        if (_samples(run) + 1) * _LEVEL < 1:
            yield f"With under 19 samples, p cannot reach {_LEVEL}."
            return
        if p > _LEVEL:
            yield f"The first k that fits no better than k − 1 (p > {_LEVEL}) is {k_of(run)}."
            return
    yield f"Each k fits better than k − 1 (p ≤ {_LEVEL}). That does not show that its classes hold."


def _selections(runs: Sequence[Run], params: Sequence[str]) -> Table:
    def left_out(run: Run) -> str:
        gains, kept = run.outcome.artifacts["selection"], run.outcome.artifacts["kept"]
        return listed([name for name in gains if name not in kept], 5) or "none"

    fields: list[Field] = [
        (Column("left out"), left_out),
        (Column("kept", 0), lambda run: len(run.outcome.artifacts["kept"])),
    ]
    note = "Likelihood, BIC and ICL count every item; the other indices, those that are kept."
    return _by_run("Items selected for each k", runs, params, fields, notes=[note])
