"""The answer of a robustness study."""

from dataclasses import replace
from typing import Any

from partita.cli.terminal import heading
from partita.cli.views.exhibits import print_exhibits
from partita.core.data.table import Table
from partita.core.exhibits import Exhibit
from partita.core.experiment.run import Experiment
from partita.core.experiment.sweeps import exhibits
from partita.core.experiment.sweeps.consensus import Consensus
from partita.core.experiment.sweeps.robustness import Robustness, robustness
from partita.core.wording import counted

_MOST_ROWS, _MOST_CLUSTERS = 10, 30
_MOST_VARIABLES_IN_JSON = 1000


def documents(experiment: Experiment, table: Table | None) -> list[dict[str, Any]]:
    return [_document(answer) for answer in robustness(experiment, [table] if table else [])]


def _document(answer: Robustness) -> dict[str, Any]:
    return {
        "data": answer.dataset.origin,
        "varied": answer.varied,
        "judges": answer.judges,
        "ranking": [
            {"run": r.run, "rank": r.rank, "unbeaten": r.unbeaten, "flags": r.flags}
            for r in answer.ranking
        ],
        "regions": [
            {"runs": r.runs, "values": r.values, "subgrids": r.subgrids, "k": r.k, "ari": r.ari}
            for r in answer.regions
        ],
        "consensus": answer.consensus and _consensus_document(answer.consensus),
        "notes": answer.notes,
    }


def _consensus_document(consensus: Consensus) -> dict[str, Any]:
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


def print_answers(experiment: Experiment, table: Table | None) -> None:
    for answer in robustness(experiment, [table] if table else []):
        heading(answer.title)
        shown = [_cut(exhibits.ranking(experiment, answer), _MOST_ROWS)]
        if answer.regions:
            shown += [_cut(exhibits.regions(answer), _MOST_ROWS), exhibits.region_map(answer)]
        if (consensus := answer.consensus) is not None:
            shown.append(_cut(exhibits.consensus(answer), _MOST_CLUSTERS))
            if len(answer.regions) > 1:
                shown.append(exhibits.together(consensus))
        print_exhibits(shown)


def _cut(exhibit: Exhibit, most: int) -> Exhibit:
    if len(exhibit.rows) <= most:
        return exhibit
    rest = f"… and {counted(len(exhibit.rows) - most, 'more line')}; --json has all."
    return replace(exhibit, rows=exhibit.rows[:most], notes=[rest, *exhibit.notes])
