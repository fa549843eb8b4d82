"""Assembles the section, the reasons and the JSON of a robustness study."""

from collections.abc import Iterator
from typing import Any

from partita.core.experiment.metrics import varied
from partita.core.experiment.run import Experiment
from partita.core.experiment.sweeps.consensus import Consensus
from partita.core.experiment.sweeps.robustness import Robustness, robustness
from partita.core.wording import listed
from partita.report.document import Detail, Document, Entry, Figure, Remarks, Table
from partita.report.subject import Subject
from partita.report.sweep import sentences, tables

_MOST_ROWS, _MOST_CLUSTERS = 10, 30
_MOST_VARIABLES_IN_JSON = 1000


def entries(part: Subject) -> list[Entry]:
    return _entries(part.experiment, part.robustness)


def across_parts(subject: Subject) -> Iterator[Document]:
    """The studies that pool several entries of a sweep, because they analyse one table."""
    if len(subject.parts) == 1:
        return
    of_parts = [{run.id for run in part.done} for part in subject.parts]
    for found in robustness(subject.experiment, subject.tables):
        if not any({each.run for each in found.ranking} <= runs for runs in of_parts):
            yield Document("", lead=_entries(subject.experiment, found))


def _entries(experiment: Experiment, found: Robustness) -> list[Entry]:
    shown: list[Entry] = [
        Detail(Figure("sweep"), Remarks("", [sentences.title(found)])),
        _shortened(tables.ranking(experiment, found), _MOST_ROWS),
        _shortened(tables.regions(found), _MOST_ROWS),
        Detail(None, tables.region_map(found)),
    ]
    if found.consensus is not None:
        shown.append(_shortened(tables.consensus(found), _MOST_CLUSTERS))
        if len(found.regions) > 1:
            shown.append(Detail(None, tables.together(found.consensus)))
    return [*shown, Figure("consensus")]


def _shortened(table: Table, most: int) -> Detail:
    return Detail(table, table.first(most, "A report and the JSON have all."))


def reasons(part: Subject) -> Iterator[str]:
    """How far the runs of the consensus agree."""
    found = part.robustness
    if found.consensus is None:
        return
    ids, k = set(found.consensus.runs), found.consensus.k
    runs, scope = [run for run in part.done if run.id in ids], ""
    if len(k) > 1 or len(runs) < len(part.done):
        scope = f" with k = {listed(k)}"
    if len(runs) == 1:
        return
    compared = f"{len(runs):,} runs{scope} over {listed(varied(run.params for run in runs))}"
    partitions = sum(not ids.isdisjoint(region.runs) for region in found.regions)
    if partitions == 1:
        yield f"All {compared} give the same partition."
        return
    shares = sorted(each.found for each in found.consensus.clusters)
    span = " to ".join(dict.fromkeys(f"{share:.0%}" for share in (shares[0], shares[-1])))
    yield (
        f"The {compared} give {partitions:,} distinct partitions. Each cluster of their consensus "
        f"is found in {span} of them."
    )


def as_json(found: Robustness) -> dict[str, Any]:
    return {
        "data": found.dataset.origin,
        "varied": found.varied,
        "judges": found.judges,
        "ranking": [
            {"run": r.run, "rank": r.rank, "unbeaten": r.unbeaten, "flags": r.flags}
            for r in found.ranking
        ],
        "regions": [
            {"runs": r.runs, "values": r.values, "subgrids": r.subgrids, "k": r.k, "ari": r.ari}
            for r in found.regions
        ],
        "consensus": found.consensus and _consensus_json(found.consensus),
        "notes": sentences.notes(found),
    }


def _consensus_json(consensus: Consensus) -> dict[str, Any]:
    clusters = [dict(vars(cluster)) for cluster in consensus.clusters]
    basis = {"reference": consensus.reference, "runs": consensus.runs, "k": consensus.k}
    if not consensus.names:
        return basis | {"clusters": clusters}
    together = consensus.together if len(consensus.names) <= _MOST_VARIABLES_IN_JSON else None
    members = consensus.members
    return basis | {
        "clusters": [c | {"members": names} for c, names in zip(clusters, members, strict=True)],
        "everywhere": [members[label] for label in consensus.everywhere],
        "inseparable": consensus.inseparable,
        "labels": consensus.names,
        "together": None if together is None else together.tolist(),
    }
