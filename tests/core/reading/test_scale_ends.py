import numpy as np
import pandas as pd
import pyreadstat
import pytest

from partita import InputError
from partita.core.reading import read_table


def items(**answers):
    return pd.DataFrame({name: np.resize(list(each), 60) for name, each in answers.items()})


def reversed_sum(data, frame, name, **options):
    """Each answer and its reversal add up to the sum of the scale's ends."""
    table = read_table(data, reverse=name, **options)
    rows = slice(None) if table.source_rows is None else table.source_rows
    (total,) = set(table.column(name).numbers() + frame[name].to_numpy()[rows])
    return total


@pytest.mark.parametrize("chosen", [(1, 2, 3, 4), (2, 3, 4, 5), (2, 3, 4), (1, 2, 3, 4, 5)])
def test_an_item_is_reversed_like_its_siblings(chosen):
    frame = items(q1=range(1, 6), q2=chosen, q3=range(1, 6), school=range(1, 8))
    assert reversed_sum(frame, frame, "q2") == 6


def test_a_filter_does_not_move_the_ends():
    frame = items(calm=range(1, 6), busy=range(1, 4))
    assert reversed_sum(frame, frame, "calm", where="calm < 5") == 6


def test_an_end_that_only_one_sibling_shows_is_asked_for():
    frame = items(q1=range(4), q2=range(4), q3=range(4), q4=range(5))
    with pytest.raises(InputError, match=r"--reverse q1=0\.\.4"):
        read_table(frame, reverse="q*")


def test_a_shorter_scale_keeps_its_own_ends():
    frame = items(
        **{f"a{n}": range(1, 5) for n in "123"}, **{f"b{n}": range(1, 8) for n in "12345"}
    )
    assert reversed_sum(frame, frame, "a1") == 5


@pytest.mark.parametrize("others", [{"calm": range(1, 6), "safe": range(1, 6)}, {}])
def test_ends_that_nothing_settles_are_asked_for(others):
    with pytest.raises(InputError, match=r"--reverse busy=1\.\.5"):
        read_table(items(busy=range(2, 6), **others), reverse="busy")


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        ({1: "a", 2: "b", 3: "c", 4: "d", 5: "e", 6: "Don't know", 9: "f"}, {}),
        ({1: "a", 2: "b", 3: "c", 4: "d", 5: "e", 6: "Skipped"}, {"missing": 6}),
        ({1: "Not at all", 5: "Fully"}, {}),
    ],
)
def test_value_labels_give_the_ends(labels, options):
    frame = items(calm=(1, 2, 3), busy=(1, 2, 3))
    pyreadstat.write_sav(frame, "items.sav", variable_value_labels={"calm": labels})
    assert reversed_sum("items.sav", frame, "calm", **options) == 6
