"""`partita export` and `partita import`, and the code of plugins that travels with them."""

import json
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

import partita
from partita import InputError, Store
from partita.core.plugins.files import PluginFile
from partita.report.reproduction import repeating
from tests import toy
from tests.core.plugins.test_given import DATA, run_cell, tree
from tests.store.release import CRASH, EXAMPLES, RELEASES, as_json, write_survey
from tests.store.test_coming_back import ANALYSES


def contents(store):
    experiments = [store.experiment(each.id) for each in store.list_experiments()]
    runs = [run.id for each in experiments for run in each.runs]
    return as_json(
        [
            experiments,
            store.list_experiments(),
            [(store.remarks(experiment=each.id), store.plugins(each.id)) for each in experiments],
            [(store.run(run), store.remarks(run)) for run in runs],
        ]
    )


def released(script, path):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script.read_text("utf-8"))
    return Store(path)


@pytest.mark.parametrize("script", sorted(RELEASES.glob("*.sql")), ids=lambda file: file.stem)
def test_an_export_imported_twice_equals_the_original(script, store, cli, cli_json):
    original = released(script, "original.db")
    cli("export", "supplement.db", "--store", "original.db")
    first, second = (cli_json("import", "supplement.db") for _ in range(2))
    assert first["new_runs"] == second["known_runs"] == len(original.runs())
    assert second["new_runs"] == second["new_experiments"] == 0
    assert contents(store) == contents(Store("supplement.db")) == contents(original)
    assert store.runs(best="bic").equals(original.runs(best="bic"))
    later = toy.experiment(k=5)
    assert later.id == first["new_experiments"] + 1
    assert later.runs[0].id == max(first["runs"].values()) + 1


def test_a_store_of_an_earlier_release_is_imported_and_left_as_it_is(store):
    released(RELEASES / "0.1.0.sql", "old.db")
    before = Path("old.db").read_bytes()
    store.merge("old.db")
    assert Path("old.db").read_bytes() == before
    assert contents(store) == contents(Store("old.db"))


def test_renumbered_experiments_are_those_that_would_have_been_made_there(monkeypatch):
    """This fails for an analysis that keeps ids of runs under a key that is not renumbered."""
    write_survey()
    shutil.copy(EXAMPLES / "subjects.csv", ".")
    for name in ("merged.db", "direct.db"):
        toy.experiment(k="1-6", store=name)
    for name in ("source.db", "direct.db"):
        monkeypatch.setenv("PARTITA_STORE", name)
        for analyse in ANALYSES.values():
            analyse()
    merged, direct = Store("merged.db"), Store("direct.db")
    for each in merged.merge("source.db").experiments.values():
        found, expected = merged.experiment(each), direct.experiment(each)
        assert found.conclusion == expected.conclusion
        assert [(r.id, r.key, r.metrics) for r in found.runs] == [
            (r.id, r.key, r.metrics) for r in expected.runs
        ]


def test_chosen_experiments_keep_their_ids_and_shared_runs_are_not_doubled(store, sql):
    for k, bootstrap in [("1-2", 3), ("2-3", 0), ("5", 0)]:
        toy.experiment(k=k, bootstrap=bootstrap, store="mine.db")
    mine = Store("mine.db")
    mine.tag(experiment=2, add="paper")
    mine.tag(2, "theirs", note="Table 1")
    mine.export("part.db", where="tag == paper and id == 2")
    part = Store("part.db")
    assert as_json(part.experiment(2)) == as_json(mine.experiment(2))
    assert (len(part.experiments()), part.run(2).follow_ups) == (1, ())
    toy.experiment(k="2-4")
    store.tag(1, "ours")
    sql("UPDATE run SET status = 'pending' WHERE id = 2")
    for table in ("scalar", "series", "artifact"):
        sql(f"DELETE FROM {table} WHERE run_id = 2")
    copied = store.merge("part.db")
    assert (copied.new_runs, copied.known_runs, len(store.runs())) == (0, 2, 3)
    assert [run.metrics for run in store.experiment(2).runs] == [
        run.metrics for run in mine.experiment(2).runs
    ]
    assert store.remarks(1).tags == ["ours", "theirs"]


def test_no_file_is_lost_to_an_export_or_a_faulty_import():
    toy.experiment(k=2)
    toy.experiment(k=3, store="other.db")
    store = Store()
    Path("text.db").write_text("no store")
    before = {path: path.read_bytes() for path in Path().glob("*.db")}
    faults = [
        lambda: store.export("partita.db", force=True),
        lambda: store.export("other.db"),
        lambda: store.export("new.db", 7),
        lambda: store.export("new.db", where="k == 9"),
        lambda: store.merge("absent.db"),
        lambda: store.merge("text.db"),
    ]
    for fault in faults:
        with pytest.raises(InputError):
            fault()
    assert store.merge("partita.db").new_experiments == 0
    assert {path: path.read_bytes() for path in Path().glob("*.db")} == before


def test_a_plugin_file_is_kept_as_it_was_and_never_run(store, cli):
    code = CRASH + "open('ran', 'w').close()\n"
    Path("crash.py").write_text(code)
    partita.cluster_variables(DATA, coefficient="crash", plugin="crash.py", store="theirs.db")
    # A process runs the same content once, so forget it, or a second loading would not show.
    del sys.modules[PluginFile.read("crash.py").load().__name__]
    for name in ("ran", "crash.py"):
        Path(name).unlink()
    cli("import", "theirs.db")
    assert cli("plugins", "source").output == code
    cli("plugins", "source", "crash", "--experiment", 1, "--save", "saved.py")
    store.study(1)
    assert Path("saved.py").read_text() == code
    assert not Path("ran").exists()


@pytest.mark.parametrize("given", ["overlap", "Overlap", "lambda x, y: overlap(x, y) / 2"])
def test_the_saved_code_of_a_notebook_repeats_its_runs(given):
    cell = run_cell(f"other, given = (lambda x, y: 0), ({given})", run_cell())
    run = tree(cell["given"]).run
    Store().save_plugin(run.params["coefficient"], "saved.py")
    assert partita.rerun(run.id, data=DATA, plugin="saved.py").reproduced


def test_values_that_code_refers_to_are_not_stored():
    cell = run_cell("WEIGHTS = [1, 'secret']", run_cell())
    settings = tree(cell["weighted"]).experiment.settings
    assert "weighted.py" in repeating(Store().study()._subject())
    assert "# WEIGHTS was a list" in Store().plugin_source("weighted")
    assert b"secret" not in Path("partita.db").read_bytes() + json.dumps(settings).encode()
