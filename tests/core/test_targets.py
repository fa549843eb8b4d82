import os
import sqlite3
import subprocess
import sys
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
            check_target(name, [None, "data.csv"], force=True)


def test_stores_folders_and_absent_folders_are_refused():
    with closing(sqlite3.connect("runs.csv")) as database:
        database.execute("create table run (id)")
    for name, message in [("runs.csv", "database"), (".", "not a file"), ("no/a.csv", "no folder")]:
        with pytest.raises(InputError, match=message):
            check_target(name, force=True)
    with pytest.raises(InputError, match="one of the inputs"):
        check_target("new.db", ["new.db"])


@pytest.mark.parametrize(("fault", "raised"), [(OSError, InputError), (KeyboardInterrupt,) * 2])
def test_a_failed_write_changes_nothing(tmp_path, fault, raised):
    def write_half():
        with atomic_write("out.txt", force=True) as draft:
            draft.write_text("half")
            raise fault

    Path("out.txt").write_text("old")
    with pytest.raises(raised):
        write_half()
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out.txt": "old"}


def test_a_private_file_stays_private():
    Path("out.txt").touch(0o600)
    with atomic_write("out.txt", force=True) as draft:
        draft.write_text("new")
    assert (Path("out.txt").read_text(), Path("out.txt").stat().st_mode & 0o777) == ("new", 0o600)


def test_only_a_file_that_is_as_partita_wrote_it_there_is_replaced():
    for text in ("first", "second"):
        with atomic_write("out.txt") as draft:
            draft.write_text(text)
    assert Path("out.txt").read_text() == "second"
    Path("copy.txt").write_text("second")
    Path("out.txt").write_text("edited")
    for name in ("out.txt", "copy.txt"):
        with pytest.raises(InputError, match="--force"):
            check_target(name)


def test_a_file_is_written_where_no_record_can_be_kept(tmp_path, monkeypatch):
    Path("state").touch()
    monkeypatch.setattr("partita.report.written.user_state_path", lambda *_, **__: Path("state"))
    with atomic_write("out.txt") as draft:
        draft.write_text("new")
    assert Path("out.txt").read_text() == "new"
    with pytest.raises(InputError, match="--force"):
        check_target("out.txt")


def test_a_new_file_is_made_in_its_own_folder_and_so_has_that_folders_rights(tmp_path):
    with atomic_write("out.txt") as draft:
        draft.touch(0o600)
    Path("plain.txt").touch()
    assert Path("out.txt").stat().st_mode == Path("plain.txt").stat().st_mode


def test_a_killed_write_leaves_nothing_beside_the_target(tmp_path_factory):
    code = (
        "import os\nfrom partita.report.overwriting import atomic_write\n"
        "with atomic_write('out.txt') as draft:\n    draft.write_text('half')\n    os._exit(9)"
    )
    environment = os.environ | {"TMPDIR": str(tmp_path_factory.mktemp("temporary"))}
    assert subprocess.run([sys.executable, "-c", code], env=environment).returncode == 9
    assert not list(Path().iterdir())
