"""Undeclared codes for no answer stop the reading; honest scales and counts do not."""

import numpy as np
import pandas as pd
import pytest

from partita import InputError, read_table


@pytest.mark.parametrize(
    ("low", "high", "codes", "rows"),
    [
        (0, 1, [9], 60),
        (0, 3, [9], 60),
        (1, 7, [9], 100),
        (1, 5, [8], 60),
        (1, 4, [7, 8, 9], 1000),
        (1, 2, [-1], 100),
        (0, 10, [-1], 1000),
        (-2, 2, [-9], 100),
        (1, 5, [-42, -11, -10, -9], 1000),
        (18, 80, [-1], 200),
    ],
)
def test_every_code_is_named(low, high, codes, rows):
    rng = np.random.default_rng(0)
    answers = pd.DataFrame(rng.integers(low, high + 1, (rows, 6))).add_prefix("q")
    gaps = rng.random(answers.shape) < 0.02
    coded = answers.mask(gaps, rng.choice(codes, answers.shape))
    options = " ".join(f"--missing {code}" for code in codes)
    with pytest.raises(InputError, match=f"add {options} \\("):
        read_table(coded)
    np.testing.assert_array_equal(read_table(coded, missing=codes).numbers(), answers.mask(gaps))


@pytest.mark.parametrize("rows", [30, 300])
@pytest.mark.parametrize(
    ("mean", "spread", "low", "high"),
    [(2, 1.3, -3, 3), (3, 2, -5, 5), (0, 4, -50, 50), (10, 8, -50, 50), (3, 1.3, 1, 7)],
)
def test_thin_tails_are_answers(mean, spread, low, high, rows):
    for seed in range(5):
        drawn = np.random.default_rng(seed).normal(mean, spread, (rows, 10))
        values = np.clip(drawn.round(), low, high)
        np.testing.assert_array_equal(read_table(values).numbers(), values)


@pytest.mark.parametrize("scale", [(-2, -1, 1, 2), (-1, 1), (1, 3, 5, 7, 9), (1, 3, 9), (4, 6, 8)])
def test_scales_with_gaps_are_answers(scale):
    values = np.random.default_rng(0).choice(scale, (200, 5))
    assert read_table(values).columns[0].scores == scale


def test_99_is_a_count_in_a_small_table(saved):
    assert read_table(saved("sex,yes,no\nmen,12,99\nwomen,8,9\n")).numbers().sum() == 128
