"""Hide the profiles of classes too small to be anonymous."""

from dataclasses import replace

import numpy as np

from partita.core.data.disclosure_control import FEWEST_IN_A_CELL
from partita.core.data.table import Dataset
from partita.core.experiment.run import Outcome, Run

WITHHELD = (
    f"The answers of a class of fewer than {FEWEST_IN_A_CELL} respondents are left out, "
    "since they would be those respondents' own."
)


def has_hidden_profiles(run: Run) -> bool:
    by_class = zip(*(row["values"] for row in run.own.artifacts["profiles"]), strict=True)
    return any(all(value is None for value in values) for values in by_class)


def tiny_classes(run: Run, dataset: Dataset) -> set[int]:
    if run.analysis != "classes":
        return set()
    sizes = run.own.levels["share"] * dataset.n
    if dataset.weighting == "survey":
        heads = np.bincount(run.own.artifacts["partition"], minlength=len(sizes))
        sizes = np.where(heads > 0, heads, sizes)
    return set(np.flatnonzero(sizes < FEWEST_IN_A_CELL - 0.5).tolist())


def anonymous(run: Run, dataset: Dataset) -> Run:
    """The run without those profiles, and without the standard errors, which repeat them."""
    if not (classes := tiny_classes(run, dataset)):
        return run
    profiles = [
        row | {"values": [None if c in classes else v for c, v in enumerate(row["values"])]}
        for row in run.own.artifacts["profiles"]
    ]
    own = run.own | Outcome(artifacts={"profiles": profiles})
    return replace(run, own=own, follow_ups=tuple(map(_without_errors, run.follow_ups)))


def _without_errors(run: Run) -> Run:
    kept = {name: each for name, each in run.own.artifacts.items() if name != "of_parameters"}
    return replace(run, own=replace(run.own, artifacts=kept))
