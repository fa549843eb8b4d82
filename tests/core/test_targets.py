import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from partita import InputError
from partita.report.overwriting import atomic_write, check_target


def test_an_input_is_refused_under_any_name(tmp_path):
    Path("data.csv").write_text("a")
    Path("soft.csv").symlink_to("data.csv")
    Path("hard.csv").hardlink_to("data.csv")
    for name in ["data.csv", tmp_path / ".." / tmp_path.name / "data.csv", "soft.csv", "hard.csv"]:
        with pytest.raises(InputError, match="one of the inputs"):
            check_target(name, [None, "data.csv"])


def test_stores_folders_and_absent_folders_are_refused():
    with closing(sqlite3.connect("runs.csv")) as database:
        database.execute("create table run (id)")
    for name, message in [("runs.csv", "database"), (".", "not a file"), ("no/a.csv", "no folder")]:
        with pytest.raises(InputError, match=message):
            check_target(name)
    with pytest.raises(InputError, match="one of the inputs"):
        check_target("new.db", ["new.db"])


@pytest.mark.parametrize(("fault", "raised"), [(OSError, InputError), (KeyboardInterrupt,) * 2])
def test_a_failed_write_changes_nothing(tmp_path, fault, raised):
    def write_half():
        with atomic_write("out.txt") as draft:
            draft.write_text("half")
            raise fault

    Path("out.txt").write_text("old")
    with pytest.raises(raised):
        write_half()
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out.txt": "old"}


def test_a_private_file_stays_private():
    Path("out.txt").touch(0o600)
    with atomic_write("out.txt") as draft:
        draft.write_text("new")
    assert (Path("out.txt").read_text(), Path("out.txt").stat().st_mode & 0o777) == ("new", 0o600)
