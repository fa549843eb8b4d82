"""How runs differ: in their parameters, their metrics and their partitions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np

from partita.core.data.table import Dataset
from partita.core.experiment.metrics import varied
from partita.core.experiment.reproduction import code_versions, plugins_in
from partita.core.experiment.run import Run
from partita.core.experiment.sweeps import partitions
from partita.core.experiment.values import options_text, table_text
from partita.core.numerics.agreement import adjusted_rand, crosstab
from partita.core.numerics.arrays import Floats
from partita.core.numerics.memo import Memo
from partita.core.plugins.base import Scalar


@dataclass(frozen=True, eq=False)
class Pair:
    """Two runs' partitions."""

    first: int
    second: int
    crosstab: Floats | None = None
    """Rows are the first run's clusters, columns the second's. None if they cannot be compared."""
    note: str = ""

    @property
    def ari(self) -> float | None:
        return None if self.crosstab is None else float(adjusted_rand(self.crosstab))


@dataclass(frozen=True)
class Comparison:
    runs: tuple[Run, ...]
    params: dict[str, list[Scalar]]
    """Those that differ, with a value for each run; likewise the data, the indices and the code."""
    metrics: dict[str, list[float | None]]
    pairs: tuple[Pair, ...]


def compare_runs(runs: Sequence[Run], datasets: Sequence[Dataset]) -> Comparison:
    params = _of_data(datasets) | _differing([run.params for run in runs]) | _of_code(runs)
    names = dict.fromkeys(name for run in runs for name in run.metrics)
    weights = Memo()
    pairs = (_pair(*a, *b, weights) for a, b in combinations(zip(runs, datasets, strict=True), 2))
    metrics = {name: [run.metrics.get(name) for run in runs] for name in names}
    return Comparison(tuple(runs), params, metrics, tuple(pairs))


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
    """What else makes two runs of the same parameters: other indices, or edited code."""
    versions = _differing([code_versions(run) for run in runs])
    found = {f"version of {n}": them for n, them in versions.items() if len({*them} - {None}) > 1}
    indices = [{p["name"] for p in plugins_in(r.spec) if p["kind"] == "index"} for r in runs]
    if len({run.analysis for run in runs}) == 1:
        shared = set.intersection(*indices)
        further = (", ".join(sorted(names - shared)) or None for names in indices)
        found |= _differing([{"further indices": names} for names in further])
    return found


def _pair(first: Run, its_data: Dataset, second: Run, other_data: Dataset, memo: Memo) -> Pair:
    ids = first.id, second.id
    a, b = partitions.partition_of(first), partitions.partition_of(second)
    if a is None or b is None:
        return Pair(*ids, note=f"Run {ids[a is not None]} has no partition.")
    if partitions.divides_variables(first) != partitions.divides_variables(second):
        return Pair(*ids, note="One run clusters variables, the other rows.")
    if partitions.divides_variables(first):
        its_names, other_names = map(partitions.variable_names, (its_data, other_data))
        shared, in_a, in_b = np.intersect1d(its_names, other_names, return_indices=True)
        if len(shared) < 2:
            return Pair(*ids, note="The runs have fewer than two variables in common.")
        all_shared = len(shared) == len(a) == len(b)
        note = "" if all_shared else f"On the {len(shared)} variables that both have."
        return Pair(*ids, crosstab(a[in_a], b[in_b]), note)
    if first.fingerprint != second.fingerprint:
        return Pair(*ids, note="The runs are on different tables, whose rows cannot be matched.")
    weights = memo.get("weights", first.fingerprint, lambda: partitions.row_weights(its_data))
    return Pair(*ids, crosstab(a, b, weights), partitions.UNWEIGHTED if weights is None else "")
