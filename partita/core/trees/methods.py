"""The coefficients, distances, criteria and scales that a tree's options ask for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from partita.core.data.table import Table
from partita.core.errors import InputError
from partita.core.experiment import grid
from partita.core.messages import option
from partita.core.plugins.registry import Registry
from partita.core.trees.agglomeration.criterion import Criterion
from partita.core.trees.options import TreeOptions
from partita.core.trees.similarity.coefficient import Coefficient
from partita.core.trees.similarity.default_coefficient import auto_coefficient
from partita.core.trees.similarity.distances import auto_distance
from partita.core.wording import listed

AUTO = "auto"
_OF_VARIABLES = "sl", "avb", "avl", "average", "complete"
_OF_OBSERVATIONS = "ward", "average", "complete"
_FREE_FAMILIES = "vl", "lance-williams"


def coefficients(options: TreeOptions, table: Table, registry: Registry) -> list[Coefficient]:
    if options.n is not None and not options.matrix:
        raise InputError(
            f"{option('n')} is the number of rows behind a ready matrix. Add "
            f"{option('matrix', True)}, or drop it."
        )
    found: list[Coefficient] = []
    for name in options.coefficient or [AUTO]:
        presets: dict[str, Any] = {}
        if options.matrix:
            name, presets = _ready_matrix(options, name)
        elif name == AUTO:
            name, presets, _ = auto_coefficient(table, by_stat=options.choose_by == "stat")
        elif name == "matrix":
            raise InputError(
                f"For a table that is a similarity matrix, use the option {option('matrix', True)}."
            )
        found += grid.variants([registry.find(Coefficient, name)], presets | options.set)
    return found


def distances(options: TreeOptions, table: Table) -> list[str]:
    if options.matrix or options.n is not None:
        raise InputError(
            f"A {option('matrix', True)} has no observations to cluster. Drop "
            f"{option('of', 'observations')}."
        )
    names = options.coefficient or [AUTO]
    return [auto_distance(table)[0] if name == AUTO else name for name in names]


def basis_of_default(options: TreeOptions, table: Table) -> str:
    """The kind of data that chose the coefficient or distance; empty where the user did."""
    if options.matrix or options.coefficient not in ([], [AUTO]):
        return ""
    return (auto_distance(table) if options.is_of_observations else auto_coefficient(table))[-1]


def criteria(options: TreeOptions, registry: Registry) -> list[tuple[Criterion, str]]:
    """Each criterion on each of the asked scales that it can work on, or else on its default."""
    named, asked = options.criterion, _scales(options)
    found: list[tuple[Criterion, str]] = []
    for name in named or _default_criteria(options, registry):
        variants = grid.variants([registry.find(Criterion, name)], options.set)
        # One scale for all, so that a sweep of a parameter changes nothing else.
        common = [s for s in variants[0].scales if all(s in each.scales for each in variants)]
        scales = [scale for scale in asked if scale in common] if asked else common[:1]
        if not scales and named:
            raise _wrong_scale(name, common, options)
        found += [(criterion, scale) for scale in scales for criterion in variants]
    if unused := [scale for scale in asked if all(scale != used for _, used in found)]:
        raise InputError(
            f"None of the criteria works on the {unused[0]} scale. Drop it from "
            f"{option('scale')}, or add a classical criterion such as average, which works on all."
        )
    return found


def _default_criteria(options: TreeOptions, registry: Registry) -> Sequence[str]:
    if options.is_of_observations:
        return _OF_OBSERVATIONS
    offered = registry.offered(Criterion)
    wanted = {name for name in options.set for f in _FREE_FAMILIES if name in offered[f].fields()}
    if wanted:
        return [next(name for name in _FREE_FAMILIES if wanted <= offered[name].fields().keys())]
    # On the raw scale, sl is single linkage; avb and avl drop out.
    return _OF_VARIABLES


def _scales(options: TreeOptions) -> list[str]:
    asked = options.scale
    if options.is_of_observations:
        if asked not in ([], ["raw"]):
            raise InputError(
                f"Observations have distances and no probabilities. Drop {option('scale')}."
            )
        return ["raw"]
    if options.matrix and not options.n and "local" in asked:
        raise InputError(
            "The local scale needs the number of rows behind the matrix. Give it with "
            f"{option('n')}, or use {option('scale', 'global')}."
        )
    return asked


def _wrong_scale(name: str, scales: Sequence[str], options: TreeOptions) -> InputError:
    if options.is_of_observations:
        return InputError(
            f"Criterion {name!r} needs probabilities, which only trees of variables have. For "
            f"observations, use a classical criterion such as {listed(_OF_OBSERVATIONS)}."
        )
    if "raw" in scales:
        return InputError(
            f"Criterion {name!r} works on the raw scale only. Drop {option('scale')}."
        )
    return InputError(
        f"Criterion {name!r} needs probabilities, and the raw scale has none. Use "
        f"{' or '.join(option('scale', each) for each in scales)}, or a classical "
        "criterion such as average."
    )


def _ready_matrix(options: TreeOptions, name: str) -> tuple[str, dict[str, Any]]:
    if name != AUTO:
        raise InputError(
            f"A {option('matrix', True)} holds the similarities already, so drop "
            f"{option('coefficient')}. To keep the signs of its correlations, add "
            f"{option('set', absolute=False)}."
        )
    return "matrix", {"n": options.n or 0, "absolute": True}
