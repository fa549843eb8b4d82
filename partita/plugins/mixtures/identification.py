"""Whether k classes can be told apart by items with so many categories."""

import math

import numpy as np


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
