"""Runs side by side as tables, for the terminal and notebooks."""

from collections.abc import Iterator

from partita.core.exhibits import Exhibit
from partita.core.experiment.comparison import Comparison, Pair
from partita.core.experiment.values import metric_text, param_text
from partita.core.wording import number

_MOST_CROSSTABS, _MOST_CLUSTERS = 3, 15


def exhibits(found: Comparison) -> Iterator[Exhibit]:
    ids = [f"run {run.id}" for run in found.runs]
    rows = [[name, *map(param_text, values)] for name, values in found.params.items()]
    same = [] if rows else ["The runs have the same data, parameters and code."]
    yield Exhibit("Parameters", ["differs in", *ids], rows, 1 + len(ids), same)
    rows = [[name, *map(metric_text, values)] for name, values in found.metrics.items()]
    yield Exhibit("Metrics", ["metric", *ids], rows, 1)
    if len(found.pairs) <= _MOST_CROSSTABS:
        yield from map(_crosstab, found.pairs)
    else:
        rows = [[f"{p.first}, {p.second}", p.note, number(p.ari, 3)] for p in found.pairs]
        title = "Agreement of the partitions (1: the same, 0: as by chance)"
        yield Exhibit(title, ["runs", "", "ARI"], rows, 2)


def verdict(pair: Pair) -> str:
    agreement = "not compared" if pair.ari is None else f"ARI {number(pair.ari, 3)}"
    return f"Partitions of runs {pair.first} and {pair.second}: {agreement}"


def _crosstab(pair: Pair) -> Exhibit:
    notes = [pair.note] if pair.note else []
    if pair.crosstab is None:
        return Exhibit(verdict(pair), notes=notes)
    if max(pair.crosstab.shape) > _MOST_CLUSTERS:
        too_large = "The cross-table is too large to show; --json and `pairs` have it."
        return Exhibit(verdict(pair), notes=[*notes, too_large])
    rows = [
        [cluster, *(f"{count:,.0f}" if count else "·" for count in counts)]
        for cluster, counts in enumerate(pair.crosstab, 1)
    ]
    corner = f"run {pair.first} \\ run {pair.second}"
    headers = [corner, *map(str, range(1, pair.crosstab.shape[1] + 1))]
    return Exhibit(verdict(pair), headers, rows, 1, notes)
