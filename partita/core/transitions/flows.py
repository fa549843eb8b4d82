"""What a chain's parameters imply: the classes' shares at each wave, and the moves between."""

from typing import NamedTuple

import numpy as np

from partita.core.classes.model.fit import ClassFit
from partita.core.classes.model.layout import Parameters
from partita.core.numerics.arrays import Floats
from partita.core.transitions.chain import paths
from partita.core.transitions.chain.markov import Markov


class Flows(NamedTuple):
    shares: Floats
    """(waves, k)."""
    moves: Floats
    """(waves − 1, k, k): from the class of the row to that of the column."""
    matrices: Floats
    """The `moves` where they vary by wave, and else one matrix for all."""


def markov_of(fit: ClassFit) -> Markov:
    assert isinstance(fit.estimate.structure, Markov)
    return fit.estimate.structure


def flows_of(fit: ClassFit, values: Parameters, weights: Floats) -> Flows:
    """With covariates, a probability is the mean for the people, of those `weights`, who are
    still in the panel, each counted by their chance of being in the class of origin."""
    markov, table = markov_of(fit), fit.patterns.table
    chain, waves = markov.chain(table, values), markov.steps(table).waves
    first = np.average(chain.first[chain.case[chain.bounds[:-1]], 0], axis=0, weights=weights)
    if markov.transition_covariates:
        before, person = paths.marginals(chain), markov.steps(table).person
        counts = np.array(
            [
                np.einsum(
                    "ir,irc->rc",
                    before[at - 1] * (weights[person[at], None] + 1e-200),
                    chain.moves[chain.case[at]],
                )
                for at in paths.steps_by_wave(chain)[1:]
            ]
        )
        moves = _by_row(counts)
        matrices = moves if markov.by_wave else _by_row(counts.sum(axis=0, keepdims=True))
    else:
        moves, matrices = np.broadcast_to(chain.moves, (waves - 1, fit.k, fit.k)), chain.moves
    shares = [first]
    for each in moves:
        shares.append(shares[-1] @ each)
    return Flows(np.array(shares), moves, matrices)


def _by_row(counts: Floats) -> Floats:
    return np.asarray(counts / counts.sum(axis=-1, keepdims=True))
