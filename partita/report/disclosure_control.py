"""Hide the profiles of classes too small to be anonymous."""

from dataclasses import replace

from partita.core.data.disclosure_control import FEWEST_IN_A_CELL, tiny_classes
from partita.core.data.table import Dataset
from partita.core.experiment.run import Outcome, Run

WITHHELD = (
    f"The answers of a class of fewer than {FEWEST_IN_A_CELL} respondents are left out, "
    "since they would be those respondents' own."
)


def has_hidden_profiles(run: Run) -> bool:
    by_class = zip(*(row["values"] for row in run.own.artifacts["profiles"]), strict=True)
    return any(all(value is None for value in values) for values in by_class)


def anonymous(run: Run, dataset: Dataset) -> Run:
    """The run without those profiles, and without the standard errors, which repeat them."""
    if "profiles" not in run.own.artifacts:
        return run
    sizes = run.own.levels["share"] * dataset.n
    if not (classes := tiny_classes(sizes, run.own.artifacts["partition"], dataset.weighting)):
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
