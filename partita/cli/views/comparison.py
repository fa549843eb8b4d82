"""Runs side by side."""

from typing import Any

from partita.cli.terminal import heading, print_table, say
from partita.core.comparison import Comparison, Pair
from partita.core.values import metric_text, param_text
from partita.core.wording import number

_MOST_CROSSTABS, _MOST_CLUSTERS = 3, 15


def document(found: Comparison) -> dict[str, Any]:
    pairs = [
        {
            "runs": [pair.first, pair.second],
            "ari": pair.ari,
            "crosstab": None if pair.crosstab is None else pair.crosstab.tolist(),
            "note": pair.note,
        }
        for pair in found.pairs
    ]
    runs = [
        {"id": run.id, "status": run.status, "params": run.params, "metrics": run.metrics}
        for run in found.runs
    ]
    return {"runs": runs, "differing": found.params, "pairs": pairs}


def print_comparison(found: Comparison) -> None:
    ids = [f"run {run.id}" for run in found.runs]
    if found.params:
        rows = [[name, *map(param_text, values)] for name, values in found.params.items()]
        print_table(["differs in", *ids], rows, left=1 + len(ids))
    else:
        say("The runs have the same data and parameters.")
    if found.metrics:
        say()
        rows = [[name, *map(metric_text, values)] for name, values in found.metrics.items()]
        print_table(["metric", *ids], rows, left=1)
    if len(found.pairs) <= _MOST_CROSSTABS:
        for pair in found.pairs:
            _print_pair(pair)
    else:
        heading("Agreement of the partitions (1: the same, 0: as by chance)")
        rows = [[f"{p.first}, {p.second}", p.note, number(p.ari, 3)] for p in found.pairs]
        print_table(["runs", "", "ARI"], rows, left=2)


def _print_pair(pair: Pair) -> None:
    verdict = "not compared" if pair.ari is None else f"ARI {number(pair.ari, 3)}"
    heading(f"Partitions of runs {pair.first} and {pair.second}: {verdict}")
    if pair.note:
        say(pair.note)
    if pair.crosstab is None:
        return
    if max(pair.crosstab.shape) > _MOST_CLUSTERS:
        say("The cross-table is too large to print; --json has it.")
        return
    rows = [
        [cluster, *(f"{count:,.0f}" if count else "·" for count in counts)]
        for cluster, counts in enumerate(pair.crosstab, 1)
    ]
    corner = f"run {pair.first} \\ run {pair.second}"
    print_table([corner, *map(str, range(1, pair.crosstab.shape[1] + 1))], rows, left=1)
