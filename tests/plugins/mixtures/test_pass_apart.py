"""A family's pass, taken apart, against its own densities and M-step in numpy."""

from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose

import partita
from partita.core.classes.model.layout import Layout, Solution
from partita.core.numerics.kernels import kernel
from partita.core.numerics.lanes import lane_array, store
from partita.plugins.mixtures.categorical import Categorical
from partita.plugins.mixtures.numeric import Gaussian, Mixed
from tests.latent_models import panel


@kernel
def _span(family, point, first, end, out, expected, divisors):
    if first == 0:
        family.prepare(point)
    store(divisors, 0, family.densities(first, end, out))
    family.gather(first, end, expected)


@kernel
def _maximise(family, point):
    family.maximise(point)


@pytest.mark.parametrize(
    ("family", "columns"),
    [(Categorical(), "c*"), (Mixed(), "c0,x0,n0"), (Gaussian(covariance="full"), "x0,x1,mark")],
)
def test_densities_and_gather_are_the_em_step(family, columns):
    rng, k, frame = np.random.default_rng(0), 3, panel()
    frame = frame.mask(rng.random(frame.shape) < 0.1)
    table = family.as_modelled(partita.read_table(frame, columns=columns))
    weights = rng.integers(0, 3, table.rows).astype(float)
    parameters = family.start(table, k, rng)
    layout, log_density = Layout([], parameters), family.log_density(table, parameters)
    posteriors = np.exp(log_density) / np.exp(log_density).sum(axis=1, keepdims=True)
    compiled = family.compiled(table, weights, k, np.empty((table.rows, 0)), True).kernel()
    point = lane_array(layout.size // k, k)
    point[:] = layout.pack(Solution({}, parameters)).reshape(-1, k, 1)
    out, expected, divisors = lane_array(table.rows, k), lane_array(table.rows, k), lane_array(3)
    expected[:] = (posteriors * weights[:, None])[..., None]
    for at, (first, end) in enumerate(pairwise([0, 1, 100, table.rows])):
        _span(compiled, point, first, end, out[first:], expected[first:], divisors[at])
    _maximise(compiled, point)

    sums = out[..., 0].sum(axis=1)
    assert_allclose(out[..., 0] / sums[:, None], posteriors, atol=1e-12)
    loglik = weights @ np.log(np.exp(log_density).sum(axis=1))
    assert divisors[:, 0].sum() + weights @ np.log(sums) == pytest.approx(loglik)
    updated = family.update(table, expected[..., 0], parameters)
    assert_allclose(point[..., 0].ravel(), layout.pack(Solution({}, updated)), atol=1e-8)
