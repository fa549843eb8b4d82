"""Coefficients as outside authors write them."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import jaccard, squareform

import partita
from partita.core.trees.similarity.coefficient import similarity_of
from partita.core.trees.similarity.reweighting import resampled
from tests.plugins.coefficients.building import measure, table_of
from tests.plugins.coefficients.definitions import pearson


@dataclass(frozen=True)
class Overlap(partita.Coefficient):
    name = "overlap"
    power: float = 1.0

    def pair(self, x, y):
        return float(np.minimum(x / x.sum(), y / y.sum()).sum() ** self.power)


@dataclass(frozen=True)
class BinaryOverlap(partita.Coefficient):
    name = "overlap"
    theta: float = 1.0

    def pair(self, x, y) -> float:
        both, differ = (x * y).sum(), (x != y).sum()
        return float(both / (both + self.theta * differ)) if differ else 1.0


class ByPair(partita.Coefficient):
    name = "by-pair"

    def pair(self, x, y):
        return pearson(x, y)


class ByMatrix(partita.Coefficient):
    name = "by-matrix"

    def matrix(self, table):
        return np.corrcoef(table.numbers().T)


class OverlapByMatrix(partita.Coefficient):
    name = "overlap-by-matrix"

    def matrix(self, table):
        shares = table.numbers() / table.numbers().sum(axis=0)
        return np.minimum(shares[:, :, None], shares[:, None, :]).sum(axis=0)


class WithMoments(ByPair):
    def null_moments(self, x, y):
        return 0, 1 / (len(x) - 1)


class WithMatrices(ByMatrix):
    def null_matrices(self, table):
        return 0, 1 / (table.n - 1)


def data(gaps=False, n=30):
    rng = np.random.default_rng(1)
    values = rng.gamma(2, size=(n, 3)) + rng.gamma(2, size=(n, 1))
    if gaps:
        values[:5, 0] = values[3:9, 2] = np.nan
    return values


def test_the_documented_examples_give_their_formulas():
    values = data()
    expected = [Overlap(2).pair(x, y) for x, y in combinations(values.T, 2)]
    assert_allclose(similarity_of(table_of(values), Overlap(2)).s, expected)
    flags = values > 4
    expected = [jaccard(x, y) for x, y in combinations(flags.T, 2)]
    similarity = similarity_of(table_of(flags, "ordinal"), BinaryOverlap())
    assert_allclose(similarity.distances(), expected)
    assert np.isfinite(similarity.link_z("global")).all()


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize(
    ("coefficient", "errors"), [(ByPair, 3), (ByMatrix, 3), (WithMoments, 0), (WithMatrices, 0)]
)
def test_missing_cells_weights_and_link_are_supplied(coefficient, errors, gaps):
    table = table_of(data(gaps), weights=np.arange(30) % 3 + 1)
    ours, exact = similarity_of(table, coefficient()), measure("pearson", table)
    assert_allclose(ours.s, exact.s)
    standard_error = np.sqrt((1 + exact.z**2 / 2) / coefficient.permutations)
    assert (abs(ours.z - exact.z) < errors * standard_error + 1e-9).all()
    assert_allclose(ours.ranked() / ours.z, exact.ranked() / exact.z)


def test_few_rows_are_enumerated():
    table = table_of(data(n=6))
    assert_allclose(similarity_of(table, ByPair()).z, measure("pearson", table).z)


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("coefficient", [Overlap, OverlapByMatrix])
def test_link_depends_on_the_seed_but_on_no_order(coefficient, gaps):
    table, order = table_of(data(gaps)), [2, 0, 1]
    moved = replace(table, columns=tuple(table.columns[at] for at in order)).take(np.r_[29:-1:-1])
    z = similarity_of(table, coefficient()).z
    assert_allclose(
        squareform(z)[np.ix_(order, order)], squareform(similarity_of(moved, coefficient()).z)
    )
    assert (similarity_of(table, coefficient(), seed=1).z != z).all()


def test_resamples_work():
    table, weights = table_of(data(True)), np.random.default_rng(0).poisson(1, (2, 30))
    expected = [
        measure("pearson", replace(table, weights=w * 1.0)).link_z("global") for w in weights
    ]
    assert_allclose(resampled(table, WithMoments(), weights, "global"), expected)


@pytest.mark.parametrize(
    ("members", "weights", "message"),
    [
        ({"pair": lambda self, x, y: np.nan}, None, "nan as its value for columns 'v0' and 'v1'"),
        ({"matrix": lambda self, table: np.eye(30)}, None, r"shape \(30, 30\) for 3 columns"),
        ({}, None, "no formula"),
        ({"pair": ByPair.pair}, np.linspace(0.5, 1.5, 30), "whole numbers"),
        ({"pair": ByPair.pair}, np.full(30, 1e9), "limit"),
    ],
)
def test_faults_are_named(members, weights, message):
    coefficient = type("Faulty", (partita.Coefficient,), {"name": "faulty", **members})()
    with pytest.raises(partita.InputError, match=message):
        similarity_of(table_of(data(), weights=weights), coefficient).distances()


def test_shuffling_is_expected_to_be_slow():
    table = table_of(data())
    assert ByPair().rough_seconds(table) > 100 * WithMoments().rough_seconds(table)
