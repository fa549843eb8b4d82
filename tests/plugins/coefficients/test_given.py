from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import squareform

from partita import InputError
from tests.plugins.coefficients.building import BUILT_IN, measure, table_of

NAMES = list("abcd")
RNG = np.random.default_rng(0)
ROWS = (RNG.normal(size=(50, 4)) + RNG.normal(size=(50, 1))) * [1, -2, 3, 4]
R = np.corrcoef(ROWS.T)
LOWER = np.where(np.tri(4), R, np.nan)


def labelled(matrix, rows=NAMES, columns=NAMES):
    return table_of(matrix, names=list(columns), row_labels=np.array(list(rows)))


@pytest.mark.parametrize(
    "table",
    [
        labelled(R),
        table_of(R, names=NAMES),
        labelled(np.cov(ROWS.T)),
        labelled(R - 0.3 * np.eye(4)),
        labelled(R[::-1], rows="dcba"),
        labelled(R, rows="1234"),
        labelled(LOWER),
        labelled(LOWER.T),
        labelled(np.tril(R)),
        labelled(np.where(np.tri(4, k=-1), R, np.nan)),
    ],
)
@pytest.mark.parametrize("absolute", [False, True])
def test_a_matrix_however_typed_is_its_rows(table, absolute):
    given = measure("matrix", table, n=50, absolute=absolute)
    computed = measure("pearson", table_of(ROWS), absolute=absolute)
    assert given.names == NAMES
    assert_allclose(given.square(), R)
    assert_allclose(given.distances(), computed.distances())
    for scale in ("local", "global"):
        assert_allclose(given.link_z(scale), computed.link_z(scale))
    assert list(given.directions(range(4))) == [1, -1 if absolute else 1, 1, 1]


def test_chosen_columns_choose_their_rows():
    table = replace(labelled(R[:, [0, 3]], columns="ad"), reading={"columns": "a,d"})
    assert_allclose(measure("matrix", table).s, [R[0, 3]])


def test_without_n_any_similarity_has_a_raw_and_a_global_scale():
    similarity = measure("matrix", table_of(squareform([7, 2, 3]) + np.diag([np.nan] * 3)))
    assert_allclose(similarity.distances(), [0, 5, 4])
    assert_allclose(similarity.link_z("global"), np.array([3, -2, -1]) / np.sqrt(7))
    with pytest.raises(InputError, match="--n"):
        similarity.link_z("local")


def changed(value, *cells):
    matrix = R.copy()
    for cell in cells:
        matrix[cell] = value
    return labelled(matrix)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (table_of(ROWS), "50 rows and 4 columns.*drop --matrix"),
        (labelled(LOWER[:, :3], columns="abc"), "4 rows and 3 columns"),
        (changed(0.9, (0, 2)), "not symmetric: 'a' and 'c'"),
        (changed(np.nan, (0, 2), (2, 0)), "no value for 'a' and 'c'"),
        (changed(45, (0, 2), (2, 0)), "'a' and 'c' have 45"),
        (labelled(1 - R.round(9)), "distances"),
        (table_of(R, weights=[1, 2, 3, 4]), "no weights"),
    ],
)
def test_faults_are_named(table, message):
    with pytest.raises(InputError, match=message):
        BUILT_IN["matrix"](n=50).check(table)
