"""The tables of a latent class analysis, for the terminal and the report alike."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from partita.core.classes.estimation.spec import flags_of
from partita.core.classes.findings import findings_of
from partita.core.classes.likelihood_ratio_exhibit import likelihood_ratio_exhibits
from partita.core.classes.naming import class_labels
from partita.core.classes.selection.choice import k_of
from partita.core.classes.selection_findings import selection_exhibits
from partita.core.classes.summary import class_rows, further_indices, profile_rows, varying_params
from partita.core.data.table import Dataset
from partita.core.exhibits import Best, Exhibit
from partita.core.experiment.run import Experiment, Run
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
_INDICES_ACROSS = 4
_CLASS_HEADERS = {
    "avepp": "AvePP",
    "asw": "ASW",
    "stability_ari": "ARI",
    "stability_jaccard": "Jaccard",
}


def exhibits(experiment: Experiment, run: Run | None) -> Iterator[Exhibit]:
    """The tables over k, and then all of one run's."""
    yield from comparison(experiment)
    if run is not None:
        yield classes(run)
        yield answers(run, experiment.dataset_of(run))
        yield from further(run)


def comparison(experiment: Experiment) -> Iterator[Exhibit]:
    runs, best = experiment.runs, experiment.conclusion.details.get("best", {})
    names = varying_params(runs)

    def marked(run: Run, metric: str, digits: int) -> str:
        shown = number(run.metrics.get(metric), digits)
        return Best(shown) if best.get(metric) == run.id else shown

    def table(
        title: str,
        metrics: Mapping[str, tuple[str, int]],
        *notes: str,
        **last: Callable[[Run], object],
    ) -> Exhibit:
        rows = [
            [run.params.get(name, "") for name in names]
            + [marked(run, metric, digits) for metric, (_, digits) in metrics.items()]
            + [describe(run) for describe in last.values()]
            for run in runs
        ]
        headers = [*names, *(header for header, _ in metrics.values()), *last]
        return Exhibit(title, headers, rows, keys=len(names), notes=notes)

    starts = "starts: random starts at the maximum, of those tried (0: moves found it)."
    of_design = {"bic_design": ("design BIC", 1)} if "bic_design" in best else {}
    yield table("Fit", _FIT | of_design, starts, starts=_starts, run=lambda run: run.id)
    if any("stability_ari" in run.metrics for run in runs):
        title = "Separation, and stability as mean ± sd over resamples"
        yield table(title, _HOLD, ARI=_spread("ari"), Jaccard=_spread("jaccard"))
    else:
        yield table("Separation", _HOLD)
    yield from likelihood_ratio_exhibits(runs, names)
    yield from selection_exhibits(runs, names)
    indices = further_indices(runs)
    for at in range(0, len(indices), _INDICES_ACROSS):
        columns = {name: (name, 3) for name in indices[at : at + _INDICES_ACROSS]}
        yield table("Further indices" + ", continued" * bool(at), columns)


def classes(run: Run) -> Exhibit:
    rows = class_rows(run)
    names = [name for name in rows[0] if name != "class"]
    return Exhibit(
        "Classes",
        ["class", *(_CLASS_HEADERS.get(name, name) for name in names)],
        [
            [label, *(number(rows[c][name], 3) for name in names)]
            for c, label in class_labels(run).items()
        ],
        left=int(bool(run.class_names)),
    )


def answers(run: Run, dataset: Dataset, only: Sequence[str] | None = None) -> Exhibit:
    """The profiles of all items or `only` some."""
    labels, power = class_labels(run), power_of(run)
    rows = []
    for row in profile_rows(run.outcome.artifacts["profiles"], dataset.variables):
        if only is None or row.variable.name in only:
            name = row.variable.name if row.is_first else ""
            cells = [name, row.answer, *(row.shown(row.values[c]) for c in labels)]
            rows.append([*cells, number(power.get(name), 0) if name else ""] if power else cells)
    return Exhibit(
        "Answers by class" + " (power: how well the item separates them)" * bool(power),
        ["item", "answer", *labels.values(), *["power"] * bool(power)],
        rows,
        left=2,
    )


def further(run: Run, *, details: bool = True) -> list[Exhibit]:
    labels = class_labels(run)
    return [
        each.exhibit(labels) if is_whole else Exhibit(each.title, notes=[each.gist])
        for each in findings_of(run)
        if (is_whole := details or not each.is_detail) or each.gist
    ]


def power_of(run: Run) -> dict[str, float]:
    return dict(run.outcome.artifacts.get("discriminative_power", {})) if k_of(run) > 1 else {}


def _starts(run: Run) -> str:
    if run.status != "done":
        return run.status
    return next(iter(flags_of(run)), f"{run.metrics['best_replicated']}/{run.metrics['n_starts']}")


def _spread(index: str) -> Callable[[Run], str]:
    def describe(run: Run) -> str:
        mean, sd = (run.metrics.get(f"stability_{index}{part}") for part in ("", "_sd"))
        return number(mean) + ("" if sd is None else f"±{number(sd)}")

    return describe
