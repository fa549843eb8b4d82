"""Probabilities that sum to 1, in numpy and in lanes."""

import numpy as np

from partita.core.numerics.arrays import Floats
from partita.core.numerics.kernels import kernel
from partita.core.numerics.lanes import larger, load, spread, store

LEAST_PROBABILITY = 1e-11
"""No probability goes lower, so that one near 0 can recover and no product underflows."""


def log_softmax(logits: Floats) -> Floats:
    """(rows, k) logits as log probabilities."""
    shifted = np.array(logits, order="F")  # reductions run along the rows
    shifted -= shifted.max(axis=1, keepdims=True)
    shifted -= np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return shifted


def mix(log_density: Floats, log_priors: Floats | float = 0.0) -> tuple[Floats, Floats]:
    """Each row's log-likelihood and its (rows, k) posterior probabilities."""
    joint = np.add(log_density, log_priors, order="F")
    highest = joint.max(axis=1, keepdims=True)
    joint -= highest
    np.exp(joint, out=joint)
    total = joint.sum(axis=1, keepdims=True)
    joint /= total
    return (highest + np.log(total))[:, 0], joint


@kernel
def normalise(
    source: Floats, target: Floats, first: np.int64, stride: np.int64, count: int
) -> None:
    """Scale `count` vectors of `source` to sum to 1, none below the floor, into `target`."""
    tiny, floor = spread(1e-200), spread(LEAST_PROBABILITY)
    total = spread(0.0)
    for at in range(count):
        total += larger(load(source, first + at * stride), tiny)
    scale = spread(1.0) / total
    for at in range(count):
        share = larger(load(source, first + at * stride), tiny) * scale
        store(target, first + at * stride, larger(share, floor))
