"""The search for the highest maximum of the likelihood."""

import math
from dataclasses import dataclass

import numpy as np

from partita.core.classes.estimation.budget import Effort
from partita.core.classes.estimation.em import LANES, Summits, climb
from partita.core.classes.model.mixture import Mixture, Packing, Parameters
from partita.core.data.table import Table
from partita.core.numerics.arrays import Floats

SAME_MAXIMUM = 0.01
"""Log-likelihoods this close count as one maximum."""
EMPTY_CLASS = 0.5
"""A class is empty when fewer respondents than this are expected in it."""

_ENOUGH_REPLICATES = 4
_FEWEST_STARTS = 32
_MOST_STARTS = 128
_MOST_ATTEMPTS = 5
_FRUITLESS_ROUNDS = 4
_MOST_ROUNDS_OF_MOVES = 20
_BLOCK_OF_STARTS = 1024
_ROUGH = 1e-4
_TRACE = 0.001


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
        self._weights, self._n = weights, float(weights.sum())
        self._stepper = model.stepper(table, weights, k)
        self._reached: list[float] = []
        self.packing = Packing.of(model, table, k)
        self._effort = Effort.of(table, self.packing.rows, k)
        self.best = Maximum(np.full((self.packing.rows, k), np.nan), -math.inf, False, True)

    @property
    def starts(self) -> int:
        return len(self._reached)

    @property
    def replicated(self) -> int:
        """How many random starts reached the best maximum."""
        return sum(abs(loglik - self.best.loglik) < SAME_MAXIMUM for loglik in self._reached)

    @property
    def collapsed(self) -> int:
        """How many random starts led to degenerate fits that are as high as the best, or higher."""
        margin = -SAME_MAXIMUM if self.best.degenerate else SAME_MAXIMUM
        return sum(loglik > self.best.loglik + margin for loglik in self._reached)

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
        """Random starts, then moves from the best. Where that is cheap and the maximum is rare,
        all of it again from nothing, until two attempts agree."""
        if self._k == 1:
            return self.run_exactly(1, tol)
        nothing = self.best
        self._attempt(tol)
        for _ in range(_MOST_ATTEMPTS - 1):
            if self._is_obvious or not self._effort.is_cheap:
                break
            earlier, self.best = self.best, nothing
            self._attempt(tol)
            agree = abs(earlier.loglik - self.best.loglik) < SAME_MAXIMUM
            self.best = max(earlier, self.best, key=lambda maximum: maximum.rank)
            if agree:
                break
        return None

    @property
    def _is_obvious(self) -> bool:
        return 2 * self.replicated >= self.starts

    def _attempt(self, tol: float) -> None:
        """Add starts until the best is replicated, then move classes until nothing improves."""
        effort, earlier = self._effort, self.starts
        while (tried := self.starts - earlier) < _FEWEST_STARTS or (
            self.replicated < _ENOUGH_REPLICATES and tried < _MOST_STARTS
        ):
            self._reached += self.race(self.random_starts(effort.round), tol).tolist()
            if not self.best.degenerate and self._is_spent():
                break
        fruitless = 0
        for _ in range(_MOST_ROUNDS_OF_MOVES if self.best.loglik > -math.inf else 0):
            before = self.best.loglik
            self.race(self._moves(effort.round), tol)
            gain = abs(self.best.loglik - before)
            fruitless = fruitless + 1 if gain < SAME_MAXIMUM else 0
            if fruitless >= (1 if self._is_obvious else _FRUITLESS_ROUNDS):
                break
            # Only a gain near what BIC charges for a class can change the choice of k.
            if gain < 0.05 * self.packing.rows * math.log(self._n) and self._is_spent():
                break

    def _is_spent(self) -> bool:
        effort = self._effort
        return effort.is_spent or (effort.is_spent_if_surplus and self._has_surplus())

    def _has_surplus(self) -> bool:
        """Whether doing without a small class loses under half of what BIC charges for one."""
        model, table, k, point = self._model, self._table, self._k, self.best.point
        charge = (model.n_parameters(table, k) - model.n_parameters(table, k - 1) + 1) / 2
        enough = self.best.loglik - charge * math.log(self._n) / 2
        starts = np.array([np.delete(point, c, axis=1) for c in np.argsort(point[0])[:LANES]])
        starts[:, 0] /= starts[:, 0].sum(axis=1, keepdims=True)
        smaller = model.stepper(table, self._weights, k - 1)
        return bool(climb(smaller, starts, _ROUGH * self._n, enough).loglik.max() > enough)

    def random_starts(self, count: int) -> Floats:
        shares = np.full(self._k, 1 / self._k)
        drawn = (self._model.start(self._table, self._k, self._rng) for _ in range(count))
        return np.array([self.packing.pack(shares, parameters) for parameters in drawn])

    def near(self, shares: Floats, parameters: Parameters, start: Floats) -> Floats:
        """A known solution with a trace of a random `start`, which lets probabilities of 0 move."""
        known = self.packing.pack(shares, parameters)
        return known + _TRACE * (start - known)

    def race(self, starts: Floats, tol: float) -> Floats:
        """Climb from `starts`, dropping those that fall behind. Returns their log-likelihoods."""
        rival = self._rival()
        for coarse in (each * self._n for each in self._effort.scouting if each * self._n > tol):
            scouted = self._climb(starts, coarse, rival)
            starts, leader = scouted.points, self._leader(scouted.points, scouted.loglik)
            if not self._is_degenerate(starts[leader]):
                rival = max(rival, scouted.loglik[leader])
        return self._finish(starts, tol, rival)

    def _climb(self, starts: Floats, tol: float, rival: float) -> Summits:
        ended = climb(self._stepper, starts, tol, rival)
        self._effort.steps += int(ended.steps.sum())
        return ended

    def _finish(self, starts: Floats, tol: float, rival: float) -> Floats:
        ended = self._climb(starts, tol, rival)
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
        return bool(is_empty) or self._model.has_collapsed(
            self._table, parameters, shares * self._n
        )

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
