"""The standard bivariate normal distribution, for arrays whose last axis matches rho's."""

import numpy as np
from numpy.polynomial.laguerre import laggauss
from numpy.polynomial.legendre import leggauss

from partita.core.numerics.arrays import Floats

# Twelve nodes give double precision up to this correlation (Genz, 2004).
_NODES, _WEIGHTS = leggauss(12)
_MODERATE = 0.75
_TAIL_NODES, _TAIL_WEIGHTS = laggauss(12)


def log_density(h: Floats, k: Floats, rho: Floats) -> Floats:
    rest = 1 - rho * rho
    return np.asarray((h * k * rho - (h * h + k * k) / 2) / rest - np.log(2 * np.pi * rest**0.5))


def density_slope(h: Floats, k: Floats, rho: Floats) -> Floats:
    """The derivative of the log density with respect to rho."""
    rest = 1 - rho * rho
    return np.asarray((rho * (rest - h * h - k * k) + h * k * (1 + rho * rho)) / rest**2)


def excess(h: Floats, k: Floats, rho: Floats) -> Floats:
    """P(X < h, Y < k) − Φ(h)Φ(k)."""
    result = _by_quadrature(h, k, rho)
    if (strong := np.abs(rho) > _MODERATE).any():
        result[..., strong] = _by_owen(h[..., strong], k[..., strong], rho[strong])
    return result


def remainder(h: Floats, k: Floats, rho: Floats) -> Floats:
    """The density's integral over correlations from rho ≥ 0 to 1, as a multiple of the density.

    For h far from k, where that integral is an orthant too small for `excess` to resolve.
    """
    distance, start = (h - k) ** 2 / 4, log_density(h, k, rho)
    total = np.zeros(distance.shape)
    for node, weight in zip(_TAIL_NODES, _TAIL_WEIGHTS, strict=True):
        gap = 1 / (1 / (1 - rho) + node / distance)
        total += weight * np.exp(log_density(h, k, 1 - gap) - start + node) * gap**2 / distance
    return total


def _by_quadrature(h: Floats, k: Floats, rho: Floats) -> Floats:
    """The density integrated over the correlation, from 0 to rho, as an angle."""
    angle, product, squares = np.arcsin(rho), h * k, (h * h + k * k) / 2
    total = np.zeros(product.shape)
    for sine, weight in zip(np.sin(np.outer((_NODES + 1) / 2, angle)), _WEIGHTS, strict=True):
        total += weight * np.exp(np.maximum((product * sine - squares) / (1 - sine * sine), -600))
    return np.asarray(total * angle / (4 * np.pi))


def _by_owen(h: Floats, k: Floats, rho: Floats) -> Floats:
    from scipy.special import ndtr, owens_t

    h, k = (np.where(bound == 0, 1e-100, bound) for bound in (h, k))
    root = np.sqrt(1 - rho * rho)
    wedges = owens_t(h, (k / h - rho) / root) + owens_t(k, (h / k - rho) / root)
    return np.asarray((ndtr(h) + ndtr(k) - (h * k < 0)) / 2 - wedges - ndtr(h) * ndtr(k))
