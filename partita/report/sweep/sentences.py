"""The sentences of a robustness study."""

from pathlib import Path

from partita.core.experiment.sweeps.robustness import Robustness
from partita.core.experiment.traits import traits_of
from partita.core.wording import counted, listed
from partita.report.values import UNWEIGHTED

_TWO_SCALES = (
    "BIC does not rank these models: they differ in which columns they take as continuous."
)


def title(found: Robustness) -> str:
    source = Path(found.dataset.origin).name or "the data in memory"
    over = f" over {listed(found.varied)}" if found.varied else ""
    return f"Robustness on {source}: {counted(len(found.ranking), 'run')}{over}"


def basis(found: Robustness) -> str:
    """Which runs the consensus is made of."""
    assert found.consensus is not None
    runs, k = len(found.consensus.runs), found.consensus.k
    if len(k) > 1:
        own = f"each cut at its own best level, with k = {listed(k)}"
        return f"The consensus pools {counted(runs, 'run')}, {own}."
    others = "; runs with another k are left out" if runs < len(found.ranking) else ""
    return f"The consensus is of {counted(runs, 'run')} with k = {k[0]}{others}."


def notes(found: Robustness) -> tuple[str, ...]:
    """What limits the ranking or the consensus."""
    lines = [] if found.has_one_scale else [_TWO_SCALES]
    if found.lack:
        lines.append(f"No consensus is given, since {_lack(found)}.")
    if found.lacks_weights:
        lines.append(UNWEIGHTED)
    return tuple(lines)


def _lack(found: Robustness) -> str:
    cluster = traits_of(found.analysis).cluster
    if found.lack == "one cluster":
        return f"run {found.reference} has a single {cluster}"
    if found.lack == "no recommendation":
        return "no number of classes is recommended"
    if cluster == "class":
        return f"the classes of run {found.reference} do not hold"
    return "there is no evidence of clusters"
