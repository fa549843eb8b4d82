"""Latent classes for ordered answers."""

from dataclasses import dataclass

from partita.core.data.table import Table
from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.plugins.base import parameter
from partita.core.wording import listed
from partita.plugins.mixtures.numeric import Mixed

MOST_CATEGORIES = 101
"""As on a scale from 0 to 100. A step takes time in proportion to the cube of their number."""


@dataclass(frozen=True)
class Ordinal(Mixed):
    """Latent classes for ordered answers: each class lies higher or lower on each item.

        adjacent:    ln P(x = c)/P(x = c − 1) = θₖⱼ − τⱼc
        cumulative:  ln P(x ≥ c)/P(x < c)     = θₖⱼ − τⱼc

    θₖⱼ is the location of class k on item j, and τⱼc the item's threshold for its category c,
    which all classes share. A further class thus costs one parameter for each item, however many
    categories it has. A class that prefers both ends of a scale needs the model `categorical`.
    Measurements and counts follow their types, as in the model `mixed`. Items with no order are
    refused, or with `unordered` nominal they get a probability for each answer.
    Agresti (2013); Heinen (1996).
    """

    name = "ordinal"
    link: str = parameter("adjacent", choices=["adjacent", "cumulative"])
    unordered: str = parameter("refuse", choices=["refuse", "nominal"])

    @property
    def ordinal_link(self) -> str:
        return self.link

    def check(self, table: Table) -> None:
        several = [column for column in table.columns if len(column.categories) > 2]
        unordered = [column.name for column in several if column.kind == "nominal"]
        if unordered and self.unordered == "refuse":
            raise InputError(
                f"Model 'ordinal' needs ordered answers, but those of "
                f"{listed(map(repr, unordered))} have no known order. List them from low to high, "
                f"as in {option('type', {unordered[0]: 'low<middle<high'})}, or keep them "
                f"unordered with {option('set', unordered='nominal')}."
            )
        for column in several:
            if column.kind == "ordinal" and len(column.categories) > MOST_CATEGORIES:
                raise InputError(
                    f"Model 'ordinal' takes at most {MOST_CATEGORIES} categories, but "
                    f"{column.name!r} has {len(column.categories):,}. Make it a measurement with "
                    f"{option('type', {column.name: 'continuous'})}."
                )
        super().check(table)
