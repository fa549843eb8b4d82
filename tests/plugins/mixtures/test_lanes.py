import numba
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

from partita.core.classes.estimation.em import LANES
from partita.core.numerics.lanes import exp2, exponent, load, log2, mantissa, store


@numba.njit
def apply_all(positive, power):
    results = np.empty((4, LANES))
    store(results, 0, log2(load(positive, 0)))
    store(results, 1, mantissa(load(positive, 0)))
    store(results, 2, exponent(load(positive, 0)))
    store(results, 3, exp2(load(power, 0)))
    return results


@given(
    arrays(float, LANES, elements=st.floats(1e-300, 1e300)),
    arrays(float, LANES, elements=st.floats(-2000, 1000)),
)
def test_the_vector_functions_agree_with_numpy(positive, power):
    logs, mantissas, exponents, powers = apply_all(positive, power)
    halves, twos = np.frexp(positive)
    assert_allclose(logs, np.log2(positive), rtol=1e-15, atol=1e-15)
    assert_array_equal([mantissas, exponents], [2 * halves, twos - 1])
    assert_allclose(powers, np.exp2(np.maximum(power, -900)), rtol=1e-14)
