"""The answer of a robustness study: which model is best, and which clusters survive."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from partita.core.data.table import Dataset, Table
from partita.core.errors import InputError
from partita.core.experiment.metrics import Better, values_taken, varied
from partita.core.experiment.run import Experiment, Run
from partita.core.experiment.sweeps import partitions
from partita.core.experiment.sweeps.consensus import Ballot, Cluster, named_groups
from partita.core.experiment.sweeps.ranking import Ranked, have_one_scale, judges_of, ranked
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
    partition: Ints
    k: int
    ari: float
    """With the consensus."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Consensus:
    partition: Ints
    """Labels from 0, of the variables or the rows."""
    clusters: tuple[Cluster, ...]
    """By label."""
    names: tuple[str, ...] = ()
    """The variables. This and the next are empty where rows were clustered."""
    inseparable: tuple[tuple[str, ...], ...] = ()
    """The groups of variables that no run splits."""
    ballot: Ballot = field(repr=False)

    @cached_property
    def together(self) -> Floats | None:
        """For each pair of variables, the share of runs that put them in one cluster."""
        return self.ballot.together(np.arange(len(self.names))) if self.names else None

    @property
    def members(self) -> tuple[tuple[str, ...], ...]:
        """The variables of each cluster."""
        return named_groups(self.partition, self.names) if self.names else ()

    @property
    def everywhere(self) -> tuple[int, ...]:
        """The labels of the clusters that every run finds."""
        return tuple(label for label, cluster in enumerate(self.clusters) if cluster.found == 1)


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
    """The largest first. Empty, like `consensus`, for an analysis without partitions."""
    consensus: Consensus | None = None
    notes: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        source = Path(self.dataset.origin).name or "the data in memory"
        over = f" over {listed(self.varied)}" if self.varied else ""
        return f"Robustness on {source}: {counted(len(self.ranking), 'run')}{over}"

    def __repr__(self) -> str:
        lines = [self.title, f"Run {self.ranking[0].run} ranks first."]
        if self.consensus is not None:
            lines.append(
                f"{counted(len(self.regions), 'distinct partition')}; the consensus has "
                f"{counted(len(self.consensus.clusters), 'cluster')}, "
                f"{len(self.consensus.everywhere)} of them found in every run."
            )
        return "\n".join([*lines, *self.notes])


def is_study(experiment: Experiment) -> bool:
    """Whether it is a sweep, or the user varied a plugin's parameter or the seed."""
    axes = {"seed", *experiment.settings.get("set", ())}
    return experiment.analysis == "sweep" or any(
        len({run.params[name] for run in experiment.runs if name in run.params}) > 1
        for name in axes
    )


def robustness(experiment: Experiment, tables: Iterable[Table] = ()) -> list[Robustness]:
    """Say how far the runs of an experiment agree, for each of its tables.

    Weighted rows need their table: it is taken from `tables`, or else read again.
    """
    if not isinstance(experiment, Experiment):
        raise InputError(
            "robustness takes an experiment: a result's `.experiment`, or Store().experiment(ID)."
        )
    comparable = defaultdict(list)
    for run in experiment.runs:
        if run.status == "done":
            comparable[run.fingerprint, run.analysis, _subject(run)].append(run)
    at_hand = list(tables)
    return [_answer(runs, experiment.dataset_of(runs[0]), at_hand) for runs in comparable.values()]


def _subject(run: Run) -> object:
    """Runs on one table compare only if they model the same thing: its rows, or the same ways."""
    return partitions.divides_variables(run), *run.spec.get("fields", {}).get("ways", ())


def _answer(runs: Sequence[Run], dataset: Dataset, tables: Sequence[Table]) -> Robustness:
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
    names, weights, notes = _items(runs[0], dataset, tables)
    ballot = Ballot([labels for labels, _ in groups], [len(same) for _, same in groups], weights)
    consensus = _consensus(ballot, names)
    regions = (
        Region(
            runs=tuple(run.id for run in same),
            values=values_taken([run.params for run in same], axes),
            partition=labels,
            k=int(labels.max()) + 1,
            ari=ari,
        )
        for (labels, same), ari in zip(groups, ballot.agreement(consensus.partition), strict=True)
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


def _consensus(ballot: Ballot, names: tuple[str, ...]) -> Consensus:
    if not names:
        labels = ballot.medoid()
        return Consensus(partition=labels, clusters=ballot.clusters(labels), ballot=ballot)
    labels = ballot.majority(names)
    return Consensus(
        partition=labels,
        clusters=ballot.clusters(labels),
        names=names,
        ballot=ballot,
        inseparable=tuple(group for group in named_groups(ballot.blocks, names) if len(group) > 1),
    )
