"""The answer of a robustness study: which model is best, and which clusters survive."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from partita.core.data.table import Dataset, Table
from partita.core.errors import InputError
from partita.core.experiment.metrics import Better, values_taken, varied
from partita.core.experiment.run import Experiment, Run
from partita.core.experiment.sweeps import partitions
from partita.core.experiment.sweeps.consensus import Ballot, Consensus, consensus_of
from partita.core.experiment.sweeps.extents import Subgrid, subgrids
from partita.core.experiment.sweeps.ranking import Ranked, have_one_scale, judges_of, ranked
from partita.core.experiment.sweeps.reference import reference_run
from partita.core.numerics.arrays import Floats, Ints
from partita.core.plugins.base import Scalar
from partita.core.wording import counted, listed

_TWO_SCALES = (
    "BIC does not rank these models: they differ in which columns they take as continuous."
)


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
    """Of the finished runs on one table."""

    dataset: Dataset
    analysis: str
    varied: tuple[str, ...]
    """The parameters that differ between runs."""
    judges: Mapping[str, Better]
    ranking: tuple[Ranked, ...]
    regions: tuple[Region, ...] = ()
    """The largest first. Empty for an analysis without partitions."""
    consensus: Consensus | None = None
    """None also where the answer is that there are no clusters, which `notes` then say."""
    notes: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        source = Path(self.dataset.origin).name or "the data in memory"
        over = f" over {listed(self.varied)}" if self.varied else ""
        return f"Robustness on {source}: {counted(len(self.ranking), 'run')}{over}"

    @property
    def basis(self) -> str:
        """Which runs the consensus is made of."""
        assert self.consensus is not None
        runs, k = len(self.consensus.runs), self.consensus.k
        if len(k) > 1:
            own = f"each cut at its own best level, with k = {listed(k)}"
            return f"The consensus pools {counted(runs, 'run')}, {own}."
        others = "; runs with another k are left out" if runs < len(self.ranking) else ""
        return f"The consensus is of {counted(runs, 'run')} with k = {k[0]}{others}."

    def __repr__(self) -> str:
        lines = [self.title, f"Run {self.ranking[0].run} ranks first."]
        if self.consensus is not None:
            lines.append(
                f"{counted(len(self.regions), 'distinct partition')}; the consensus has "
                f"{counted(len(self.consensus.clusters), 'cluster')}, "
                f"{len(self.consensus.everywhere)} of them found in every run."
            )
            lines.append(self.basis)
        return "\n".join([*lines, *self.notes])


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
    """Say how far the runs of an experiment agree, for each of its tables.

    Weighted rows need their table: it is taken from `tables`, or else read again. The consensus
    takes its k and its numbering from `run`, by default the recommended one.
    """
    if not isinstance(experiment, Experiment):
        raise InputError(
            "robustness takes an experiment: a result's `.experiment`, or Store().experiment(ID)."
        )
    comparable = defaultdict(list)
    for each in experiment.done:
        comparable[each.fingerprint, each.analysis, _subject(each)].append(each)
    at_hand = list(tables)
    return [_answer(experiment, runs, at_hand, run) for runs in comparable.values()]


def _subject(run: Run) -> object:
    """Runs on one table compare only if they model the same thing: its rows, or the same ways."""
    return partitions.divides_variables(run), *run.spec.get("fields", {}).get("ways", ())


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
        notes=() if have_one_scale(runs) else (_TWO_SCALES,),
    )
    if not (groups := _by_partition(runs, answer.ranking)):
        return answer
    by_id = {run.id: run for run in runs}
    reference, lack = reference_run(experiment, [by_id[r.run] for r in answer.ranking], chosen)
    consensus = None
    agreement: list[float | None] = [None] * len(groups)
    notes: tuple[str, ...] = (f"No consensus is given, since {lack}.",)
    if not lack:
        names, weights, notes = _items(runs[0], dataset, tables)
        consensus = consensus_of(groups, reference, names, weights)
        every = Ballot([labels for labels, _ in groups], [len(same) for _, same in groups], weights)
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
    return replace(answer, regions=tuple(regions), consensus=consensus, notes=answer.notes + notes)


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
) -> tuple[tuple[str, ...], Floats, tuple[str, ...]]:
    """The names and weights of what the run divides, and any note on them."""
    if partitions.divides_variables(run):
        names = partitions.variable_names(dataset)
        return names, np.ones(len(names)), ()
    if (weights := partitions.row_weights(dataset, tables)) is None:
        return (), np.ones(dataset.rows), (partitions.UNWEIGHTED,)
    return (), weights, ()
