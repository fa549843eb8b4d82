import contextlib
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from partita import Index, InputError, parameter
from partita.core import parsing
from partita.core.experiment import grid


@dataclass(frozen=True)
class Knobs(Index):
    name = "knobs"
    epsilon: float = parameter(1.0, low=0, high=1)
    steps: int = 1


def test_values():
    assert grid.values("0:1:0.1", "x") == [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
    assert grid.values("1:0:-0.4, 5", "x") == [1, 0.6, 0.2, 5]
    assert grid.values(["a", "TRUE", np.float64(0.5), "0.5"], "x") == ["a", True, 0.5]
    assert parsing.whole_numbers("2-4, 8,3", "k", 1, 9) == [2, 3, 4, 8]
    assert parsing.whole_numbers(np.arange(1, 3), "k", 1, 9) == [1, 2]


@given(st.integers(-999, 999), st.integers(1, 999), st.integers(0, 50), st.integers(0, 4))
def test_a_range_is_exact_in_decimals(first, step, steps, digits):
    text = ":".join(f"{n}e-{digits}" for n in (first, first + step * steps, step))
    expected = [float(Fraction(first + step * i, 10**digits)) for i in range(steps + 1)]
    assert grid.values(text, "x") == expected


def test_variants_cross_the_parameters_that_a_plugin_has():
    found = grid.variants([Knobs], {"epsilon": "0,1", "steps": "1:2:1", "other": 3})
    assert [(v.epsilon, v.steps) for v in found] == [(0, 1), (0, 2), (1, 1), (1, 2)]
    assert parsing.assignments(["a=1", "b = 2", "a=3"]) == {"a": "1,3", "b": "2"}


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"epsilom": 1}, "Did you mean 'epsilon'"),
        ({"epsilon": "0:2:1"}, "between 0 and 1"),
        ({"epsilon": "0:1"}, "FIRST:LAST:STEP"),
        ({"epsilon": "0:1:-1"}, "never leads"),
        ({"epsilon": "0:1:1e-9"}, "more than 1,000,000"),
        ({"epsilon": "0:1:1e-4", "steps": range(1000)}, "more than 1,000,000"),
        ({"epsilon": "nan"}, "must be a number"),
        ({"steps": 1.5}, "whole number"),
        ({"steps": []}, "such as"),
    ],
)
def test_bad_settings_are_refused(given, words):
    def expand():
        grid.check_parameter_names([Knobs], given)
        grid.variants([Knobs], given)

    with pytest.raises(InputError, match=words):
        expand()


anything = st.recursive(
    st.text("0123.:,-–e+ x٣", max_size=9) | st.floats() | st.integers() | st.booleans() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=1), inner),
    max_leaves=4,
)


@settings(max_examples=300)
@given(anything)
@example(np.array(3))
@example(range(10**30))
@example(10**400)
@example("1e99:-1e99:-1e-99")
def test_anything_is_a_grid_or_an_input_error(given):
    with contextlib.suppress(InputError):
        assert all(
            type(k) is int and 1 <= k <= 99 for k in parsing.whole_numbers(given, "k", 1, 99)
        )
    with contextlib.suppress(InputError):
        assert all(0 <= v.epsilon <= 1 for v in grid.variants([Knobs], {"epsilon": given}))
