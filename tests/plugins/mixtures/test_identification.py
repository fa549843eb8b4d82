from functools import reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from partita.plugins.mixtures.identification import categories_identify


def rank_over_all_cells(sizes, k):
    """The rank of the Jacobian of the full table of probabilities, at random parameters."""
    rng = np.random.default_rng(1)
    columns = []
    for _ in range(k):
        items = [rng.dirichlet(np.ones(size)) for size in sizes]
        for j, size in enumerate(sizes):
            for unit in np.eye(size):
                columns.append(reduce(np.kron, [*items[:j], unit, *items[j + 1 :]]))
    return np.linalg.matrix_rank(np.array(columns), rtol=1e-12) - 1


@given(st.lists(st.integers(2, 4), min_size=1, max_size=5), st.integers(1, 6))
def test_identified_means_a_jacobian_of_full_rank(sizes, k):
    free = k - 1 + k * sum(size - 1 for size in sizes)
    assert categories_identify(sizes, k) == (rank_over_all_cells(sizes, k) == free)


@pytest.mark.parametrize(
    ("sizes", "k", "expected"),
    [([2] * 3, 2, True), ([2] * 4, 3, False), ([3] * 3, 4, False), ([2] * 800, 100, True)],
)
def test_known_cases(sizes, k, expected):
    assert categories_identify(sizes, k) == expected
