"""The rivals of trajectory classes: one curve, around which people vary without forming kinds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from partita.core.classes.estimation.spec import ClassSpec, flags_of
from partita.core.classes.model.fit import ClassFit
from partita.core.classes.model.shares import Shares
from partita.core.classes.rivals.contest import Contest, Entry
from partita.core.classes.rivals.spec import RivalsSpec
from partita.core.classes.rivals.transforms import Curve, curves_for
from partita.core.data.people import variable_of
from partita.core.data.table import Column, Table
from partita.core.numerics.arrays import Floats, Ints
from partita.core.trajectories.growth import Growth, frame_of
from partita.core.trajectories.options import RANDOM_EFFECTS
from partita.core.trajectories.random_effects import RandomEffects
from partita.core.trajectories.spec import growth_of
from partita.core.trajectories.visits import Visits

_NAMES = ("one curve", "one curve with random intercepts", "one curve with random slopes")
_USUAL_DEGREES = (1, 2, 3)
_SAMPLE = 2_000
"""People on whom a slow rival is first fitted."""
_MOST_SHAPES = 40


@dataclass(frozen=True, kw_only=True)
class CurveRivalsSpec(RivalsSpec):
    """Random effects are tried whatever models were asked for. A skewed measurement draws classes
    too (Bauer and Curran, 2003), so it is also transformed."""

    analysis = "classes.rivals.curves"

    def compared(self, fit: ClassFit) -> ClassFit:
        plain = replace(self.fitted, structure=Shares(), indices=())
        return fit if self.fitted.structure == plain.structure else plain.fit(fit.source)[0]

    def rounds(self, fit: ClassFit, contest: Contest) -> Iterator[Sequence[Entry]]:
        if growth_of(fit).link != "identity":
            yield list(self._on_link_scale(fit))
            return
        degrees = sorted({growth_of(fit).degree, *_USUAL_DEGREES})
        fits = [each for degree in degrees for each in _one_curve(fit, fit.source, degree)]
        yield [_entry(each) for each in fits]
        if fits and fit.k > 1:
            best = max(fits, key=lambda each: contest.score(_entry(each)))
            yield list(self._transformed(fit, growth_of(best)))

    def _transformed(self, fit: ClassFit, best: Growth) -> Iterator[Entry]:
        from scipy.optimize import minimize

        visits = Visits.of(fit.table)
        if len(np.unique(visits.values[visits.is_seen])) < 4:
            return
        shapes, sample = _Shapes(fit), fit.source.take(self._sample(fit.source.rows))

        def misfit(curve: Curve, shape: Floats) -> float:
            table, log_jacobian = shapes.applied(sample, curve, shape)
            return -ClassSpec(model=best, k=1, tol=1e-4).fit(table)[0].loglik - log_jacobian

        options = {"initial_simplex": [[0, 0], [0.5, 0], [0, 0.5]], "maxfev": _MOST_SHAPES}
        search = partial(minimize, method="Nelder-Mead", bounds=[(-1, 1)] * 2, options=options)
        found = [(search(partial(misfit, each), np.zeros(2)), each) for each in shapes.curves]
        result, curve = min(found, key=lambda pair: pair[0].fun)
        table, log_jacobian = shapes.applied(fit.source, curve, result.x)

        def transformed(entry: Entry) -> Entry:
            details = {**entry.details, "transformed": [variable_of(table.names[0])]}
            loglik, n_params = entry.loglik + log_jacobian, entry.n_params + 2
            return replace(entry, loglik=loglik, n_params=n_params, details=details)

        def replies() -> Iterator[Entry]:
            again, outcome = replace(self.fitted, structure=Shares(), indices=()).fit(table)
            if not flags_of(outcome):
                own = Entry(model="classes", loglik=again.loglik, n_params=again.n_params)
                yield transformed(replace(own, has_classes=True))

        reply = replies()
        for each in _one_curve(fit, table, best.degree):
            yield replace(transformed(_entry(each)), replies=reply)

    def _on_link_scale(self, fit: ClassFit) -> Iterator[Entry]:
        family, visits = growth_of(fit), Visits.of(fit.patterns.table)
        for effects in range(min(3, visits.most)):
            family = replace(family, degree=max(family.degree, effects - 1))
            one = ClassSpec(model=family, k=1).fit(fit.source)[0]
            if effects:
                model = RandomEffects(family, frame_of(one.parameters), effects, visits)
                yield self._with_effects(one, model)
            else:
                yield _entry(one)

    def _with_effects(self, one: ClassFit, model: RandomEffects) -> Entry:
        curve, people = one.parameters["coefficients"][0], len(model.visits.weights)
        root = np.array([1, 0, 0.5][: 2 * model.effects - 1], np.float64)
        constant = one.loglik - model.loglik(np.concatenate([curve, 0 * root]))[0]

        def entry(loglik: float) -> Entry:
            plain = replace(_entry(one), model=_NAMES[model.effects], dimensions=model.effects)
            return replace(plain, loglik=constant + loglik, n_params=len(curve) + len(root))

        loglik, point = model.of_people(self._sample(people)).maximum(np.concatenate([curve, root]))
        if people <= _SAMPLE:
            return entry(loglik)
        return replace(
            entry(model.loglik(point)[0]),
            finish=lambda: entry(model.maximum(point)[0]),
            slack=5 * len(point) * one.n / _SAMPLE,
        )

    def _sample(self, people: int) -> Ints:
        return np.sort(self.rng(0).permutation(people)[:_SAMPLE])


class _Shapes:
    """Monotone transforms of a measurement, the same at every visit."""

    def __init__(self, fit: ClassFit) -> None:
        self._frame, self._names, visits = (
            frame_of(fit.parameters),
            fit.table.names,
            Visits.of(fit.table),
        )
        distinct, position = np.unique(visits.values[visits.is_seen], return_inverse=True)
        counts = np.bincount(position, visits.visit_weights[visits.is_seen]).astype(np.float64)
        self.curves = curves_for((distinct - self._frame.centre) / self._frame.scale, counts)

    def applied(self, table: Table, curve: Curve, shape: Floats) -> tuple[Table, float]:
        """The table transformed, and the logarithm of the Jacobian."""
        given = np.array([table.column(name).numbers() for name in self._names])
        values, log_slopes = curve((given - self._frame.centre) / self._frame.scale, *shape)
        columns = [
            Column(name=name, kind="continuous", values=each * self._frame.scale)
            for name, each in zip(self._names, values, strict=True)
        ]
        changed = replace(table, columns=(*columns, *table.columns[len(columns) :]))
        return changed, float(np.nansum(log_slopes, axis=0) @ table.weights)


def _one_curve(fit: ClassFit, table: Table, degree: int) -> Iterator[ClassFit]:
    """With each kind of random effects that the times can carry."""
    for random in RANDOM_EFFECTS:
        family = growth_of(fit).with_settings(degree=degree, random=random, variances="equal")
        if family.obstacle(Visits.of(fit.table)) is None:
            yield ClassSpec(model=family, k=1).fit(table)[0]


def _entry(one: ClassFit) -> Entry:
    family = growth_of(one)
    return Entry(
        model=_NAMES[family.effects],
        dimensions=family.effects,
        loglik=one.loglik,
        n_params=one.n_params,
        details={"degree": family.degree},
    )
