from datetime import timedelta
from pathlib import Path

import pytest

from partita import InputError, Store
from tests import toy
from tests.store.test_recorder import begun


def test_tags_and_notes(store):
    toy.experiment(k="1-2")
    toy.experiment(k="2-3")
    store.tag(1, ["final", "final", "odd one"], note="Table 2")
    store.tag(experiment=2, add="pilot")
    assert store.remarks(1).tags == ["final", "odd one"]
    assert [text for _, text in store.remarks(1).notes] == ["Table 2"]
    assert store.runs("tag == 'final'")["tags"].tolist() == ["final, odd one"]
    assert store.runs("tag in ('pilot', 'x')")["id"].tolist() == [2, 3]
    assert store.runs("tag != pilot")["id"].tolist() == [1]
    store.tag(1, remove=["final", "odd one"], clear_notes=True)
    assert store.runs("tag is null")["id"].tolist() == [1]
    assert store.remarks(1).notes == []
    with pytest.raises(InputError, match="cannot be empty"):
        store.tag(1, "kept only with the note", note=" ")
    assert store.remarks(1).tags == []


def test_class_names_keep_their_order(store):
    toy.experiment(k=3)
    store.name_classes(1, {1: "a", 2: "b", 3: "c"})
    store.name_classes(1, {3: "Sceptics", 1: "<b>", 2: "2"})
    assert list(store.class_names(1).items()) == [(3, "Sceptics"), (1, "<b>"), (2, "2")]
    with pytest.raises(InputError, match="has 3 classes"):
        store.name_classes(1, {1: "a", 4: "b"})
    store.name_classes(1, {})
    assert store.class_names(1) == {}


def test_deleting_spares_shared_runs_and_leaves_nothing_behind(store, sql):
    kept = toy.experiment(k="3-5", bootstrap=5)
    doomed = toy.experiment(k="1-4", bootstrap=50)
    store.tag(doomed.runs[0].id, "x", note="y")
    store.tag(experiment=doomed.id, add="x", note="y")
    store.name_classes(doomed.runs[0].id, {1: "all"})
    deletion = store.delete(doomed.id)
    assert (deletion.deleted, deletion.spared) == (2, 2)
    assert toy.plain(store.experiment(kept.id)) == toy.plain(kept)
    assert store.runs()["stability"].max() == pytest.approx(0.06)
    store.delete(kept.id)
    tables = (
        "run experiment dataset experiment_run param scalar series artifact tag note class_name"
    )
    assert [name for name in tables.split() if sql(f"SELECT * FROM {name}")] == []
    assert toy.experiment(k=1).runs[0].id > doomed.runs[1].id, "an id must never be used again"


def test_deleting_frees_the_space():
    toy.experiment(k=1)
    small = Path("partita.db").stat().st_size
    toy.experiment(k="2-200")
    assert Path("partita.db").stat().st_size > 3 * small
    Store().delete(2)
    assert Path("partita.db").stat().st_size == small


def test_a_running_experiment_is_not_deleted(store):
    _, running = begun(store)
    assert store.experiment(running).status == "running"
    with pytest.raises(InputError, match="still running"):
        store.delete(running)


def test_a_silent_experiment_on_another_machine_is_interrupted(store, sql, monkeypatch):
    recorder, running = begun(store)
    sql("""UPDATE experiment SET process = '{"host": "elsewhere", "pid": 1, "born": 0}'""")
    assert store.experiment(running).status == "running"
    sql("UPDATE experiment SET last_seen = '2001-01-01 00:00:00.000000'")
    assert store.experiment(running).status == "interrupted"
    monkeypatch.setattr("partita.store.recorder.liveness.HEARTBEAT", timedelta(0))
    recorder.save([])
    assert store.experiment(running).status == "running"


def test_no_tag_is_lost_to_a_filter(store):
    [run] = toy.experiment(k=2, bootstrap=1).runs
    store.tag(run.follow_ups[0].id, "2024, pilot")
    assert store.runs("tag == 'pilot' and tag in ('2024')")["id"].tolist() == [run.id]
    with pytest.raises(InputError, match="in quotes"):
        store.runs("tag in (2024)")


@pytest.mark.parametrize("address", [":memory:", "sqlite:///:memory:"])
def test_asking_for_memory_leaves_no_file(address):
    with pytest.raises(InputError, match="--no-store"):
        toy.experiment(store=address)
    assert not Path(":memory:").exists()
