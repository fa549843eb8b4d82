"""The answer of a robustness study."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import numpy as np

from partita.cli.terminal import bullets, heading, print_table, say
from partita.cli.views.values import metric_text, param_text
from partita.core.metrics import values_taken
from partita.core.plugins.base import Scalar
from partita.core.repeating import plugins_in
from partita.core.runs import Experiment
from partita.core.sweeps.ranking import Ranked
from partita.core.sweeps.robustness import Consensus, Robustness, robustness
from partita.core.table import Table
from partita.core.wording import counted, listed, number

_MOST_ROWS, _MOST_CLUSTERS, _MOST_NAMES = 10, 30, 20
_WIDEST_MAP, _TALLEST_MAP = 12, 25
_MOST_VARIABLES_PRINTED, _MOST_VARIABLES_IN_JSON = 15, 1000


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
            {"runs": r.runs, "values": r.values, "k": r.k, "ari": r.ari} for r in answer.regions
        ],
        "consensus": answer.consensus and _consensus_document(answer.consensus),
        "notes": answer.notes,
    }


def _consensus_document(consensus: Consensus) -> dict[str, Any]:
    clusters = [dict(vars(cluster)) for cluster in consensus.clusters]
    if consensus.together is None:
        return {"clusters": clusters}
    is_small = len(consensus.names) <= _MOST_VARIABLES_IN_JSON
    members = consensus.members
    return {
        "clusters": [c | {"members": names} for c, names in zip(clusters, members, strict=True)],
        "everywhere": [members[label] for label in consensus.everywhere],
        "inseparable": consensus.inseparable,
        "labels": consensus.names,
        "together": consensus.together.tolist() if is_small else None,
    }


def print_answers(experiment: Experiment, table: Table | None) -> None:
    for answer in robustness(experiment, [table] if table else []):
        source = Path(answer.dataset.origin).name or "the data in memory"
        over = f" over {listed(answer.varied)}" if answer.varied else ""
        heading(f"Robustness on {source}: {counted(len(answer.ranking), 'run')}{over}")
        _print_ranking(answer, _outside_indices(experiment))
        if answer.consensus is not None:
            _print_regions(answer)
            _print_map(answer)
            _print_consensus(answer.consensus)
            if len(answer.regions) > 1:
                _print_together(answer.consensus)
        for line in answer.notes:
            say(line)


def _outside_indices(experiment: Experiment) -> list[str]:
    """The indices that are not built in: whoever added one wants to see it."""
    return [
        plugin["name"]
        for run in (*experiment.runs[:1], *(f for run in experiment.runs for f in run.follow_ups))
        for plugin in plugins_in(run.spec)
        if plugin["kind"] == "index" and plugin["version"] != run.spec["version"]
    ]


def _region_name(position: int) -> str:
    return ascii_uppercase[position % 26] + str(position // 26 or "")


def _region_names(answer: Robustness) -> dict[int, str]:
    return {run: _region_name(at) for at, each in enumerate(answer.regions) for run in each.runs}


def _print_ranking(answer: Robustness, extra: Sequence[str]) -> None:
    if answer.judges:
        judges = ", then ".join(f"{name} ({better})" for name, better in answer.judges.items())
        say(f"Ranked by {judges}.")
    region, alike = _region_names(answer), defaultdict(list)
    for each in answer.ranking:
        alike[each.rank, region.get(each.run, each.run)].append(each)
    shown = list(alike.values())[:_MOST_ROWS]
    wanted = dict.fromkeys(["k", *answer.judges, *extra])
    metrics = [name for name in wanted if any(name in tied[0].metrics for tied in shown)]
    rows = [
        [*_tied_runs(tied, answer), *(metric_text(tied[0].metrics.get(name)) for name in metrics)]
        + [region.get(tied[0].run, "")] * bool(region)
        for tied in shown
    ]
    print_table(["rank", "run", "parameters", *metrics, *["region"] * bool(region)], rows, left=3)
    _say_rest(answer.ranking, sum(map(len, shown)), "run")
    say("* No other run is as good by each of these and better by one.", "dim")
    if unsound := [f"run {r.run} ({listed(r.flags)})" for r in answer.ranking if r.flags]:
        say(f"Ranked last, as unsound: {listed(unsound, 4)}.")


def _tied_runs(tied: Sequence[Ranked], answer: Robustness) -> list[str]:
    """Runs of one rank and one partition share a line."""
    first, others = tied[0], f" +{len(tied) - 1}" * (len(tied) > 1)
    values = values_taken([each.params for each in tied], answer.varied)
    return [f"{first.rank}{'*' * first.unbeaten}", f"{first.run}{others}", _extent(values)]


def _print_regions(answer: Robustness) -> None:
    heading(f"{counted(len(answer.regions), 'distinct partition')}")
    rows = [
        [_region_name(at), _extent(region.values), len(region.runs), region.k, number(region.ari)]
        for at, region in enumerate(answer.regions[:_MOST_ROWS])
    ]
    print_table(["region", "lies within", "runs", "k", "ARI with consensus"], rows, left=2)
    _say_rest(answer.regions, _MOST_ROWS, "region")


def _extent(values: Mapping[str, Sequence[Scalar]]) -> str:
    return " ".join(f"{name}={_span(taken)}" for name, taken in values.items())


def _span(values: Sequence[Scalar]) -> str:
    numbers = sorted(v for v in values if isinstance(v, int | float) and not isinstance(v, bool))
    if len(values) == len(numbers) > 2:
        return f"{param_text(numbers[0])}…{param_text(numbers[-1])}"
    return ",".join(map(param_text, numbers if len(numbers) == len(values) else values))


def _print_map(answer: Robustness) -> None:
    """The regions over two parameters."""
    if len(answer.varied) != 2 or len(answer.regions) == 1:
        return
    region, runs = _region_names(answer), answer.ranking
    axes = {
        name: sorted({r.params.get(name) for r in runs}, key=lambda v: (str(type(v)), v or 0))
        for name in answer.varied
    }
    across, down = sorted(axes, key=lambda name: len(axes[name]))
    if len(axes[across]) > _WIDEST_MAP or len(axes[down]) > _TALLEST_MAP:
        return
    cells = {(r.params.get(down), r.params.get(across)): region[r.run] for r in runs}
    rows = [[param_text(y), *(cells.get((y, x), "") for x in axes[across])] for y in axes[down]]
    say()
    print_table([f"{down} \\ {across}", *map(param_text, axes[across])], rows, left=1)


def _print_consensus(consensus: Consensus) -> None:
    heading(f"Consensus: {counted(len(consensus.clusters), 'cluster')}")
    members = [listed(names, _MOST_NAMES) for names in consensus.members]
    rows = [
        [at + 1, *members[at : at + 1], f"{c.size:,.0f}", _percent(c.found), _percent(c.together)]
        for at, c in enumerate(consensus.clusters)
    ]
    words = ["cluster", *["variables"] * bool(members)]
    print_table([*words, "size", "found", "together"], rows[:_MOST_CLUSTERS], left=len(words))
    _say_rest(rows, _MOST_CLUSTERS, "cluster")
    say("found: runs with just this cluster. together: runs that join a pair from it.", "dim")
    everywhere = [label + 1 for label in consensus.everywhere]
    which = f"cluster{'s' * (len(everywhere) > 1)} {listed(everywhere)}" if everywhere else "none"
    say(f"Found in every run: {which}.")
    whole = {
        names
        for names, c in zip(consensus.members, consensus.clusters, strict=False)
        if c.found == 1
    }
    if cores := [group for group in consensus.inseparable if group not in whole]:
        say("No run splits these groups either:")
        bullets(listed(group, _MOST_NAMES) for group in cores[:_MOST_ROWS])
        _say_rest(cores, _MOST_ROWS, "group")


def _print_together(consensus: Consensus) -> None:
    if consensus.together is None or len(consensus.names) > _MOST_VARIABLES_PRINTED:
        return
    heading("Runs in which two variables are together (%)")
    order = np.argsort(consensus.partition, kind="stable")
    rows = [
        [f"{at + 1} {consensus.names[i]}"]
        + [_percent(consensus.together[i, j]).rstrip("%") for j in order[:at]]
        + [""] * (len(order) - 1 - at)
        for at, i in enumerate(order)
    ]
    print_table(["", *map(str, range(1, len(order)))], rows, left=1)


def _percent(share: float | None) -> str:
    """Only all is 100%, and only none is 0%."""
    if share is None:
        return "–"
    return f"{share if share in (0, 1) else min(max(share, 0.01), 0.99):.0%}"


def _say_rest(items: Sequence[object], shown: int, what: str) -> None:
    if len(items) > shown:
        say(f"… and {counted(len(items) - shown, 'more ' + what)}; --json has all.")
