"""Bad input, and which of two answers means present."""

from dataclasses import replace

import numpy as np
import pytest

from partita import InputError
from tests.plugins.coefficients.building import BUILT_IN, OF_ROWS, measure, suiting, table_of

RAMP = np.arange(300.0)


@pytest.mark.parametrize(
    ("name", "second", "kind", "message"),
    [
        ("affinity", RAMP - 2, "continuous", r"'v1' has negative values \(2 of 300\).*pearson"),
        ("affinity", RAMP % 3, "nominal", "'v1' holds 3 categories.*mixed"),
        ("pearson", RAMP % 3, "nominal", "'v1' holds 3 categories.*mixed"),
        ("ordinal", RAMP % 3, "nominal", "no order"),
        ("jaccard", RAMP % 3, "ordinal", "'v1' has 3 different values"),
        ("jaccard", RAMP % 2 + 1, "ordinal", "'v1' holds '1' and '2'.*which means present"),
        ("polychoric", RAMP, "continuous", "up to 30.*'v1' has 300.*spearman"),
        ("nominal", RAMP, "continuous", "up to 200.*'v1' has 300"),
        ("mixed", RAMP, "nominal", "up to 200.*--id"),
    ],
)
def test_a_column_that_does_not_suit_is_named(name, second, kind, message):
    table = table_of(np.c_[RAMP % 2, second], ["ordinal", kind])
    with pytest.raises(InputError, match=message):
        BUILT_IN[name]().check(table)


@pytest.mark.parametrize("name", OF_ROWS)
def test_a_pair_needs_three_shared_rows(name):
    values = np.arange(40.0).reshape(10, 4) % 3
    values[:4, 1] = values[7:, 3] = np.nan
    BUILT_IN[name]().check(suiting(name, values))
    values[4, 1] = np.nan
    with pytest.raises(InputError, match=r"'v1' and 'v3'.*only 2 rows.*--exclude v1"):
        BUILT_IN[name]().check(suiting(name, values))
    BUILT_IN[name]().check(suiting(name, values, weights=np.full(10, 2)))


def test_two_rows_are_too_few():
    with pytest.raises(InputError, match=r"2 rows.*transpose"):
        BUILT_IN["pearson"]().check(table_of([[1, 2, 3], [3, 1, 0]]))


@pytest.mark.parametrize(
    ("words", "yes"), [(("Yes", "No"), 0), (("no", "yes"), 1), (("Smokes", "None"), 0)]
)
def test_words_tell_which_answer_is_present(words, yes):
    present = np.array([[1, 1], [1, 0], [0, 0], [0, 0], [0, 0]])
    table = table_of(np.where(present, yes, 1 - yes) + 1, "nominal")
    table = replace(table, columns=tuple(replace(c, categories=words) for c in table.columns))
    BUILT_IN["jaccard"]().check(table)
    assert measure("jaccard", table).s == 0.5


def test_phi_takes_any_two_codes():
    table = table_of([[1, 5], [1, 5], [2, 5], [2, 9]], ["ordinal", "continuous"])
    BUILT_IN["phi"]().check(table)
    assert measure("phi", table).s == pytest.approx(3**-0.5)
