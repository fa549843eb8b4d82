"""The document of `partita compare`: runs side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from partita.core.data.table import Dataset
from partita.core.experiment.comparison import Pair, pairs_of
from partita.core.experiment.metrics import varied
from partita.core.experiment.reproduction import code_versions, plugins_in
from partita.core.experiment.run import Run
from partita.core.plugins.base import Scalar
from partita.core.wording import listed
from partita.report.document import Block, Column, Document, Remarks, Table
from partita.report.formats import count, number
from partita.report.result import Documented
from partita.report.values import UNWEIGHTED, metric_text, options_text, param_text, table_text

_MOST_CROSSTABS, _MOST_CLUSTERS = 3, 15
_MOST_FOLDED = 4
_CAVEATS = {
    None: "",
    "first unpartitioned": "Run {first} has no partition.",
    "second unpartitioned": "Run {second} has no partition.",
    "rows and variables": "One run clusters variables, the other rows.",
    "no shared variables": "The runs have fewer than two variables in common.",
    "some shared variables": "On the {items:.0f} variables that both have.",
    "other rows": "The runs are on different tables, whose rows cannot be matched.",
    "unweighted": UNWEIGHTED,
}


class NotedPair(Pair):
    """Two runs' partitions, with their caveat in words."""

    @property
    def note(self) -> str:
        items = None if self.crosstab is None else self.crosstab.sum()
        return _CAVEATS[self.caveat].format(first=self.first, second=self.second, items=items)


@dataclass(frozen=True, repr=False)
class Comparison(Documented):
    """How runs differ: in their parameters, their metrics and their partitions."""

    runs: tuple[Run, ...]
    params: dict[str, list[Scalar]]
    """Those that differ, with a value for each run; likewise the data, the indices and the code."""
    metrics: dict[str, list[float | None]]
    pairs: tuple[NotedPair, ...]

    def document(self) -> Document:
        ids = [f"run {run.id}" for run in self.runs]
        # Columns of words fold, and many of them would fold to single letters.
        folds = len(ids) <= _MOST_FOLDED
        params = Table(
            "Parameters",
            [Column("differs in"), *(Column(each, param_text, is_label=folds) for each in ids)],
            [[name, *("–" if v is None else v for v in row)] for name, row in self.params.items()],
            [] if self.params else ["The runs have the same data, parameters and code."],
        )
        metrics = Table(
            "Metrics",
            [Column("metric"), *(Column(each, metric_text) for each in ids)],
            [[name, *values] for name, values in self.metrics.items()],
        )
        headline = f"Runs {listed(run.id for run in self.runs)}"
        return Document(headline, lead=[params, metrics, *_agreement(self.pairs)])

    def as_json(self) -> dict[str, Any]:
        pairs = [
            {
                "runs": [pair.first, pair.second],
                "ari": pair.ari,
                "crosstab": None if pair.crosstab is None else pair.crosstab.tolist(),
                "note": pair.note,
            }
            for pair in self.pairs
        ]
        runs = [
            {"id": run.id, "status": run.status, "params": run.params, "metrics": run.metrics}
            for run in self.runs
        ]
        return {"runs": runs, "differing": self.params, "pairs": pairs}


def compare_runs(runs: Sequence[Run], datasets: Sequence[Dataset]) -> Comparison:
    params = _of_data(datasets) | _differing([run.params for run in runs]) | _of_code(runs)
    names = dict.fromkeys(name for run in runs for name in run.metrics)
    metrics = {name: [run.metrics.get(name) for run in runs] for name in names}
    pairs = tuple(NotedPair(**vars(pair)) for pair in pairs_of(runs, datasets))
    return Comparison(tuple(runs), params, metrics, pairs)


def _differing(records: Sequence[Mapping[str, Scalar]]) -> dict[str, list[Scalar]]:
    return {name: [record.get(name) for record in records] for name in varied(records)}


def _of_data(datasets: Sequence[Dataset]) -> dict[str, list[Scalar]]:
    if len({each.fingerprint for each in datasets}) == 1:
        return {}
    return _differing(
        [
            {
                "data": table_text(Path(each.origin).name, each.fingerprint),
                "read with": options_text(each.reading) or None,
            }
            for each in datasets
        ]
    )


def _of_code(runs: Sequence[Run]) -> dict[str, list[Scalar]]:
    """The other differences between runs: further indices, or edited code."""
    versions = _differing([code_versions(run) for run in runs])
    found = {f"version of {n}": them for n, them in versions.items() if len({*them} - {None}) > 1}
    indices = [{p["name"] for p in plugins_in(r.spec) if p["kind"] == "index"} for r in runs]
    if len({run.analysis for run in runs}) == 1:
        shared = set.intersection(*indices)
        further = (", ".join(sorted(names - shared)) or None for names in indices)
        found |= _differing([{"further indices": names} for names in further])
    return found


def _agreement(pairs: Sequence[NotedPair]) -> list[Block]:
    if len(pairs) <= _MOST_CROSSTABS:
        return list(map(_crosstab, pairs))
    rows = [[f"{pair.first}, {pair.second}", pair.note, pair.ari] for pair in pairs]
    title = "Agreement of the partitions (1: the same, 0: as by chance)"
    return [Table(title, [Column("runs"), Column(""), Column("ARI", 3)], rows)]


def _crosstab(pair: NotedPair) -> Block:
    agreement = "not compared" if pair.ari is None else f"ARI {number(pair.ari, 3)}"
    title = f"Partitions of runs {pair.first} and {pair.second}: {agreement}"
    notes = [pair.note] if pair.note else []
    if pair.crosstab is None:
        return Remarks(title, notes)
    if max(pair.crosstab.shape) > _MOST_CLUSTERS:
        too_large = "The cross-table is too large to show; the JSON and `pairs` have it."
        return Remarks(title, [*notes, too_large])
    corner = Column(f"run {pair.first} \\ run {pair.second}")
    columns = [Column(str(at + 1), _count_or_dot) for at in range(pair.crosstab.shape[1])]
    rows = [[cluster, *counts] for cluster, counts in enumerate(pair.crosstab.tolist(), 1)]
    return Table(title, [corner, *columns], rows, notes)


def _count_or_dot(value: float) -> str:
    return count(value) if value else "·"
