import json
import sqlite3
from contextlib import closing

import pytest

from partita import Store, __version__
from partita.core.messages import as_command, spelling
from tests import toy
from tests.store.release import RELEASES, as_json


def assert_holds(found, expected):
    """Later releases may add fields. SQLite's reading of SQL text may move a float's last bit."""
    assert type(found) is type(expected)
    if isinstance(expected, dict):
        assert [name for name in found if name in expected] == list(expected)
        for name in expected:
            assert_holds(found[name], expected[name])
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_holds(*pair)
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=1e-15, abs=0)
    else:
        assert found == expected


def as_migrated(value):
    """A spec of 0.1.0 as it is described today. Its store has no one-step fit."""
    if isinstance(value, list):
        return list(map(as_migrated, value))
    if not isinstance(value, dict):
        return value
    value = {name: as_migrated(each) for name, each in value.items()}
    fields = value.get("fields", {})
    if fields and value["analysis"] == "classes":
        assert fields.pop("covariates") is None
    if fields and value["analysis"] == "classes.inference":
        fields |= {name: fields[name].split(",") for name in ("covariates", "outcomes")}
    return value


def test_this_release_has_its_store():
    assert (RELEASES / f"{__version__}.sql").exists(), "run python -m tests.store.release"


@pytest.mark.parametrize("script", sorted(RELEASES.glob("*.sql")), ids=lambda file: file.stem)
def test_the_store_of_each_release_opens_whole(script, cli, cli_json):
    with closing(sqlite3.connect("partita.db")) as connection:
        connection.executescript(script.read_text("utf-8"))
    expected, store = json.loads(script.with_suffix(".json").read_text("utf-8")), Store()
    with spelling(as_command):
        found = json.loads(json.dumps(as_json([store.experiment(each["id"]) for each in expected])))
    assert_holds(found, as_migrated(expected) if script.stem == "0.1.0" else expected)
    for experiment in expected:
        cli("show", "--experiment", experiment["id"])
        assert len(cli_json("show", "--experiment", experiment["id"])["runs"]) > 0
        cli("show", experiment["runs"][-1]["id"])
    assert store.runs("tag == 'final' and stability_ari > -1")["id"].tolist() == [2]
    assert [text for _, text in store.remarks(2).notes] == ["Table 2"]
    assert store.remarks(experiment=3).tags == ["pilot"]
    assert list(store.class_names(2).items()) == [(2, "Sceptics"), (1, "Keen")]
    assert toy.experiment(k=5).id == len(expected) + 1
