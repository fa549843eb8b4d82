"""The contract of a mixture model, clause by clause."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from numbers import Integral

import numpy as np

from partita.api.checking.samples import Samples, accepted, samples, with_gaps
from partita.api.checking.verdict import (
    BreachError,
    Clause,
    InapplicableError,
    judged,
    require_same,
)
from partita.core.classes.estimation.em import run_em
from partita.core.classes.estimation.step import em_step
from partita.core.classes.model.latent import LatentModel
from partita.core.classes.model.layout import Parameters
from partita.core.classes.model.mixture import Mixture
from partita.core.classes.model.shares import Shares
from partita.core.data.table import MISSING, Table
from partita.core.messages import option
from partita.core.numerics.arrays import Floats
from partita.core.numerics.simplex import mix

_ROWS, _COLUMNS = 150, 4
_STEPS, _STARTS = 25, 4
_DRAWS, _DRAW_SLACK = 5_000, 0.025
"""Five standard errors of a mean posterior probability, at least."""
_MOST_PATTERNS = 100_000


@dataclass(frozen=True)
class _Trial:
    """A model on one table, with unequal weights of which some are 0, as in a resample."""

    model: Mixture
    holds: str
    table: Table
    k: int

    def start(self, seed: int = 0) -> Parameters:
        return self.model.start(self.table, self.k, np.random.default_rng(seed))

    @cached_property
    def weights(self) -> Floats:
        return np.random.default_rng(0).choice([0.0, 1, 2, 9], self.table.rows)

    @cached_property
    def latent(self) -> LatentModel:
        return LatentModel(self.model, Shares(), self.table, self.k)

    def points(self) -> Floats:
        starts = (self.latent.start(np.random.default_rng(seed)) for seed in range(_STARTS))
        return np.array([self.latent.layout.pack(start) for start in starts])

    def objective(self, point: Floats) -> float:
        solution = self.latent.layout.unpack(point)
        loglik = float(self.weights @ self.latent.expect(solution).loglik)
        return loglik + self.latent.log_prior(solution)

    def has_collapsed(self, point: Floats) -> bool:
        own, parameters = self.latent.layout.unpack(point)
        return self.model.has_collapsed(self.table, parameters, own["shares"] * self.weights.sum())

    def stepped(self, points: Floats, tol: float = math.inf) -> tuple[Floats, Floats]:
        """The points and their objectives; by default after one plain EM step."""
        ended = run_em(em_step(self.latent, self.weights), points, tol)
        return ended.points, ended.objective


def clauses(model: Mixture, given: Table | None) -> Iterator[Clause]:
    tables: dict[str, Table] = {}

    def choose() -> str:
        tables.update(accepted(samples(_ROWS, _COLUMNS, given), lambda t: _modelled(model, t)))
        return f"It takes {', '.join(tables)}."

    yield (clause := judged("data", choose))
    for name, test in {"shapes": _shapes, "determinism": _determinism}.items():
        if clause.status != "failed":
            yield (clause := judged(name, test, _trials(model, tables, (1, 3))))
    if clause.status == "failed":
        return
    trials = _trials(model, tables, (2,))
    yield judged("range", _range, trials)
    yield judged("symmetry", _symmetry, trials)
    yield judged("rising likelihood", _rising, trials)
    yield judged("maximum", _maximum, trials)
    yield judged("draws", _draws, trials)
    yield judged("missing values", _missing_values, model, tables)


def _modelled(model: Mixture, table: Table) -> Table:
    model.check(table)
    return model.as_modelled(table)


def _trials(model: Mixture, tables: Samples, ks: Sequence[int]) -> list[_Trial]:
    return [
        _Trial(model, holds, _modelled(model, table), k)
        for (holds, table), k in product(tables.items(), ks)
    ]


def _shapes(trials: list[_Trial]) -> str:
    for trial in trials:
        model, table, k, start = trial.model, trial.table, trial.k, trial.start()
        if not isinstance(start, dict) or any(np.shape(a)[:1] != (k,) for a in start.values()):
            raise BreachError(f"`start` must give a dict of arrays whose first axis has k = {k}.")
        density = model.log_density(table, start)
        if np.shape(density) != (table.rows, k):
            raise BreachError(
                f"`log_density` has shape {np.shape(density)}, not (rows, k) = {table.rows, k}."
            )
        if not np.isfinite(mix(density)[0]).all():
            raise BreachError(
                f"`log_density` is NaN or infinite at a start on {trial.holds}. If the model does "
                "not suit such data, raise partita.InputError in `check`."
            )
        count, stored = model.n_parameters(table, k), sum(map(np.size, start.values()))
        if not isinstance(count, Integral) or not 0 < count <= stored:
            raise BreachError(
                f"`n_parameters` is {count!r} for k = {k}, but the parameters hold {stored} "
                "numbers. Count the free ones, without the class shares."
            )
    return "Its parameters, densities and count of parameters fit together."


def _determinism(trials: list[_Trial]) -> str:
    for trial in trials:
        fault = "The same seed gave the starts {} and {}. Draw from the `rng` that `start` gets."
        require_same(trial.points(), trial.points(), fault, tolerance=0)
        fault = "The same EM step gave {} and then {}. Use no random numbers or state in it."
        first, again = (trial.stepped(trial.points())[0] for _ in range(2))
        require_same(first, again, fault, tolerance=0)
        if trial.k > 1 and not np.ptp(trial.points().reshape(-1, trial.k), axis=1).any():
            raise BreachError("All classes start the same, so EM can never tell them apart.")
    return "The same seed gives the same starts and steps."


def _range(trials: list[_Trial]) -> str:
    if not (finite := [trial for trial in trials if _is_enumerable(trial.table)]):
        raise InapplicableError("The possible answers are too many to sum over.")
    for trial in finite:
        parameters = trial.latent.layout.unpack(trial.stepped(trial.points())[0][0])[1]
        total = np.exp(trial.model.log_density(_all_patterns(trial.table), parameters)).sum(axis=0)
        fault = (
            "A class's probabilities sum to {} over all possible answers, not {}. Keep the "
            "constant terms, or BIC cannot compare it with other models. If the model is not "
            "for categories, raise partita.InputError in `check` where a column `is_categorical`."
        )
        require_same(total, 1, fault, tolerance=1e-6)
    return "A class's probabilities sum to 1 over all possible answers."


def _draws(trials: list[_Trial]) -> str:
    if not trials[0].model.writes("draw"):
        raise InapplicableError(f"It has no `draw`, so {option('blrt')} cannot test it.")
    classes = np.repeat([0, 1], _DRAWS)
    for trial in trials:
        model, start = trial.model, trial.start()
        table = trial.table.take(np.arange(len(classes)) % trial.table.rows)
        drawn = model.draw(table, start, classes, np.random.default_rng(0))
        columns = tuple(replace(c, values=np.asarray(drawn[c.name])) for c in table.columns)
        sample = replace(table, columns=columns, weights=np.ones(len(classes)))
        # Right posteriors are calibrated: rows given t are in the class with probability t.
        posteriors = mix(model.log_density(sample, start))[1][:, 0]
        own = posteriors[:_DRAWS].sum() / posteriors.sum()
        found, expected = (
            [posteriors.mean(), own],
            [0.5, posteriors @ posteriors / posteriors.sum()],
        )
        if not np.allclose(found, expected, rtol=0, atol=_DRAW_SLACK):
            raise BreachError(f"On {trial.holds}, values from `draw` do not follow `log_density`.")
    return "Draws from two classes are told apart as often as `log_density` says."


def _symmetry(trials: list[_Trial]) -> str:
    for trial in trials:
        swapped = {name: np.array(array[::-1]) for name, array in trial.start().items()}
        first, second = (trial.model.log_density(trial.table, p) for p in (trial.start(), swapped))
        fault = "Renumbering the classes changed a log density from {} to {}. Treat them alike."
        require_same(first, second[:, ::-1], fault)
    return "The numbering of the classes plays no part."


def _rising(trials: list[_Trial]) -> str:
    for trial in trials:
        points = trial.points()
        before = np.array([trial.objective(point) for point in points])
        for step in range(1, _STEPS + 1):
            points, stated = trial.stepped(points)
            # Where a class has collapsed there is no maximum, and rounding takes over.
            proper = ~np.array([trial.has_collapsed(point) for point in points])
            if not proper.any():
                break
            points, stated, before = points[proper], stated[proper], before[proper]
            if not np.isfinite(stated).all():
                raise BreachError(f"On {trial.holds}, an EM step made the likelihood NaN or 0.")
            after = np.array([trial.objective(point) for point in points])
            fault = "Its compiled step reports the log-likelihood {} where `log_density` gives {}."
            require_same(stated, after, fault, tolerance=1e-7)
            if (after < before - 1e-9 * (1 + abs(before))).any():
                raise BreachError(
                    f"On {trial.holds}, EM step {step} lowered the log-likelihood by "
                    f"{(before - after).max():.3g}. `update` must return the parameters that "
                    "maximise Σ weights × log_density. If it smooths, write `log_prior` too."
                )
            before = after
    return f"The likelihood never fell in {_STEPS} EM steps from {_STARTS} starts."


def _maximum(trials: list[_Trial]) -> str:
    """A weighted mean of valid parameters is valid, so a nudge towards a start always is."""
    for trial in trials:
        starts = trial.points()
        ends, logliks = trial.stepped(starts, 1e-9)
        best = ends[logliks.argmax()]
        swapped = starts[:, trial.latent.layout.positions(np.arange(trial.k)[::-1])]
        for start, nudge in product([*starts, *swapped], (1e-3, 1e-2, 0.1)):
            if (gain := trial.objective(best + nudge * (start - best)) - logliks.max()) > 1e-3:
                raise BreachError(
                    f"On {trial.holds}, EM stopped where a small change of the parameters gains "
                    f"{gain:.3g} in log-likelihood. Check that `update` changes each of them."
                )
    return "No nudge of the parameters improves on where EM stops."


def _missing_values(model: Mixture, tables: Samples) -> str:
    holed = {f"{holds} with missing cells": with_gaps(table) for holds, table in tables.items()}
    try:
        holed = dict(accepted(holed, lambda table: _modelled(model, table)))
    except BreachError:
        raise InapplicableError("It refuses them in `check`.") from None
    trials = _trials(model, holed, (2,))
    for trial in trials:
        if not np.isfinite(trial.objective(trial.points()[0])):
            raise BreachError(
                "A missing cell makes `log_density` NaN. Leave it out of the row's sum, or raise "
                "partita.InputError in `check`."
            )
        if _is_enumerable(trial.table):
            _sums_over_the_missing_answer(trial)
    _rising(trials)
    return "A missing answer drops out of the likelihood, which still never falls."


def _sums_over_the_missing_answer(trial: _Trial) -> None:
    every, start = _all_patterns(trial.table), trial.start()
    first, *others = every.columns
    blank = replace(first, values=np.full_like(first.values, MISSING))
    answered, missing = (
        np.exp(trial.model.log_density(table, start)).reshape(len(first.categories), -1)
        for table in (every, replace(every, columns=(blank, *others)))
    )
    fault = (
        "A row with a missing answer has the log probability {}, but the sum over that answer "
        "has {}. A missing category has the code −1: mask it with `column.answered()`."
    )
    require_same(np.log(missing[0]), np.log(answered.sum(axis=0)), fault, tolerance=1e-6)


def _is_enumerable(table: Table) -> bool:
    return 0 < math.prod(len(column.categories) for column in table.columns) <= _MOST_PATTERNS


def _all_patterns(table: Table) -> Table:
    sizes = [len(column.categories) for column in table.columns]
    codes = zip(table.columns, np.indices(sizes).reshape(len(sizes), -1), strict=True)
    columns = (replace(c, values=values.astype(c.values.dtype)) for c, values in codes)
    return Table(columns=tuple(columns), weights=np.ones(math.prod(sizes)))
