import re
from pathlib import Path

import partita


def test_the_demo_finds_the_truth_and_leaves_the_users_files_alone(cli, monkeypatch):
    mine = [Path(name) for name in ("partita-demo/report.html", "survey.csv", "partita.db")]
    Path("partita-demo").mkdir()
    for path in mine:
        path.write_text("mine")
    monkeypatch.setenv("PARTITA_STORE", str(Path("my.db").resolve()))
    printed = cli("demo").stdout
    assert [path.read_text() for path in mine] == ["mine"] * 3
    assert not Path("my.db").exists()

    classes, tree, chained, even = map(float, re.findall(r": ARI\s+(-?\d\.\d+)", printed))
    assert classes > 0.95
    assert tree == 1
    assert even > chained + 0.5
    assert str(Path("partita-demo-2/report.html")) in printed
    page = Path("partita-demo-2/report.html").read_text(encoding="utf-8")
    assert all(words in page for words in ("BIC", "clear_lectures", "column_01", "epsilon"))

    # The printed commands are those of the demo: they find their runs in its store.
    monkeypatch.chdir("partita-demo-2")
    monkeypatch.delenv("PARTITA_STORE")
    before = len(partita.Store().runs())
    commands = re.findall(r"^\$ partita (.*?)(?: --report.*)?$", printed, re.M)
    assert len([cli(*command.split()) for command in commands]) == 3
    assert len(partita.Store().runs()) == before


def test_a_folder_that_holds_files_is_refused(cli):
    Path("notes.txt").touch()
    assert "holds files already" in cli("demo", "--folder", ".", status=2).stderr
