"""The tables of a robustness study: the ranking, the regions and the consensus."""

from collections import defaultdict
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

import numpy as np

from partita.core.experiment.reproduction import plugins_in
from partita.core.experiment.run import Experiment
from partita.core.experiment.sweeps.consensus import Consensus
from partita.core.experiment.sweeps.extents import Subgrid, grid_of
from partita.core.experiment.sweeps.ranking import Ranked
from partita.core.experiment.sweeps.robustness import Robustness
from partita.core.wording import counted, listed
from partita.report.document import Column, Table
from partita.report.formats import count
from partita.report.sweep import sentences
from partita.report.sweep.extents import extent_text
from partita.report.values import metric_text, param_text

_MOST_NAMES, _MOST_GROUPS, _MOST_SUBGRIDS = 20, 10, 4
_WIDEST_MAP, _TALLEST_MAP, _WIDEST_MATRIX = 12, 25, 15


def region_name(position: int) -> str:
    return ascii_uppercase[position % 26] + str(position // 26 or "")


def ranking(experiment: Experiment, found: Robustness) -> Table:
    """The runs in order of merit. Those of one rank and one partition share a line."""
    region, alike = _region_names(found), defaultdict(list)
    for each in found.ranking:
        alike[each.rank, region.get(each.run, each.run)].append(each)
    grid = _grid(found)
    wanted = dict.fromkeys(["k", *found.judges, *outside_indices(experiment)])
    metrics = [name for name in wanted if any(name in each.metrics for each in found.ranking)]
    columns = [Column("rank"), Column("run"), Column("parameters")]
    columns += [Column(name, metric_text) for name in metrics]
    rows: list[list[Any]] = [
        [*_tied_runs(tied, grid), *map(tied[0].metrics.get, metrics)] for tied in alike.values()
    ]
    if region:
        columns.append(Column("region", str))
        for row, tied in zip(rows, alike.values(), strict=True):
            row.append(region.get(tied[0].run, ""))
    notes = ["* No other run is as good by each of these and better by one."]
    notes += sentences.notes(found)
    if unsound := [f"run {r.run} ({listed(r.flags)})" for r in found.ranking if r.flags]:
        notes.append(f"Ranked last, as unsound: {listed(unsound, 4)}.")
    judges = ", then ".join(f"{name} ({better})" for name, better in found.judges.items())
    return Table(f"Ranked by {judges}" if judges else "Runs", columns, rows, notes)


def regions(found: Robustness) -> Table:
    """The distinct partitions, each with the part of the grid that gives it."""
    grid, params = _grid(found), {each.run: each.params for each in found.ranking}
    rows = [
        {
            "region": region_name(at),
            "extent": extent_text([params[run] for run in region.runs], grid, _MOST_SUBGRIDS),
            "runs": len(region.runs),
            "k": region.k,
            "ari": region.ari,
        }
        for at, region in enumerate(found.regions)
    ]
    columns = {"region": Column("region"), "extent": Column("parameters")}
    columns |= {"runs": Column("runs", 0), "k": Column("k", 0)}
    if found.consensus is not None:
        columns["ari"] = Column("ARI with consensus", 2)
    return Table.of_records(counted(len(rows), "distinct partition"), columns, rows)


def region_map(found: Robustness) -> Table | None:
    """The regions on the grid, if just two parameters vary over few values, with an effect."""
    if len(found.varied) != 2 or len(found.regions) < 2:
        return None
    region, axes = _region_names(found), _grid(found)
    across, down = sorted(axes, key=lambda name: len(axes[name]))
    if len(axes[across]) > _WIDEST_MAP or len(axes[down]) > _TALLEST_MAP:
        return None
    cells = {(r.params.get(down), r.params.get(across)): region[r.run] for r in found.ranking}
    rows = [[param_text(y), *(cells.get((y, x), "") for x in axes[across])] for y in axes[down]]
    columns = [Column(f"{down} \\ {across}"), *(Column(param_text(x), str) for x in axes[across])]
    return Table("Where each partition is found", columns, rows)


def consensus(found: Robustness) -> Table:
    pooled = found.consensus
    assert pooled is not None
    if len(pooled.runs) == 1:
        alone = f"No other run has the k of run {pooled.reference}, so nothing tests its clusters."
        return Table("Consensus", [], [], [alone])
    columns, rows = {"name": Column("cluster")}, [dict(vars(each)) for each in pooled.clusters]
    if members := pooled.members:
        columns["members"] = Column("variables")
        for row, names in zip(rows, members, strict=True):
            row["members"] = listed(names, _MOST_NAMES)
    columns["size"] = Column("size", count)
    columns |= {name: Column(name, _percent) for name in ("found", "together")}
    everywhere = [pooled.clusters[label].name for label in pooled.everywhere]
    noun = "clusters" if len(everywhere) > 1 else "cluster"
    which = f"{noun} {listed(everywhere)}" if everywhere else "none"
    notes = [
        f"{sentences.basis(found)} {_numbering(pooled)}",
        "found: runs with just this cluster. together: runs that join a pair from it.",
        f"Found in every one of these runs: {which}.",
    ]
    whole = {names for names, c in zip(members, pooled.clusters, strict=False) if c.found == 1}
    if cores := [f"({listed(g, _MOST_NAMES)})" for g in pooled.inseparable if g not in whole]:
        notes.append(f"No run splits these groups: {listed(cores, _MOST_GROUPS)}.")
    title = f"Consensus: {counted(len(rows), 'cluster')}"
    return Table.of_records(title, columns, rows, notes=notes)


def together(pooled: Consensus) -> Table | None:
    """The consensus matrix, if it is of variables and a terminal has room for them."""
    if len(pooled.names) > _WIDEST_MATRIX or pooled.together is None or len(pooled.runs) == 1:
        return None
    order = np.argsort(pooled.partition, kind="stable")
    rows = [
        [
            f"{at + 1} {pooled.names[i]}",
            *(pooled.together[i, j] if x < at else "" for x, j in enumerate(order[:-1])),
        ]
        for at, i in enumerate(order)
    ]
    shares = (Column(str(at), lambda v: _percent(v)[:-1]) for at in range(1, len(order)))
    return Table("Runs in which two variables are together (%)", [Column(""), *shares], rows)


def outside_indices(experiment: Experiment) -> list[str]:
    """The indices that are not built in: whoever added one wants to see it."""
    return [
        plugin["name"]
        for run in (*experiment.runs[:1], *(f for run in experiment.runs for f in run.follow_ups))
        for plugin in plugins_in(run.spec)
        if plugin["kind"] == "index" and plugin["version"] != run.spec["version"]
    ]


def _region_names(found: Robustness) -> dict[int, str]:
    return {run: region_name(at) for at, each in enumerate(found.regions) for run in each.runs}


def _grid(found: Robustness) -> Subgrid:
    return grid_of([each.params for each in found.ranking], found.varied)


def _tied_runs(tied: Sequence[Ranked], grid: Subgrid) -> list[str]:
    first, others = tied[0], f" +{len(tied) - 1}" if len(tied) > 1 else ""
    extent = extent_text([each.params for each in tied], grid, 1)
    return [f"{first.rank}{'*' if first.unbeaten else ''}", f"{first.run}{others}", extent]


def _numbering(pooled: Consensus) -> str:
    said = f"Clusters are numbered as in run {pooled.reference}"
    if others := [c.name for c in pooled.clusters if not c.is_in_reference]:
        return f"{said}, which does not have {listed(others)} with just these members."
    return f"{said}."


def _percent(share: float) -> str:
    """A percentage that is 100% only for all, and 0% only for none."""
    return f"{share if share in (0, 1) else min(max(share, 0.01), 0.99):.0%}"
