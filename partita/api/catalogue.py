"""The plugins on offer, described for people."""

import math
from collections.abc import Iterable
from dataclasses import MISSING, Field, dataclass
from typing import Any

from partita.core.errors import unknown_name
from partita.core.plugins.base import Plugin, Scalar
from partita.core.plugins.hooks import HOOK_OF_KIND
from partita.core.plugins.registry import Registry

_OTHER_WORDS = {
    "coefficients": "coefficient",
    "criteria": "criterion",
    "mixture": "model",
    "mixtures": "model",
    "models": "model",
    "structures": "structure",
    "indices": "index",
    "designs": "design",
}


@dataclass(frozen=True)
class Entry:
    kind: str
    name: str
    parameters: dict[str, Scalar]
    """With their defaults."""
    origin: str
    summary: str


def kind_named(word: str) -> str:
    if (kind := _OTHER_WORDS.get(word, word)) not in HOOK_OF_KIND:
        raise unknown_name(
            "kind of plugin",
            word,
            ["coefficient", "criterion", "mixture", "structure", "index", "design"],
        )
    return kind


def entries(registry: Registry, kinds: Iterable[str] = ()) -> list[Entry]:
    wanted = {kind_named(word) for word in kinds} or HOOK_OF_KIND
    return [
        Entry(p.kind, p.name, defaults(p), registry.origin_of(p), summary(p.description()))
        for p in registry.every()
        if p.kind in wanted
    ]


def summary(docstring: str) -> str:
    """The first paragraph, on one line."""
    return " ".join(docstring.partition("\n\n")[0].split())


def defaults(plugin: type[Plugin]) -> dict[str, Scalar]:
    fields = plugin.fields().items()
    return {name: None if field.default is MISSING else field.default for name, field in fields}


def valid_values(field: Field[Any]) -> str:
    """What a parameter takes, in words; empty if that is not declared."""
    low, high = field.metadata.get("low", -math.inf), field.metadata.get("high", math.inf)
    if isinstance(field.default, bool):
        return "true or false"
    if choices := field.metadata.get("choices"):
        return " or ".join(choices)
    ends = {"from": low, "up to": high}
    return " ".join(f"{words} {end:g}" for words, end in ends.items() if math.isfinite(end))
