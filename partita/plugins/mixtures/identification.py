"""Whether k classes can be told apart by items with so many categories."""

import math
from collections.abc import Sequence

import numpy as np

from partita.plugins.mixtures.items.nominal import Item
from partita.plugins.mixtures.items.ordinal import OrdinalItem


def items_identify(items: Sequence[Item], k: int) -> bool:
    """Ordinal items have fewer parameters, so they can identify what nominal ones cannot."""
    sizes, free = [item.cells for item in items], k - 1 + sum(item.n_free(k) for item in items)
    if categories_identify(sizes, k):
        return True
    if not any(isinstance(item, OrdinalItem) for item in items) or free >= math.prod(sizes):
        return False
    return _rank_with_ordinal(items, k) == free


def categories_identify(sizes: list[int], k: int) -> bool:
    """Whether the model is identified at almost all parameters.

    Counting is not enough: four binary items leave three classes one degree of freedom, and
    yet a ridge of parameters fits equally well (Goodman, 1974).
    """
    free = k - 1 + k * sum(size - 1 for size in sizes)
    if k == 1 or _meets_kruskal_condition(sizes, k):
        return True
    if sum(size > 1 for size in sizes) < 3 or free >= math.prod(sizes):
        return False
    return jacobian_rank(sizes, k) == free


def _meets_kruskal_condition(sizes: list[int], k: int) -> bool:
    """Enough, though not needed: three blocks of items whose tables are large beside k.

    Allman, Matias and Rhodes (2009), theorem 4.
    """
    blocks = [1, 1, 1]
    for size in sorted(sizes, reverse=True):
        blocks.sort()
        blocks[0] = min(k, blocks[0] * size)
    return sum(blocks) >= 2 * k + 2


def jacobian_rank(sizes: list[int], k: int) -> int:
    """The rank of the map from parameters to the probabilities of all patterns.

    The table of probabilities is Σ_c ⊗_j p_cj. It is probed by random products ⊗_j u_j instead
    of cell by cell, so the cost depends on the number of parameters alone.
    """
    rng = np.random.default_rng(0)
    probes = k * sum(sizes) + 20
    directions = [rng.standard_normal((probes, size)) for size in sizes]
    factors = np.array([u @ rng.standard_normal((u.shape[1], k)) for u in directions])
    others = factors.prod(axis=0) / factors
    blocks = [rest[:, :, None] * u[:, None] for rest, u in zip(others, directions, strict=True)]
    jacobian = np.concatenate(blocks, axis=2).reshape(probes, -1)
    jacobian /= np.linalg.norm(jacobian, axis=1, keepdims=True)
    # Without the constraint that the table sums to 1 there is one dimension more.
    return int(np.linalg.matrix_rank(jacobian, rtol=1e-10)) - 1


def _rank_with_ordinal(items: Sequence[Item], k: int) -> int:
    """As `jacobian_rank`, with each ordinal item's probabilities moving only as its link lets."""
    rng = np.random.default_rng(0)
    probes = k + sum(item.n_free(k) + k for item in items) + 20
    factors, slopes = [], []
    for item in items:
        if isinstance(item, OrdinalItem):
            shares, tangents = item.tangents(k, rng)
        else:
            shares = rng.standard_normal((k, item.cells))
            tangents = np.eye(k * item.cells).reshape(k, item.cells, -1)
        direction = rng.standard_normal((probes, item.cells))
        factors.append(direction @ shares.T)
        slopes.append(direction @ tangents)
    whole = np.prod(factors, axis=0)
    blocks = [np.einsum("pc,cpf->pf", whole / f, s) for f, s in zip(factors, slopes, strict=True)]
    jacobian = np.hstack([whole, *blocks])
    jacobian /= np.linalg.norm(jacobian, axis=1, keepdims=True)
    return int(np.linalg.matrix_rank(jacobian, rtol=1e-12)) - 1
