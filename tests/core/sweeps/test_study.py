"""A sound study is counted rightly, a faulty one is refused, and nothing else is ever raised."""

import json
import math
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import partita
from partita.core.experiment.plan import plan_class
from partita.core.parsing import assignments
from partita.core.reading import ReadOptions
from tests.api.test_sweeps import answers

WORDS = ["q0", "q1", "id", "vl", "pearson", "observations", "mixed", "xi", "epsilon", "a.csv", "ml"]
SIGNS = [*"012-.,:=*+^()'\"[]{}#\n\\ é\0", "..", "1e9", "nan", "true"]
texts = st.lists(st.sampled_from(WORDS + SIGNS), max_size=5).map("".join)
scalars = texts | st.sampled_from(WORDS) | st.integers() | st.floats() | st.booleans() | st.dates()
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=4,
)


def count(study, **keys):
    return partita.sweep(study, dry_run=True, no_store=True, **keys).runs


def count_or_refusal(study, **keys):
    try:
        return count(study, **keys)
    except partita.InputError:
        return None


def subsets(items):
    return st.lists(st.sampled_from(items), min_size=1, max_size=3, unique=True)


@st.composite
def sound_studies(draw):
    """The keys of a study, and the number of its runs."""
    if draw(st.booleans()):
        axes = {"k": draw(subsets([1, 2])), "seed": draw(subsets(range(50)))}
        keys = {"analysis": "classes"}
    else:
        axes = {
            "k": draw(subsets([2, 3, 4])),
            "set.xi": draw(subsets([0, 0.25, 0.5, 1])),
            "set.epsilon": draw(subsets([0, 0.1, 1])),
        }
        keys = {"analysis": "tree", "criterion": "vl"}
    for key, taken in axes.items():
        keys[key] = draw(st.sampled_from([taken, ",".join(map(str, taken))]))
    return keys | {"data": "a.csv"}, math.prod(map(len, axes.values()))


def written(keys):
    Path("study.toml").write_text("".join(f"{k} = {json.dumps(v)}\n" for k, v in keys.items()))
    return "study.toml"


@pytest.fixture(autouse=True)
def _data():
    answers(20).to_csv("a.csv", index=False)


@given(sound_studies())
def test_a_sound_study_has_a_run_for_each_point_of_its_grid(study):
    keys, runs = study
    assert count(written(keys)) == runs


@given(sound_studies(), st.data())
def test_one_fault_in_a_sound_study_is_refused_and_named(study, data):
    keys, _ = study
    key = data.draw(st.sampled_from(list(keys)))
    with pytest.raises(partita.InputError, match="qq"):
        count(written({f"{k}qq" if k == key else k: v for k, v in keys.items()}))
    with pytest.raises(partita.InputError, match="qq"):
        count(written(keys | {key: "qq"}))


@pytest.mark.parametrize("analysis", ["classes", "tree", "table"])
def test_any_keys_and_values(analysis):
    names = [*plan_class(analysis).declared, *ReadOptions.declared]
    study = {"analysis": analysis, "data": "a.csv", "columns": "q0..q2"}

    @given(st.dictionaries(st.sampled_from([*names, "data", "name", "jobs"]), values, max_size=2))
    def check(keys):
        assert count_or_refusal(study | keys) != 0

    assert count(study) > 0
    check()


@given(texts.map(str.encode) | st.binary(), st.just(None))
@example(b"2", 1)
@example(b"'2-4' # a range", 3)
def test_any_file(value, runs):
    head = b"analysis = 'tree'\ndata = 'a.csv'\ncriterion = 'sl'\nk = "
    Path("study.toml").write_bytes(head + value)
    found = count_or_refusal("study.toml")
    assert found == runs if runs else found != 0
    Path("study.toml").write_bytes(value)
    assert count_or_refusal("study.toml") is None


@given(st.lists(texts | texts.map("xi={}".format), max_size=2), st.just(None))
@example(["xi=0:1:0.5", "epsilon=0,1"], 6)
def test_any_set_option(options, runs):
    study = {"analysis": "tree", "data": "a.csv", "criterion": "vl"}
    try:
        found = count(study, set=assignments(options))
    except partita.InputError:
        found = None
    assert found == runs if runs else found != 0
