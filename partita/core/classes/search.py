"""The search for the highest maximum of the likelihood."""

import math
from dataclasses import dataclass

import numpy as np

from partita.core.arrays import Floats
from partita.core.classes.climb import LANES, climb
from partita.core.classes.mixture import Mixture, Packing, Parameters
from partita.core.table import Table

SAME_MAXIMUM = 0.01
"""Log-likelihoods this close count as one maximum."""
EMPTY_CLASS = 0.5
"""A class is empty when fewer respondents than this are expected in it."""

_ROUND = 4 * LANES
_ENOUGH_REPLICATES = 4
_MOST_STARTS = 128
_FRUITLESS_ROUNDS = 3
_MOST_ROUNDS_OF_MOVES = 20
_SCOUTING_TOL = 1e-6
"""For each respondent. All starts run this far; only the promising ones go on."""
_BLOCK_OF_STARTS = 1024


def default_tol(n: float) -> float:
    return max(1e-8, 1e-11 * n)


@dataclass(frozen=True)
class Maximum:
    point: Floats
    loglik: float
    converged: bool
    degenerate: bool

    @property
    def rank(self) -> tuple[bool, float]:
        """A degenerate fit never beats a proper one, whatever its likelihood."""
        return not self.degenerate, self.loglik


class Search:
    """The best maximum so far for one model, k and set of weights."""

    def __init__(
        self, model: Mixture, table: Table, weights: Floats, k: int, rng: np.random.Generator
    ) -> None:
        self._model, self._table, self._k, self._rng = model, table, k, rng
        self._n = float(weights.sum())
        self._stepper = model.stepper(table, weights, k)
        self._reached: list[float] = []
        self.packing = Packing.of(model, table, k)
        self.best = Maximum(np.full((self.packing.rows, k), np.nan), -math.inf, False, True)

    @property
    def starts(self) -> int:
        return len(self._reached)

    @property
    def replicated(self) -> int:
        """How many random starts reached the best maximum."""
        return sum(abs(loglik - self.best.loglik) < SAME_MAXIMUM for loglik in self._reached)

    def solution(self) -> tuple[Floats, Parameters]:
        """The best shares and parameters, with classes in order of falling share."""
        if self.best.loglik == -math.inf:
            raise ArithmeticError(f"Model {self._model.name!r} gave no finite likelihood")
        point = self.best.point
        return self.packing.unpack(point[:, np.argsort(-point[0], kind="stable")])

    def run_exactly(self, starts: int, tol: float) -> None:
        """That many random starts, each to convergence."""
        for done in range(0, starts, _BLOCK_OF_STARTS):
            block = self.random_starts(min(_BLOCK_OF_STARTS, starts - done))
            self._reached += self._finish(block, tol, -math.inf).tolist()

    def run_until_sure(self, tol: float) -> None:
        """Add starts until the best is replicated, then move classes until nothing improves."""
        if self._k == 1:
            return self.run_exactly(1, tol)
        while self.replicated < _ENOUGH_REPLICATES and self.starts < _MOST_STARTS:
            self._reached += self.race(self.random_starts(_ROUND), tol).tolist()
        fruitless = 0
        for _ in range(_MOST_ROUNDS_OF_MOVES if self.best.loglik > -math.inf else 0):
            before = self.best.loglik
            self.race(self._moves(_ROUND), tol)
            fruitless = fruitless + 1 if abs(self.best.loglik - before) < SAME_MAXIMUM else 0
            is_obvious = 2 * self.replicated >= self.starts
            if fruitless >= (1 if is_obvious else _FRUITLESS_ROUNDS):
                break
        return None

    def random_starts(self, count: int) -> Floats:
        shares = np.full(self._k, 1 / self._k)
        drawn = (self._model.start(self._table, self._k, self._rng) for _ in range(count))
        return np.array([self.packing.pack(shares, parameters) for parameters in drawn])

    def race(self, starts: Floats, tol: float) -> Floats:
        """Climb from `starts`, dropping those that fall behind. Returns their log-likelihoods."""
        scouted = climb(self._stepper, starts, max(tol, _SCOUTING_TOL * self._n), self._rival())
        leader = self._leader(scouted.points, scouted.loglik)
        proper = not self._is_degenerate(scouted.points[leader])
        rival = max(self._rival(), scouted.loglik[leader] if proper else -math.inf)
        return self._finish(scouted.points, tol, rival)

    def _finish(self, starts: Floats, tol: float, rival: float) -> Floats:
        ended = climb(self._stepper, starts, tol, rival)
        at = self._leader(ended.points, ended.loglik)
        point = ended.points[at]
        found = Maximum(
            point, float(ended.loglik[at]), bool(ended.converged[at]), self._is_degenerate(point)
        )
        if found.loglik > -math.inf and found.rank > self.best.rank:
            self.best = found
        return ended.loglik

    def _rival(self) -> float:
        return -math.inf if self.best.degenerate else self.best.loglik

    def _leader(self, points: Floats, loglik: Floats) -> int:
        """The highest proper point, or else the highest."""
        order = np.argsort(-loglik, kind="stable")
        proper = (at for at in order if loglik[at] > -math.inf)
        return int(next((at for at in proper if not self._is_degenerate(points[at])), order[0]))

    def _is_degenerate(self, point: Floats) -> bool:
        if not np.isfinite(point).all():
            return True
        shares, parameters = self.packing.unpack(point)
        is_empty = shares.min() * self._n < EMPTY_CLASS
        return bool(is_empty) or self._model.has_collapsed(self._table, parameters)

    def _moves(self, count: int) -> Floats:
        """The best point with one class seeded afresh, or made to share another class's place."""
        moves, best, k = self.random_starts(count), self.best.point, self._k
        for number, fresh in enumerate(moves):
            # A little of the fresh start in every class lets probabilities of 0 recover.
            moved = best + self._rng.choice([0.02, 0.1, 0.4]) * (fresh - best)
            gone = self._rng.integers(k)
            if number % 2:
                moved[:, gone] = fresh[:, gone]
            else:
                split = (gone + self._rng.integers(1, k)) % k
                pair = [gone, split]
                moved[:, pair] = 0.7 * best[:, [split]] + 0.3 * fresh[:, pair]
                moved[0, pair] /= 2
            moved[0] /= moved[0].sum()
            moves[number] = moved
        return moves
