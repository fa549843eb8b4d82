"""Probabilities as keys, log(−log γ): exact where γ rounds to 1, and where it rounds to 0.

A smaller key is a stronger link, and raising γ to the power g adds log g to its key.
"""

import math
from functools import cache

import numpy as np

from partita.core.numerics.arrays import Floats
from partita.core.numerics.kernels import kernel
from partita.core.numerics.parallel import parallel_map

_LOG_HALF = math.log(0.5)
_NEGLIGIBLE = -37.0
"""Below this logarithm, q and −log(1 − q) are the same double."""
_TINY = 1e-300
_REACH, _NODES_PER_UNIT = 30, 512
_SLICE = 1 << 20


def keys_of_z(z: Floats) -> Floats:
    """The keys of γ = Φ(z), in place."""
    flat, nodes = z.reshape(-1), _nodes()
    parallel_map(lambda at: _look_up(flat[at : at + _SLICE], nodes), range(0, len(flat), _SLICE))
    return z


def z_of_keys(keys: Floats) -> Floats:
    from scipy.special import ndtri_exp

    log_q = log_tail(keys)
    return np.asarray(np.where(log_q < _LOG_HALF, -ndtri_exp(log_q), ndtri_exp(-np.exp(keys))))


def log_tail(keys: Floats) -> Floats:
    """log q, where q = 1 − γ."""
    return np.where(keys < _NEGLIGIBLE, keys, log_complement(-np.exp(keys)))


def keys_of_tails(log_q: Floats, log_link: Floats | None = None) -> Floats:
    """The keys of log q. Give log γ as well where γ may be too small to show in q."""
    from_q = np.log(np.maximum(-log_complement(log_q), _TINY))
    from_q = np.where(log_q < _NEGLIGIBLE, log_q, from_q)
    if log_link is None:
        return from_q
    return np.where(log_q < _LOG_HALF, from_q, np.log(np.maximum(-log_link, _TINY)))


def log_complement(log_p: Floats) -> Floats:
    """log(1 − p), by whichever form keeps its digits (Mächler 2012)."""
    log_p = np.minimum(log_p, -_TINY)
    small = np.log1p(-np.exp(np.minimum(log_p, _LOG_HALF)))
    return np.where(log_p < _LOG_HALF, small, np.log(-np.expm1(log_p)))


@cache
def _nodes() -> Floats:
    """The keys on a grid that reaches two steps beyond ±_REACH."""
    steps = _REACH * _NODES_PER_UNIT + 2
    tails = [math.erfc(step / _NODES_PER_UNIT / math.sqrt(2)) / 2 for step in range(steps + 1)]
    q = np.array(tails)
    return np.asarray(np.log(-np.concatenate([np.log(q[:0:-1]), np.log1p(-q)])))


@kernel
def _look_up(z: Floats, nodes: Floats) -> None:
    """Interpolate keys by cubics, to 10⁻¹²; beyond the grid, use the tail's asymptotic series."""
    for i in range(len(z)):
        x = z[i]
        if abs(x) < _REACH:
            place = (x + _REACH) * _NODES_PER_UNIT
            whole = np.floor(place)
            t, at = place - whole, int(whole) + 1
            before, left = nodes[np.uint64(at)], nodes[np.uint64(at + 1)]
            right, after = nodes[np.uint64(at + 2)], nodes[np.uint64(at + 3)]
            bend = (2 - t) * (before - 2 * left + right) + (1 + t) * (left - 2 * right + after)
            z[i] = left + t * (right - left + (t - 1) * bend * (1 / 6))
        else:
            w = 1 / (x * x)
            series = 1 - w * (1 - 3 * w * (1 - 5 * w * (1 - 7 * w * (1 - 9 * w))))
            log_q = np.log(series / (abs(x) * math.sqrt(2 * math.pi))) - x * x / 2
            z[i] = log_q if x > 0 else np.log(-log_q)
