import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import partita
from partita.cli.main import main


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (
            ["classes", "a.csv", "--export", "a.csv", "--export=b.csv"],
            "--export is given twice",
        ),
        (["inspect", "a.csv", "--where", "a > 1", "--where", "b > 1"], "--where is given twice"),
        (["clases"], "Did you mean 'classes'"),
        (["classes", "my", "file.csv"], "Put quotes around"),
        (["classes", "--nothing"], "No such option"),
    ],
)
def test_mistakes_in_a_command_line_are_named(cli, words, message):
    assert message in cli(*words, status=2).stderr


def test_a_repeatable_option_may_be_repeated(cli_json):
    Path("a.csv").write_text("a,b\n" + "1,2\n2,1\n8,1\n1,9\n" * 5)
    assert (
        cli_json("classes", "a.csv", "--k", 1, "--missing", 8, "--missing", 9)["runs"][0][
            "metrics"
        ]["n_params"]
        == 2
    )


def test_output_is_utf_8_whatever_the_code_page():
    line = [sys.executable, "-m", "partita", "classes", "--help"]
    output = subprocess.check_output(line, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "k − 1" in output.decode()


def test_help_lists_each_command_with_its_summary(cli):
    listed = " ".join(cli("--help").stdout.split())
    for name in main.list_commands(None):
        assert f"{name} {main.get_command(None, name).get_short_help_str(200)}" in listed


def test_help_imports_nothing_heavy():
    code = "import sys; from partita.cli.main import main; main(['--help'], standalone_mode=False)"
    code += "; sys.exit(bool({'numpy', 'rich', 'sqlalchemy', 'pluggy'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


def test_a_file_of_one_byte_is_not_taken_for_a_new_store(cli):
    partita.simulate(n=50)[0].to_csv("a.csv", index=False)
    Path("notes").write_text("x")
    assert "not a partita" in cli("classes", "a.csv", "--k", 1, "--store", "notes", status=2).stderr
    assert Path("notes").read_text() == "x"


def test_keywords_from_elsewhere_point_to_ours():
    data = partita.simulate(n=50)[0]
    with pytest.raises(partita.InputError, match="Use k"):
        partita.select_classes(data, n_classes=3)
    with pytest.raises(partita.InputError, match="not their values"):
        partita.select_classes(data, covariates=data.item_1)


def test_on_windows_a_pattern_of_columns_is_not_matched_against_files(monkeypatch):
    Path("often_notes.txt").touch()
    Path("a.csv").write_text("often_a,often_b,c\n" + "1,2,1\n2,1,2\n" * 10)
    monkeypatch.setattr("click.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["partita", "inspect", "a.csv", "--columns", "often_*"])
    with pytest.raises(SystemExit) as ending:
        main()
    assert ending.value.code == 0
