"""The hooks through which every plugin, built-in or not, is offered."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from partita.core.plugins.base import Plugin

hookimpl = pluggy.HookimplMarker("partita")
hookspec = pluggy.HookspecMarker("partita")

HOOK_OF_KIND = {
    "coefficient": "partita_coefficients",
    "criterion": "partita_criteria",
    "model": "partita_mixtures",
    "structure": "partita_structures",
    "index": "partita_indices",
    "design": "partita_designs",
}


@hookspec
def partita_coefficients() -> list[type[Plugin]]:  # type: ignore[empty-body]
    """Return the subclasses of `partita.Coefficient` that this plugin offers."""


@hookspec
def partita_criteria() -> list[type[Plugin]]:  # type: ignore[empty-body]
    """Return the subclasses of `partita.Criterion` that this plugin offers."""


@hookspec
def partita_mixtures() -> list[type[Plugin]]:  # type: ignore[empty-body]
    """Return the subclasses of `partita.Mixture` that this plugin offers."""


@hookspec
def partita_structures() -> list[type[Plugin]]:  # type: ignore[empty-body]
    """Return the subclasses of `partita.Structure` that this plugin offers."""


@hookspec
def partita_indices() -> list[type[Plugin]]:  # type: ignore[empty-body]
    """Return the subclasses of `partita.Index` that this plugin offers."""


@hookspec
def partita_designs() -> list[type[Plugin]]:  # type: ignore[empty-body]
    """Return the subclasses of `partita.Design` that this plugin offers."""
