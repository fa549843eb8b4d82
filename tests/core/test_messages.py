import ast
import json
import pickle
import re
import shlex
import sqlite3
import tomllib
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import partita
from partita.cli.main import main
from partita.core.messages import as_command, as_key, as_keyword, option, spelled, spelling
from partita.store import Store

SOURCE = Path(partita.__file__).parent
MARKS = re.compile(r"[\ufdd0\ufdd1]|\\ufdd[01]")


@pytest.fixture(autouse=True)
def _python_spelling():
    with spelling(as_keyword):
        yield


@pytest.fixture
def survey():
    """The reader leaves one column out, with a note that names an option."""
    data = partita.simulate(n=80, items=4)[0].assign(**{"--keep it": 1})
    data.to_csv("a.csv", index=False)
    return "a.csv"


@pytest.mark.parametrize(
    ("mark", "command", "keyword", "key"),
    [
        (option("survey_weight"), "--survey-weight", "survey_weight=", "`survey_weight`"),
        (option("matrix", True), "--matrix", "matrix=True", "matrix = true"),
        (option("bootstrap", 0), "--bootstrap 0", "bootstrap=0", "bootstrap = 0"),
        (
            option("missing", [8, 9]),
            "--missing 8 --missing 9",
            "missing=[8, 9]",
            "missing = [8, 9]",
        ),
        (option("set", a="full"), "--set a=full", 'set={"a": "full"}', 'set = {"a" = "full"}'),
    ],
)
def test_each_interface_has_its_spelling(mark, command, keyword, key):
    spellings = as_command, as_keyword, as_key
    assert [spelled(mark, how) for how in spellings] == [command, keyword, key]


@given(st.text(st.characters(exclude_categories=["Cs", "Cc"])))
def test_a_value_is_spelled_so_that_it_can_be_typed(name):
    mark = option("weight", name)
    assert shlex.split(spelled(mark, as_command)) == ["--weight", name]
    assert ast.literal_eval(spelled(mark, as_keyword).removeprefix("weight=")) == name
    assert tomllib.loads(spelled(mark, as_key)) == {"weight": name}


def test_an_error_is_spelled_for_its_reader_and_lists_its_options(survey, cli):
    with pytest.raises(partita.InputError, match=r"Give weight= .* or survey_weight= ") as raised:
        partita.read_table(survey, weight="a", survey_weight="b")
    assert pickle.loads(pickle.dumps(raised.value)).options == ("weight", "survey_weight")
    said = cli("inspect", survey, "--weight", "a", "--survey-weight", "b", status=2).stderr
    assert "or --survey-weight (" in said
    keys = "analysis = 'table'\ndata = 'a.csv'\nweight = 'a'\nsurvey_weight = 'b'"
    Path("s.toml").write_text(keys)
    assert "or `survey_weight` (" in cli("sweep", "s.toml", status=2).stderr
    Path("s.toml").write_text("analysis = 'table'\ndata = 'a.csv'")
    said = cli("sweep", "s.toml", "--no-store", "--store", "x", status=2).stderr
    assert "--no-store keeps nothing" in said


def test_a_users_own_text_is_not_respelled(survey):
    notes = " ".join(partita.read_table(survey).notes)
    assert "--keep it" in notes
    assert 'keep="constant"' in notes


def test_stored_text_is_plain_for_other_programs_and_spelled_for_each_reader(survey, cli):
    study = partita.select_classes(survey, k=2, bootstrap=0, index="truth_ari")
    stored = Store().experiment(1)
    for experiment in (study.experiment, stored):
        assert "leave out k= to" in " ".join(experiment.conclusion.reasons)
        assert 'keep="constant"' in " ".join(experiment.datasets[0].notes)
        assert 'truth="COL"' in experiment.runs[0].outcome.undefined["truth_ari"]
    shown = cli("show", "--experiment", 1, "--json").stdout
    assert "leave out --k to" in " ".join(json.loads(shown)["reasons"])
    cli("report", "--report", "a.tex")
    study.report("a.html")
    with closing(sqlite3.connect("partita.db")) as database:
        assert (
            "leave out --k to" in database.execute("SELECT reasons FROM experiment").fetchone()[0]
        )
        dumped = "\n".join(database.iterdump())
    pages = [Path(name).read_text(encoding="utf-8") for name in ("a.tex", "a.html")]
    for text in (shown, dumped, repr(study), study._repr_html_(), *pages):
        assert not MARKS.search(text)


def test_no_flag_is_written_out_below_the_interfaces():
    found = [
        f"{path}: {line}"
        for package in ("core", "plugins", "store")
        for path in (SOURCE / package).rglob("*.py")
        if path.name != "messages.py"
        for line in path.read_text(encoding="utf-8").splitlines()
        if re.search(r"(?<![-\w])--[a-z{]", line)
    ]
    assert not found


def test_every_option_that_a_message_names_exists():
    def flags(command):
        below = command.list_commands(None) if hasattr(command, "list_commands") else ()
        own = {name for each in command.params for name in each.opts}
        return own.union(*(flags(command.get_command(None, name)) for name in below))

    source = "".join(path.read_text(encoding="utf-8") for path in SOURCE.rglob("*.py"))
    named = set(re.findall(r"""(?<![.\w])option\(["'](\w+)""", source))
    assert len(named) > 30
    assert {as_command(name, None) for name in named} <= flags(main)
