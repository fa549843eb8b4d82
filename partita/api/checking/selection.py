"""Checking the plugins that a user names, by their names or their files."""

from collections.abc import Mapping, Sequence

from partita.api.checking import examine
from partita.core.errors import unknown_name
from partita.core.experiment import grid
from partita.core.plugins.registry import BUILT_IN, Problem, Registry
from partita.core.reading import read_table
from partita.report.plugins import Verdict


def check_many(
    *,
    targets: Sequence[str],
    plugin: Sequence[str],
    everything: bool,
    set: Mapping[str, str],
    data: str | None,
) -> tuple[list[Verdict], list[Problem]]:
    """The verdicts, and the faults that kept plugins of those asked for from being loaded."""
    names = [target for target in targets if not target.endswith(".py")]
    registry = Registry([*plugin, *(target for target in targets if target not in names)])
    offered, paths = registry.every(), [file.path for file in registry.files]
    for name in names:
        if name not in (known := [each.name for each in offered]):
            raise unknown_name("plugin", name, known)
    problems = registry.problems
    if everything:
        chosen = offered
    elif names or paths:
        whole_files = paths[len(plugin) :] if targets else paths
        chosen = [p for p in offered if p.name in names or registry.origins[p] in whole_files]
        problems = [problem for problem in problems if problem.origin in paths]
    else:
        chosen = [each for each in offered if registry.origin_of(each) != BUILT_IN]
        chosen = chosen if chosen or problems else offered
    grid.check_parameter_names(chosen, set)
    table = read_table(data) if data else None
    variants = grid.variants(chosen, set) if set else chosen
    return [examine(each, table) for each in variants], problems
