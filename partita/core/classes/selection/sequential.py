"""Resampling that ends once its verdict is settled."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from partita.core.numerics.parallel import parallel_map

T = TypeVar("T")


def in_stages(
    draw: Callable[[int], T], stages: Iterable[int], is_settled: Callable[[list[T]], bool]
) -> list[T]:
    """`draw` of 0, 1, 2… up to the first of the `stages` at which the results are enough.

    The stages are fixed, so the results do not depend on the number of threads.
    """
    drawn: list[T] = []
    for stage in stages:
        if drawn and is_settled(drawn):
            break
        drawn += parallel_map(draw, range(len(drawn), stage), is_progress=True)
    return drawn
