"""The documents of the analyses that have no builder."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from partita.core.contingency import exhibits as tables
from partita.core.contingency.wording import findings
from partita.core.exhibits import Exhibit
from partita.core.experiment.metrics import varied
from partita.core.experiment.sweeps import exhibits as sweeps
from partita.core.trees import conclusion
from partita.core.trees import exhibits as trees
from partita.core.wording import counted, listed
from partita.report import table_methods, tree_methods
from partita.report.document import Column, Detail, Document, Entry, Figure, Table
from partita.report.small_cells import open_cells
from partita.report.subject import Subject


def entries(every: Iterable[Exhibit | str]) -> list[Entry]:
    return [Figure(each) if isinstance(each, str) else Detail(table(each)) for each in every]


def table(old: Exhibit) -> Table:
    columns = [Column(h, None if at < old.left else str) for at, h in enumerate(old.headers)]
    return Table(old.title, columns, old.rows, old.notes, old.method, old.keys)


def document(part: Subject) -> Document:
    return _tree(part) if part.analysis == "tree" else _table(part)


def robustness(part: Subject) -> Sequence[Entry]:
    return entries(["sweep", *sweeps.exhibits(part.experiment, part.robustness), "consensus"])


def _tree(part: Subject) -> Document:
    answer, found = part.tree(), part.experiment.conclusion
    headline = f"{counted(answer.k, 'cluster')} of {answer.noun}s"
    reasons = [f"{trees.title(answer)}.", *found.reasons]
    if part.run.id != found.recommended:
        reasons.insert(
            1,
            f"Run {part.run.id} is shown as asked. What follows is said of run "
            f"{found.recommended}, the best.",
        )
    elif found.details.get("evidence") == conclusion.NONE:
        headline = "No evidence of clusters"
    clusters, *others = trees.exhibits(part.experiment, answer)
    compared = ["tanglegram", *["consensus"] * (not part.is_study)]
    sections = {
        "The evidence": entries(["levels", "similarity", *others]),
        "Other trees": entries(compared),
    }
    return Document(
        headline,
        reasons,
        entries(["dendrogram", clusters]),
        sections,
        [*tree_methods.sentences(part)],
    )


def _table(part: Subject) -> Document:
    run, ways = part.run, " × ".join(part.run.own.artifacts["ways"])
    headline = ways if "cramers_v" in run.metrics else f"{ways}: {run.params['model']}"
    evidence = list(tables.exhibits(part.experiment, run, open_cells(part)))
    reasons = [*findings(run), *part.experiment.conclusion.reasons]
    evidence = [
        replace(each, notes=[n for n in each.notes if n not in reasons]) for each in evidence
    ]
    return Document(
        headline,
        reasons,
        entries(["mosaic"]),
        {"The evidence": entries(evidence)},
        [*table_methods.sentences(part)],
    )


def survival(part: Subject) -> Iterable[str]:
    """Other numbers of classes give other partitions anyway, so they say nothing against one."""
    answer = part.robustness
    if answer.consensus is None:
        return
    ids, k = set(answer.consensus.runs), answer.consensus.k
    runs, scope = [run for run in part.done if run.id in ids], ""
    if len(k) > 1 or len(runs) < len(part.done):
        scope = f" with k = {listed(k)}"
    if len(runs) == 1:
        return
    compared = f"{len(runs):,} runs{scope} over {listed(varied(run.params for run in runs))}"
    partitions = sum(not ids.isdisjoint(region.runs) for region in answer.regions)
    if partitions == 1:
        yield f"All {compared} give the same partition."
        return
    found = sorted(each.found for each in answer.consensus.clusters)
    shares = " to ".join(dict.fromkeys(f"{share:.0%}" for share in (found[0], found[-1])))
    consensus = f" Each cluster of their consensus is found in {shares} of them."
    yield f"The {compared} give {partitions:,} distinct partitions.{consensus}"
