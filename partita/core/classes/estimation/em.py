"""EM from many starts at once: convergence and acceleration for every latent model.

Eight starts run side by side in the *lanes* of an array, so that a model's step can treat
them as one vector. A lane whose start has finished takes the next. Lanes never affect each
other, so a start's result does not depend on which others it ran with.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from partita.core.numerics.arrays import Bools, Floats, Ints
from partita.core.numerics.kernels import kernel
from partita.core.numerics.lanes import LANES, lane_array
from partita.core.numerics.parallel import checkpoint, parallel_map, spare_threads

MOST_STEPS = 20_000
_CATCH_UP_STEPS = 2_000
"""A start is dropped when this many steps at its present pace would not reach its rival."""
_NEAR = 0.004
"""A start that settles this close below its rival has only found the same maximum again."""
_SLACK = 100.0
"""A jump may lose this much log-likelihood, divided by the steps so far. The next steps win it
back, and along a curved ridge that halves the work."""
_ROUNDING = 1e-11
"""A fall by less than this share of the objective is none."""
_SLICE_SECONDS = 0.05

_NEW, _IDLE, _FIRST, _SECOND, _JUMP = range(5)
_PHASE, _START, _STEPS = range(3)
_LAST_OBJECTIVE, _LENGTH, _LONGEST = range(3)


class EMState(NamedTuple):
    """The state of the lanes. A model's step uses the first three fields and no others."""

    current: Floats
    """(parameters, LANES): the point to step from."""
    following: Floats
    """The step writes the point after one EM step here."""
    objective: Floats
    """The step writes each lane's objective at `current` here: its log-likelihood and log prior."""
    lane_state: Ints
    lane_values: Floats
    anchors: Floats
    positive: Bools
    unit: Floats
    points: Floats
    results: Floats
    converged: Bools
    steps: Ints
    started: Ints
    tol: float
    rival: float


@dataclass(frozen=True)
class EMStep:
    """A model's EM step on one table with one set of weights."""

    begin: Callable[[], Callable[[EMState, int], None]]
    """Gives a function, for one thread, that up to so many times steps all lanes and calls
    `advance`, until that returns False."""
    positive: Bools
    """For each entry of a point, whether it must stay above 0."""
    unit: Floats
    """For each entry of a point, a typical size, so that acceleration is free of units."""


@dataclass(frozen=True)
class EMResult:
    """Where the starts ended."""

    points: Floats
    objective: Floats
    converged: Bools
    steps: Ints


def run_em(step: EMStep, starts: Floats, tol: float, rival: float = -math.inf) -> EMResult:
    """Run EM from each of the (starts, parameters) points until a step gains less than `tol`.

    A start that has no prospect of passing the objective `rival` stops early.
    """
    count = len(starts)
    points = np.array(starts, order="C")
    ended = EMResult(points, np.empty(count), np.zeros(count, np.bool_), np.zeros(count, np.int64))
    pieces = max(1, min(1 + spare_threads(), count // LANES))
    parts = [slice(count * i // pieces, count * (i + 1) // pieces) for i in range(pieces)]
    parallel_map(lambda part: _run_part(step, ended, part, tol, rival), parts)
    return ended


def is_stepping(state: EMState) -> Bools:
    """Which lanes hold a start. A step may skip the others."""
    return np.asarray(state.lane_state[:, _PHASE] > _IDLE)


def _run_part(step: EMStep, ended: EMResult, part: slice, tol: float, rival: float) -> None:
    points = ended.points[part]
    size = points.shape[1]
    state = EMState(
        current=lane_array(size),
        following=lane_array(size),
        objective=lane_array(),
        lane_state=np.zeros((LANES, 3), np.int64),
        lane_values=np.zeros((LANES, 3)),
        anchors=np.zeros((LANES, 3, size)),
        positive=step.positive,
        unit=np.where(step.positive, step.unit**-0.5, 1 / step.unit),
        points=points,
        results=ended.objective[part],
        converged=ended.converged[part],
        steps=ended.steps[part],
        started=np.zeros(1, np.int64),
        tol=float(tol),
        rival=float(rival),
    )
    state.current[:] = points[0, ..., None]  # idle lanes must hold a valid point too
    run, passes = step.begin(), 2
    while (state.lane_state[:, _PHASE] != _IDLE).any():
        checkpoint()
        began = time.perf_counter()
        run(state, passes)
        pace = (time.perf_counter() - began) / passes
        passes = max(1, int(_SLICE_SECONDS / max(pace, 1e-7)))


@kernel
def advance(state: EMState) -> bool:
    """Give each lane its next point. Call it before each step; False means that all have ended.

    Two EM steps are followed by a jump along their path (SQUAREM; Varadhan and Roland, 2008),
    which is taken back if the likelihood falls far. Positive parameters jump by their square
    roots, so a jump towards a probability of 0 cannot overshoot it.
    """
    size = len(state.positive)
    current, following = state.current, state.following
    lanes, values, anchors = state.lane_state, state.lane_values, state.anchors
    positive, unit, points = state.positive, state.unit, state.points
    busy = False
    for lane in range(LANES):
        phase, objective = lanes[lane, _PHASE], state.objective[lane]
        gain = objective - values[lane, _LAST_OBJECTIVE]
        lanes[lane, _STEPS] += 1

        if phase in (_FIRST, _SECOND):
            # An update that smooths without a log prior lowers the objective as it goes on.
            is_rising = phase == _SECOND and gain > -max(state.tol, _ROUNDING * abs(objective))
            converged = is_rising and gain < state.tol
            outrun = is_rising and gain * _CATCH_UP_STEPS < state.rival - objective
            repeats = is_rising and gain < _NEAR / 4 and 0 < state.rival - objective < _NEAR
            broken = not math.isfinite(objective)
            if converged or outrun or repeats or broken or lanes[lane, _STEPS] >= MOST_STEPS:
                start = lanes[lane, _START]
                for i in range(size):
                    points[start, i] = current[i, lane]
                state.results[start] = -math.inf if broken else objective
                state.converged[start] = converged and not broken
                state.steps[start] = lanes[lane, _STEPS]
                phase = _NEW
            values[lane, _LAST_OBJECTIVE] = objective

        if phase == _NEW:
            start = state.started[0]
            phase = _IDLE
            if start < len(points):
                for i in range(size):
                    current[i, lane] = points[start, i]
                state.started[0] += 1
                lanes[lane, _START], lanes[lane, _STEPS] = start, 0
                values[lane, _LONGEST] = 1.0
                phase = _FIRST
        elif phase == _FIRST:
            for i in range(size):
                anchors[lane, 0, i] = current[i, lane]
                current[i, lane] = following[i, lane]
            phase = _SECOND
        elif phase == _SECOND:
            speed = bend = braking = 0.0
            for i in range(size):
                a, b, c = anchors[lane, 0, i], current[i, lane], following[i, lane]
                if positive[i]:
                    a, b, c = math.sqrt(a), math.sqrt(b), math.sqrt(c)
                first, second = b - a, c - 2 * b + a
                anchors[lane, 0, i], anchors[lane, 1, i], anchors[lane, 2, i] = a, first, second
                speed += (first * unit[i]) ** 2
                bend += (second * unit[i]) ** 2
                braking -= first * second * unit[i] ** 2
            length = math.sqrt(speed / bend) if bend > 0 else 1.0
            # Two of the paper's step lengths in turn take fewer steps than either alone.
            if lanes[lane, _STEPS] % 2 and braking > 0 and bend > 0:
                length = braking / bend
            length = values[lane, _LENGTH] = max(1.0, min(length, values[lane, _LONGEST]))
            for i in range(size):
                path = 2 * anchors[lane, 1, i] + length * anchors[lane, 2, i]
                landing = anchors[lane, 0, i] + length * path
                anchors[lane, 0, i] = following[i, lane]
                current[i, lane] = landing * landing if positive[i] else landing
            phase = _JUMP
        elif phase == _JUMP:
            length = values[lane, _LENGTH]
            if gain >= -_SLACK / lanes[lane, _STEPS] and math.isfinite(gain):
                for i in range(size):
                    current[i, lane] = following[i, lane]
                if length == values[lane, _LONGEST]:
                    values[lane, _LONGEST] *= 4
            else:
                for i in range(size):
                    current[i, lane] = anchors[lane, 0, i]
                values[lane, _LONGEST] = max(1.0, length / 4)
            phase = _FIRST

        lanes[lane, _PHASE] = phase
        busy |= phase != _IDLE
    return busy
