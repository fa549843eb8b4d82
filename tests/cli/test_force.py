"""No command or call replaces a file of the user's unless it is forced to."""

from pathlib import Path

import pytest

import partita
from tests.api.test_sweeps import answers

CLASSES = ["classes", "a.csv", "--k", "2", "--bootstrap", "0", "--no-store"]
TREE = ["tree", "a.csv", "--criterion", "average", "--permutations", "0", "--no-store"]
RAW = b"id,q1\n1,2\n"


@pytest.fixture(autouse=True)
def _data_and_no_plots(monkeypatch):
    answers().to_csv("a.csv", index=False)
    monkeypatch.setattr("partita.report.files.page_html", lambda *_: "<p>page</p>")


@pytest.mark.parametrize(
    "words",
    [
        [*CLASSES, "--export", "wave.csv"],
        [*CLASSES, "--report", "wave.html"],
        [*TREE, "--export", "wave.xlsx"],
        [*TREE, "--export", "wave.nwk"],
        [*TREE, "--export-scores", "wave.sav"],
        ["table", "a.csv", "--columns", "q1,q2", "--export", "wave.parquet"],
        ["simulate", "--export", "wave.csv"],
        ["simulate", "--truth", "wave.csv"],
        ["predict", "1", "a.csv", "--export", "wave.csv"],
        ["report", "-o", "wave.html"],
    ],
    ids=" ".join,
)
def test_commands(cli, words):
    if words[0] in ("predict", "report"):
        cli(*CLASSES[:-1])
    target = Path(words[-1])
    target.write_bytes(RAW)
    assert "--force" in cli(*words, status=2).stderr
    assert target.read_bytes() == RAW
    cli(*words, "--force")
    assert target.read_bytes() != RAW
    cli(*words)


def test_python_calls():
    fit = partita.select_classes("a.csv", k=2, bootstrap=0).recommended
    tree = partita.cluster_variables("a.csv", criterion="average", permutations=0)

    def predict(path, **force):
        partita.predict(fit.id, "a.csv", export=path, **force)

    writers = [fit.export, tree.export, tree.export_scores, predict]
    for write, name in [*((each, "wave.csv") for each in writers), (fit.report, "wave.html")]:
        Path(name).write_bytes(RAW)
        with pytest.raises(partita.InputError, match="--force"):
            write(name)
        assert Path(name).read_bytes() == RAW
        write(name, force=True)
        assert Path(name).read_bytes() != RAW


def test_no_plot_is_saved_if_one_would_replace_a_picture_of_the_users(cli, monkeypatch):
    monkeypatch.setattr("partita.report.files.figure_of", lambda *_: None)
    monkeypatch.setattr("partita.report.files.save", lambda _, path, ending: path.write_text("new"))
    mine = Path("figures/similarity.png")
    mine.parent.mkdir()
    mine.write_bytes(RAW)
    assert "--force" in cli(*TREE, "--plots", "figures", status=2).stderr
    assert {path: path.read_bytes() for path in mine.parent.iterdir()} == {mine: RAW}
    cli(*TREE, "--plots", "figures", "--force")
    assert mine.read_text() == "new"
    cli(*TREE, "--plots", "figures")
