from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from partita import InputError
from partita.core.contingency.formula import formula_of, parse_models
from partita.core.contingency.model import reduced

NAMES = ["a", "b", "c", "hair colour"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("c*a + b", "a*c + b"),
        ("a + b + a:b", "a*b"),
        ("Freq ~ (a + b) * c", "a*c + b*c"),
        ("~ (a + b + c)^2", "a*b + a*c + b*c"),
        ("(a*b + c)^1", "a*b + c"),
        (" A * Hair Colour ", "a*hair colour"),
        ("independence", "a + b + c + hair colour"),
        ("saturated", "a*b*c*hair colour"),
        (".^3", "a*b*c + a*b*hair colour + a*c*hair colour + b*c*hair colour"),
    ],
)
def test_spellings(text, expected):
    assert [formula_of(model, NAMES) for model in parse_models(text, NAMES)] == [expected]


def test_commas_and_lists_give_several_models():
    assert parse_models(["a*b, a", "c"], NAMES) == [((0, 1),), ((0,),), ((2,),)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "ends where a variable's name"),
        ("a +* b", r"has '\*' where a variable's name"),
        ("(a + b", "closing bracket"),
        ("a)", r"has '\)'"),
        ("(a+b)^0", "whole number"),
        ("a ~ b", "has '~'"),
        ("hair color", "Did you mean 'hair colour'"),
        ("(" * 2000 + "a" + ")" * 2000, "variable's name"),
        ("a+" * 9000, "longer"),
        (3, "is a text"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_faults_are_named(text, message):
    with pytest.raises(InputError, match=message):
        parse_models(text, NAMES)


def test_a_huge_expansion_is_refused():
    with pytest.raises(InputError, match="more than 500 terms"):
        parse_models(".^20", [f"v{at}" for at in range(40)])


pieces = st.sampled_from([*NAMES, *"+*:^(),~`. 2-", "^3", "saturated"])


@settings(max_examples=400)
@given(st.text() | st.lists(pieces).map("".join))
def test_any_text_gives_models_or_a_message(text):
    with suppress(InputError):
        for model in parse_models(text, NAMES):
            assert parse_models(formula_of(model, NAMES), NAMES) == [model]


@settings(max_examples=200)
@given(
    st.lists(st.text(max_size=4) | pieces, min_size=3, max_size=3, unique=True),
    st.lists(st.sets(st.integers(0, 2), min_size=1), min_size=1).map(reduced),
)
def test_any_names_can_be_written(names, model):
    assert parse_models(formula_of(model, names), names) == [model]
