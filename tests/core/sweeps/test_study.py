"""Whatever a study file or `--set` holds, the answer is a count of runs or an InputError."""

from contextlib import suppress
from dataclasses import fields
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import partita
from partita.core.experiment.grid import assignments
from partita.core.experiment.plan import plan_class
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
    with suppress(partita.InputError):
        assert partita.sweep(study, dry_run=True, no_store=True, **keys).runs > 0


@pytest.fixture(autouse=True)
def _data():
    answers(20).to_csv("a.csv", index=False)


@pytest.mark.parametrize("analysis", ["classes", "tree", "table"])
@given(data=st.data())
def test_any_keys_and_values(analysis, data):
    names = [each.name for kind in (plan_class(analysis), ReadOptions) for each in fields(kind)]
    keys = st.sampled_from([*names, "data", "name", "jobs"])
    count(
        {"analysis": analysis, "data": "a.csv"}
        | data.draw(st.dictionaries(keys, values, max_size=2))
    )


@given(st.binary() | texts.map(lambda t: f"analysis = 'tree'\ndata = 'a.csv'\nk = {t}".encode()))
def test_any_file(content):
    Path("study.toml").write_bytes(content)
    count("study.toml")


@given(st.lists(texts | texts.map("xi={}".format), max_size=2))
def test_any_set_option(options):
    with suppress(partita.InputError):
        count({"analysis": "tree", "data": "a.csv", "criterion": "vl"}, set=assignments(options))
