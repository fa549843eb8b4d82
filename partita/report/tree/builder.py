"""Assembles the document and the JSON of a tree."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from partita.core.data.table import Dataset, Table
from partita.core.experiment.run import Conclusion, Experiment, Run
from partita.core.trees.conclusion import NONE, ONE_SCALE
from partita.core.trees.fitted import FittedTree, records
from partita.core.wording import counted
from partita.report.builders import Builder
from partita.report.document import Detail, Document, Entry, Figure, Remarks, blocks
from partita.report.subject import Subject
from partita.report.tree import clusters, methods, scales, tables
from partita.report.tree.text_dendrogram import dendrogram

if TYPE_CHECKING:
    from partita.core.experiment.runner import Part

_MOST_LEVELS, _MOST_TREES = 14, 12


def document(part: Subject) -> Document:
    fitted, found = part.tree(), part.experiment.conclusion
    headline = f"{counted(fitted.k, 'cluster')} of {fitted.noun}s"
    reasons = [f"{_title(fitted)}."]
    if part.run.id != found.recommended:
        reasons.append(
            f"Run {part.run.id} is shown as asked. What follows is said of run "
            f"{found.recommended}, the best."
        )
    elif found.details.get("evidence") == NONE:
        headline = "No evidence of clusters"
    elif found.details.get("evidence") == ONE_SCALE:
        whole = f"One scale of {counted(fitted.tree.leaves, fitted.noun)}"
        headline = whole if fitted.k == 1 else f"{whole}, cut into {fitted.k:,} clusters"
    evidence: list[Entry] = [
        Figure("levels"),
        Figure("similarity"),
        *_evidence(fitted),
        Detail(tables.trees(part.experiment), tables.trees(part.experiment, _MOST_TREES)),
        tables.further_indices(fitted.run),
        Detail(clusters.members(fitted)),
    ]
    others = [Figure("tanglegram")]
    if not part.is_study:
        others.append(Figure("consensus"))
    return Document(
        headline,
        [*reasons, *found.reasons],
        _lead(fitted),
        {"The evidence": evidence, "Other trees": others},
        list(methods.sentences(part)),
    )


def _title(fitted: FittedTree) -> str:
    params, leaves = fitted.run.params, counted(fitted.tree.leaves, fitted.noun)
    if fitted.is_of_observations:
        return f"Tree of {leaves}: {params['distance']}, {params['criterion']}"
    n = params["n"] if params["coefficient"] == "matrix" else fitted.dataset.n
    size = f", n = {n:,.0f}" if n else ""
    method = f"{params['coefficient']}, {params['criterion']}, {params['scale']} scale"
    return f"Tree of {leaves}{size}: {method}"


def _lead(fitted: FittedTree) -> list[Entry]:
    return [
        Figure("dendrogram", partial(dendrogram, fitted)),
        *clusters.clusters(fitted),
        scales.second_level(fitted),
        scales.key_agreement(fitted),
    ]


def _evidence(fitted: FittedTree) -> list[Entry]:
    return [
        clusters.leading_groups(fitted),
        clusters.merging(fitted.run),
        Detail(tables.levels(fitted), tables.levels(fitted, _MOST_LEVELS)),
    ]


def run_entries(run: Run, dataset: Dataset) -> list[Entry]:
    fitted = FittedTree(run, dataset)
    return [
        Remarks("", [_title(fitted)]),
        *blocks([*_lead(fitted), *_evidence(fitted)], full=False),
    ]


def run_json(run: Run, dataset: Dataset) -> dict[str, Any]:
    fitted = FittedTree(run, dataset)
    keys = {
        "labels": fitted.names,
        "linkage": fitted.tree.linkage.tolist(),
        "height_unit": fitted.artifact("height_unit"),
        "clusters": fitted.clusters(),
        "levels": fitted.levels(),
        "cluster_summary": fitted.cluster_rows(),
    }
    if fitted.artifact("reversed") is not None:
        keys["members"] = records(fitted.members())
    if second := fitted.second_level():
        keys["second_level"] = second
    if fitted.artifact("au") is not None:
        keys |= {name: fitted.artifact(name).tolist() for name in ("au", "bp", "au_se", "bp_se")}
    return keys


def with_group_scores(experiment: Experiment, table: Table) -> Experiment:
    """Add the JSON key `favour`, which names rows and so is never stored."""
    best = experiment.recommended
    if best is None or not (found := clusters.scores_of(FittedTree(best, table.dataset, table))):
        return experiment
    by_cluster = [
        [{"name": name, found.measure: value} for name, value in found.leading(cluster)]
        for cluster in range(found.values.shape[1])
    ]
    details = {**experiment.conclusion.details, "favour": by_cluster}
    return replace(experiment, conclusion=replace(experiment.conclusion, details=details))


def _reasons(part: "Part", found: Conclusion) -> Iterator[str]:
    # It loads compiled code, which showing a stored tree does without.
    from partita.report.tree.reasons import reasons

    return reasons(part, found)


def _former_defaults(run: Run) -> dict[str, Any]:
    is_of_then = "coefficient" in run.params and "choose_by" not in run.spec["fields"]
    return {"choose_by": "stat"} if is_of_then and run.spec["fields"]["indices"] else {}


BUILDER = Builder(
    reasons=_reasons,
    document=document,
    run_entries=run_entries,
    run_json=run_json,
    function="cluster_variables",
    former_defaults=_former_defaults,
)
