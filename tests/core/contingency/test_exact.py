from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import fisher_exact, random_table

from partita.core.contingency.exact import DRAWS, fisher_p, sampled_fisher_p


@given(arrays(np.int64, (2, 2), elements=st.integers(0, 3000)))
def test_two_by_two_is_scipys(counts):
    assert fisher_p(counts) == pytest.approx(fisher_exact(counts).pvalue, rel=1e-8, abs=1e-300)


@given(arrays(np.int64, st.sampled_from([(2, 4), (3, 3), (4, 2)]), elements=st.integers(0, 2)))
def test_larger_tables_match_a_list_of_all_tables(counts):
    rows, columns = counts.sum(axis=1), counts.sum(axis=0)
    assume(rows.all() and columns.all())
    lines = [
        [line for line in product(range(total + 1), repeat=len(columns)) if sum(line) == total]
        for total in rows
    ]
    tables = np.array(list(product(*lines)))
    null = random_table(rows, columns)
    masses = null.pmf(tables[(tables.sum(axis=1) == columns).all(axis=1)])
    assert fisher_p(counts) == pytest.approx(masses[masses <= null.pmf(counts) * (1 + 1e-9)].sum())


def test_sampling_agrees_with_the_exact_test():
    counts = np.array([[1, 3, 10, 6], [2, 3, 4, 7], [5, 6, 3, 2]])
    exact, sampled = fisher_p(counts), sampled_fisher_p(counts, np.random.default_rng(0))
    assert abs(sampled - exact) < 4 * np.sqrt(exact / DRAWS)


def test_a_four_by_four_table_of_a_hundred_is_exact():
    # Job satisfaction by income, from Agresti's Categorical Data Analysis.
    counts = np.array([[1, 3, 10, 6], [2, 3, 10, 7], [1, 6, 14, 12], [0, 1, 9, 11]])
    assert fisher_p(counts) == pytest.approx(0.7827, abs=5e-5)


def test_too_many_tables_are_given_up():
    assert fisher_p(np.full((6, 6), 400)) is None
