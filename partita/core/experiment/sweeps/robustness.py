"""The answer of a robustness study: which model is best, and which clusters survive."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from partita.core.data.table import Dataset, Table
from partita.core.experiment.metrics import Better, values_taken, varied
from partita.core.experiment.run import Experiment, Run
from partita.core.experiment.sweeps import partitions
from partita.core.experiment.sweeps.consensus import Consensus, Ensemble, consensus_of
from partita.core.experiment.sweeps.extents import Subgrid, subgrids
from partita.core.experiment.sweeps.ranking import Ranked, judges_of, ranked
from partita.core.experiment.sweeps.reference import Lack, reference_run
from partita.core.experiment.traits import traits_of
from partita.core.numerics.arrays import Floats, Ints
from partita.core.plugins.base import Scalar


@dataclass(frozen=True, kw_only=True, eq=False)
class Region:
    """The runs that give one and the same partition."""

    runs: tuple[int, ...]
    values: Mapping[str, tuple[Scalar, ...]]
    """What each varied parameter takes here. Not every combination of them need belong."""
    subgrids: tuple[Subgrid, ...]
    """Exactly the region: in each of these, every combination of the values belongs."""
    partition: Ints
    k: int
    ari: float | None
    """With the consensus, if there is one."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Robustness:
    """The ranking and the agreement of the finished runs on one table."""

    dataset: Dataset
    analysis: str
    varied: tuple[str, ...]
    """The parameters that differ between runs."""
    judges: Mapping[str, Better]
    ranking: tuple[Ranked, ...]
    regions: tuple[Region, ...] = ()
    """The largest first. Empty for an analysis without partitions."""
    consensus: Consensus | None = None
    reference: int | None = None
    """The run that sets the consensus's k and its numbering."""
    lack: Lack | None = None
    """Why there is no consensus although there are partitions."""
    has_one_scale: bool = True
    """Whether the runs' likelihoods can be compared."""
    lacks_weights: bool = False
    """Whether each row counted once, because the weights could not be read again."""


def is_study(experiment: Experiment) -> bool:
    """Whether it is a sweep, or the user varied a plugin's parameter or the seed."""
    axes = {"seed", *experiment.settings.get("set", ())}
    return experiment.analysis == "sweep" or any(
        len({run.params[name] for run in experiment.runs if name in run.params}) > 1
        for name in axes
    )


def robustness(
    experiment: Experiment, tables: Iterable[Table] = (), *, run: Run | None = None
) -> list[Robustness]:
    """One for each table and subject. `run` replaces the recommended one as the reference."""
    comparable = defaultdict(list)
    for each in experiment.done:
        subject = traits_of(each.analysis).subject(each)
        comparable[each.fingerprint, each.analysis, subject].append(each)
    at_hand = list(tables)
    return [_answer(experiment, runs, at_hand, run) for runs in comparable.values()]


def _answer(
    experiment: Experiment, runs: Sequence[Run], tables: Sequence[Table], chosen: Run | None
) -> Robustness:
    dataset = experiment.dataset_of(runs[0])
    judges, axes = judges_of(runs), tuple(varied(run.params for run in runs))
    answer = Robustness(
        dataset=dataset,
        analysis=runs[0].analysis,
        varied=axes,
        judges=judges,
        ranking=ranked(runs, judges),
        has_one_scale=traits_of(runs[0].analysis).have_one_scale(runs),
    )
    if not (groups := _by_partition(runs, answer.ranking)):
        return answer
    by_id = {run.id: run for run in runs}
    reference, lack = reference_run(experiment, [by_id[r.run] for r in answer.ranking], chosen)
    consensus = None
    agreement: list[float | None] = [None] * len(groups)
    if not lack:
        names, weights = _items(runs[0], dataset, tables)
        if weights is None:
            answer, weights = replace(answer, lacks_weights=True), np.ones(dataset.rows)
        consensus = consensus_of(groups, reference, names, weights)
        every = Ensemble(
            [labels for labels, _ in groups], [len(same) for _, same in groups], weights
        )
        agreement = [*every.agreement(consensus.partition)]
    regions = (
        Region(
            runs=tuple(run.id for run in same),
            values=values_taken([run.params for run in same], axes),
            subgrids=tuple(subgrids([run.params for run in same], axes)),
            partition=labels,
            k=int(labels.max()) + 1,
            ari=ari,
        )
        for (labels, same), ari in zip(groups, agreement, strict=True)
    )
    return replace(
        answer, regions=tuple(regions), consensus=consensus, reference=reference.id, lack=lack
    )


def _by_partition(runs: Sequence[Run], ranking: Sequence[Ranked]) -> list[tuple[Ints, list[Run]]]:
    """The commonest first; of two as common, the one with the better run."""
    groups: dict[bytes, tuple[Ints, list[Run]]] = {}
    for run in runs:
        if (labels := partitions.partition_of(run)) is not None:
            labels = partitions.canonical(labels)
            groups.setdefault(labels.tobytes(), (labels, []))[1].append(run)
    rank = {each.run: each.rank for each in ranking}
    return sorted(groups.values(), key=lambda g: (-len(g[1]), min(rank[run.id] for run in g[1])))


def _items(
    run: Run, dataset: Dataset, tables: Sequence[Table]
) -> tuple[tuple[str, ...], Floats | None]:
    """The names and weights of what the run divides."""
    if partitions.divides_variables(run):
        names = partitions.variable_names(dataset)
        return names, np.ones(len(names))
    return (), partitions.row_weights(dataset, tables)
