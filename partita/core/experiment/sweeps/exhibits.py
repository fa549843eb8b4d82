"""The answer of a robustness study as tables, for the terminal and the page."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from string import ascii_uppercase

import numpy as np

from partita.core.exhibits import Exhibit
from partita.core.experiment.reproduction import plugins_in
from partita.core.experiment.run import Experiment
from partita.core.experiment.sweeps.consensus import Consensus
from partita.core.experiment.sweeps.extents import Subgrid, extent_text, grid_of
from partita.core.experiment.sweeps.ranking import Ranked
from partita.core.experiment.sweeps.robustness import Robustness
from partita.core.experiment.values import metric_text, param_text
from partita.core.wording import counted, listed, number

_MOST_NAMES, _MOST_GROUPS, _MOST_SUBGRIDS = 20, 10, 4
_WIDEST_MAP, _TALLEST_MAP, _WIDEST_MATRIX = 12, 25, 15


def exhibits(experiment: Experiment, answer: Robustness) -> Iterator[Exhibit]:
    yield ranking(experiment, answer)
    if answer.regions:
        yield regions(answer)
    if answer.consensus is not None:
        yield consensus(answer)


def region_name(position: int) -> str:
    return ascii_uppercase[position % 26] + str(position // 26 or "")


def ranking(experiment: Experiment, answer: Robustness) -> Exhibit:
    """Runs of one rank and one partition share a line."""
    region, alike = _region_names(answer), defaultdict(list)
    for each in answer.ranking:
        alike[each.rank, region.get(each.run, each.run)].append(each)
    grid = _grid(answer)
    wanted = dict.fromkeys(["k", *answer.judges, *outside_indices(experiment)])
    metrics = [name for name in wanted if any(name in each.metrics for each in answer.ranking)]
    rows = [
        [*_tied_runs(tied, grid), *(metric_text(tied[0].metrics.get(name)) for name in metrics)]
        + [region.get(tied[0].run, "")] * bool(region)
        for tied in alike.values()
    ]
    notes = ["* No other run is as good by each of these and better by one.", *answer.notes]
    if unsound := [f"run {r.run} ({listed(r.flags)})" for r in answer.ranking if r.flags]:
        notes.append(f"Ranked last, as unsound: {listed(unsound, 4)}.")
    judges = ", then ".join(f"{name} ({better})" for name, better in answer.judges.items())
    headers = ["rank", "run", "parameters", *metrics, *["region"] * bool(region)]
    return Exhibit(f"Ranked by {judges}" if judges else "Runs", headers, rows, 3, notes)


def regions(answer: Robustness) -> Exhibit:
    grid, params = _grid(answer), {each.run: each.params for each in answer.ranking}
    headers, rows = ["region", "parameters", "runs", "k"], []
    for at, region in enumerate(answer.regions):
        extent = extent_text([params[run] for run in region.runs], grid, _MOST_SUBGRIDS)
        rows.append([region_name(at), extent, len(region.runs), region.k])
    if answer.consensus is not None:
        headers.append("ARI with consensus")
        rows = [[*row, number(each.ari)] for row, each in zip(rows, answer.regions, strict=True)]
    return Exhibit(counted(len(rows), "distinct partition"), headers, rows, 2)


def region_map(answer: Robustness) -> Exhibit:
    """Empty unless just two parameters vary, over few values, and make a difference."""
    name = "Where each partition is found"
    if len(answer.varied) != 2 or len(answer.regions) < 2:
        return Exhibit(name)
    region, runs = _region_names(answer), answer.ranking
    axes = _grid(answer)
    across, down = sorted(axes, key=lambda name: len(axes[name]))
    if len(axes[across]) > _WIDEST_MAP or len(axes[down]) > _TALLEST_MAP:
        return Exhibit(name)
    cells = {(r.params.get(down), r.params.get(across)): region[r.run] for r in runs}
    rows = [[param_text(y), *(cells.get((y, x), "") for x in axes[across])] for y in axes[down]]
    return Exhibit(name, [f"{down} \\ {across}", *map(param_text, axes[across])], rows, 1)


def consensus(answer: Robustness) -> Exhibit:
    found = answer.consensus
    assert found is not None
    if len(found.runs) == 1:
        alone = f"No other run has the k of run {found.reference}, so nothing tests its clusters."
        return Exhibit("Consensus", notes=[alone])
    members = [listed(names, _MOST_NAMES) for names in found.members]
    rows = [
        [c.name, *members[at : at + 1], f"{c.size:,.0f}", _percent(c.found), _percent(c.together)]
        for at, c in enumerate(found.clusters)
    ]
    everywhere = [found.clusters[label].name for label in found.everywhere]
    which = f"cluster{'s' * (len(everywhere) > 1)} {listed(everywhere)}" if everywhere else "none"
    notes = [
        f"{answer.basis} {_numbering(found)}",
        "found: runs with just this cluster. together: runs that join a pair from it.",
        f"Found in every one of these runs: {which}.",
    ]
    whole = {names for names, c in zip(found.members, found.clusters, strict=False) if c.found == 1}
    if cores := [f"({listed(g, _MOST_NAMES)})" for g in found.inseparable if g not in whole]:
        notes.append(f"No run splits these groups: {listed(cores, _MOST_GROUPS)}.")
    words = ["cluster", *["variables"] * bool(members)]
    headers = [*words, "size", "found", "together"]
    return Exhibit(f"Consensus: {counted(len(rows), 'cluster')}", headers, rows, len(words), notes)


def together(found: Consensus) -> Exhibit:
    """Empty for rows, and for more variables than a terminal has room for."""
    name = "Runs in which two variables are together (%)"
    if len(found.names) > _WIDEST_MATRIX or found.together is None or len(found.runs) == 1:
        return Exhibit(name)
    order = np.argsort(found.partition, kind="stable")
    rows = [
        [f"{at + 1} {found.names[i]}"]
        + [_percent(found.together[i, j]).rstrip("%") for j in order[:at]]
        + [""] * (len(order) - 1 - at)
        for at, i in enumerate(order)
    ]
    return Exhibit(name, ["", *map(str, range(1, len(order)))], rows, 1)


def outside_indices(experiment: Experiment) -> list[str]:
    """The indices that are not built in: whoever added one wants to see it."""
    return [
        plugin["name"]
        for run in (*experiment.runs[:1], *(f for run in experiment.runs for f in run.follow_ups))
        for plugin in plugins_in(run.spec)
        if plugin["kind"] == "index" and plugin["version"] != run.spec["version"]
    ]


def _region_names(answer: Robustness) -> dict[int, str]:
    return {run: region_name(at) for at, each in enumerate(answer.regions) for run in each.runs}


def _grid(answer: Robustness) -> Subgrid:
    return grid_of([each.params for each in answer.ranking], answer.varied)


def _tied_runs(tied: Sequence[Ranked], grid: Subgrid) -> list[str]:
    first, others = tied[0], f" +{len(tied) - 1}" if len(tied) > 1 else ""
    extent = extent_text([each.params for each in tied], grid, 1)
    return [f"{first.rank}{'*' if first.unbeaten else ''}", f"{first.run}{others}", extent]


def _numbering(found: Consensus) -> str:
    said = f"Clusters are numbered as in run {found.reference}"
    if others := [c.name for c in found.clusters if not c.is_in_reference]:
        return f"{said}, which does not have {listed(others)} with just these members."
    return f"{said}."


def _percent(share: float | None) -> str:
    """Only all is 100%, and only none is 0%."""
    if share is None:
        return "–"
    return f"{share if share in (0, 1) else min(max(share, 0.01), 0.99):.0%}"
