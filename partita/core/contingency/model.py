"""A hierarchical log-linear model, as the margins that it fits."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from math import prod
from typing import TypeAlias

Term: TypeAlias = tuple[int, ...]
"""Axes of the table, in rising order."""
Model: TypeAlias = tuple[Term, ...]
"""Terms of which none contains another, sorted."""


def reduced(terms: Iterable[Iterable[int]]) -> Model:
    """The model that those terms generate."""
    kept: list[frozenset[int]] = []
    for term in sorted(set(map(frozenset, terms)), key=len, reverse=True):
        if not any(term <= other for other in kept):
            kept.append(term)
    return tuple(sorted(tuple(sorted(term)) for term in kept))


def all_of_order(order: int, ways: int) -> Model:
    return tuple(combinations(range(ways), order))


def effects(model: Model) -> set[Term]:
    """Every term that the model implies, down to the main effects."""
    return {
        part for term in model for size in range(len(term)) for part in combinations(term, size + 1)
    }


def contains(larger: Model, smaller: Model) -> bool:
    return all(any(set(term) <= set(other) for other in larger) for term in smaller)


def parameter_count(model: Model, shape: Sequence[int]) -> int:
    """Free parameters, given the total."""
    if len(model) == 1:
        return prod(shape) - 1
    return sum(prod(shape[axis] - 1 for axis in effect) for effect in effects(model))


def separators(model: Model) -> list[Term] | None:
    """What each term shares with the rest as terms are peeled off, if the model is decomposable.

    Its fitted counts are then the product of the terms' margins over that of the separators'.
    """
    left, found = [set(term) for term in model], []
    while len(left) > 1:
        for term in left:
            others = [other for other in left if other is not term]
            shared = term & set().union(*others)
            if any(shared <= other for other in others):
                left = others
                found.append(tuple(sorted(shared)))
                break
        else:
            return None
    return found
