"""One set of parameters on each person's steps: posteriors, the likeliest path, a random one.

`first` and `moves` are the laws' probabilities, and `case` says which of them a step takes.
"""

import math
from typing import NamedTuple

import numpy as np

from partita.core.numerics.arrays import Floats, Ints
from partita.core.numerics.kernels import kernel

_LEAST_LOG_DENSITY = -230.0
"""Against the row's likeliest class. It keeps products clear of subnormal numbers."""


class Chain(NamedTuple):
    bounds: Ints
    row: Ints
    case: Ints
    first: Floats
    moves: Floats


@kernel
def forward_backward(
    chain: Chain,
    log_density: Floats,
    cell: Ints,
    weights: Floats,
    of_first: Floats,
    of_moves: Floats,
) -> tuple[Floats, Floats]:
    """Each person's log-likelihood and each row's posteriors. Baum and others (1970).

    Adds each step's expected pairs of classes, times its person's weight, to its `cell` of
    `of_first` or `of_moves`.
    """
    bounds, row, case, first, moves = chain
    k, longest = log_density.shape[1], np.diff(bounds).max()
    loglik, posteriors = np.zeros(len(bounds) - 1), np.empty(log_density.shape)
    forward, density = np.empty((longest, k)), np.empty((longest, k))
    backward, ahead = np.empty(k), np.empty(k)
    for person in range(len(loglik)):
        begin, length = bounds[person], bounds[person + 1] - bounds[person]
        for t in range(length):
            at, law, highest, total = row[begin + t], case[begin + t], -np.inf, 0.0
            for c in range(k):
                density[t, c] = log_density[at, c] if at >= 0 else 0.0
                highest = max(highest, density[t, c])
            for c in range(k):
                prior = 0.0 if t else first[law, 0, c]
                for r in range(k if t else 0):
                    prior += forward[t - 1, r] * moves[law, r, c]
                density[t, c] = math.exp(max(density[t, c] - highest, _LEAST_LOG_DENSITY))
                forward[t, c] = prior * density[t, c]
                total += forward[t, c]
            for c in range(k):
                forward[t, c] /= total
                density[t, c] /= total
            loglik[person] += highest + math.log(total)
        backward[:] = 1.0
        for t in range(length - 1, -1, -1):
            at, law, into = row[begin + t], case[begin + t], cell[begin + t]
            for c in range(k):
                ahead[c] = density[t, c] * backward[c]
                if at >= 0:
                    posteriors[at, c] = forward[t, c] * backward[c]
                if t == 0:
                    of_first[into, 0, c] += weights[person] * forward[t, c] * backward[c]
            for r in range(k if t else 0):
                backward[r], origin = 0.0, weights[person] * forward[t - 1, r]
                for c in range(k):
                    backward[r] += moves[law, r, c] * ahead[c]
                    of_moves[into, r, c] += origin * moves[law, r, c] * ahead[c]
    return loglik, posteriors


def steps_by_wave(chain: Chain) -> list[Ints]:
    lengths = np.diff(chain.bounds)
    return [chain.bounds[:-1][lengths > wave] + wave for wave in range(lengths.max())]


def marginals(chain: Chain) -> Floats:
    """(steps, k): the probability of each class before any answer is seen."""
    found, waves = np.empty((len(chain.case), chain.first.shape[2])), steps_by_wave(chain)
    found[waves[0]] = chain.first[chain.case[waves[0]], 0]
    for at in waves[1:]:
        found[at] = np.einsum("ir,irc->ic", found[at - 1], chain.moves[chain.case[at]])
    return found


def random_path(chain: Chain, rng: np.random.Generator) -> Ints:
    path = np.zeros(len(chain.case), np.intp)
    for wave, at in enumerate(steps_by_wave(chain)):
        law = chain.moves[chain.case[at], path[at - 1]] if wave else chain.first[chain.case[at], 0]
        path[at] = (rng.random((len(at), 1)) > law.cumsum(axis=1)[:, :-1]).sum(axis=1)
    return path


def likeliest_path(chain: Chain, log_density: Floats) -> Ints:
    """Each step's class on its person's most probable path. Viterbi (1967)."""
    best = np.where(chain.row[:, None] >= 0, log_density[chain.row], 0.0)
    origin, waves = np.zeros(best.shape, np.int8), steps_by_wave(chain)
    best[waves[0]] += np.log(chain.first[chain.case[waves[0]], 0])
    for at in waves[1:]:
        through = best[at - 1, :, None] + np.log(chain.moves[chain.case[at]])
        best[at] += through.max(axis=1)
        origin[at] = through.argmax(axis=1)
    path: Ints = best.argmax(axis=1)
    for at in waves[:0:-1]:
        path[at - 1] = origin[at, path[at]]
    return path
