"""Hide the profiles of classes too small to be anonymous."""

from dataclasses import replace

from partita.core.data.disclosure_control import FEWEST_IN_A_CELL, count_hidden
from partita.core.experiment.run import Run

WITHHELD = (
    f"The answers of a class of fewer than {FEWEST_IN_A_CELL} respondents are left out, "
    "since they would be those respondents' own."
)


def has_hidden_profiles(run: Run) -> bool:
    if any(None in row["values"] for row in run.own.artifacts.get("profiles_by_group", ())):
        return True
    return count_hidden(run.own.artifacts["profiles"]) > 0


def anonymous(run: Run) -> Run:
    """The run without its standard errors if they would repeat a hidden profile."""
    if "profiles" not in run.own.artifacts or not has_hidden_profiles(run):
        return run
    return replace(run, follow_ups=tuple(map(_without_errors, run.follow_ups)))


def _without_errors(run: Run) -> Run:
    kept = {name: each for name, each in run.own.artifacts.items() if name != "of_parameters"}
    return replace(run, own=replace(run.own, artifacts=kept))
