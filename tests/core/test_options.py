import inspect
import shlex
import subprocess
import sys

import numpy as np
import pytest

import partita
from partita.cli.main import main
from partita.core.classes.options import ClassOptions
from partita.core.options import kinds
from partita.core.options.analyses import analyses
from partita.core.options.declaration import declare, offered
from partita.core.options.reading import ReadOptions
from partita.core.options.running import RunOptions
from partita.report.builders import builder_of
from partita.report.reproduction import repeating
from partita.report.subject import Subject
from partita.store import Store

CLASSES = [*analyses().values(), ReadOptions, RunOptions]
VALUES = [-1, 0, 3, 0.5, float("nan"), True, "x", "", "2-4", "a,b", [], [1, "a"], {"a": 1}]


@pytest.mark.parametrize("analysis", analyses())
def test_the_command_and_the_function_have_every_option(analysis):
    classes = analyses()[analysis], ReadOptions, RunOptions
    command = main.get_command(None, analysis)
    assert offered("command", *classes).keys() <= {each.name for each in command.params}
    function = getattr(partita, builder_of(analysis).function)
    assert list(inspect.signature(function).parameters) == ["data", *offered("python", *classes)]
    for name in offered("python", *classes):
        assert f"\n{name} : " in function.__doc__.partition("Parameters\n----------")[2]


def test_no_public_function_hides_its_keywords():
    functions = filter(inspect.isfunction, (getattr(partita, name) for name in partita.__all__))
    for function in functions:
        parameters = inspect.signature(function).parameters.values()
        assert all(each.kind != each.VAR_KEYWORD for each in parameters), function


@pytest.mark.parametrize("holder", CLASSES)
def test_a_value_is_refused_by_name_or_parsed_for_good(holder):
    for name, declared in holder.declared.items():
        for value in VALUES:
            try:
                parsed = declared.parse(value)
            except partita.InputError as error:
                parsed = error
            if isinstance(parsed, partita.InputError):
                assert parsed.options == (name,)
            else:
                assert declared.parse(parsed) == parsed


@pytest.mark.parametrize(
    ("name", "given", "parsed"),
    [
        ("k", "1-3,5", [1, 2, 3, 5]),
        ("k", np.arange(2, 4), [2, 3]),
        ("bootstrap", "20", 20),
        ("tol", "1e-6", 1e-6),
        ("model", ("gaussian,mixed", "poisson"), ["gaussian", "mixed", "poisson"]),
        ("covariates", "age, in years", ["age, in years"]),
        ("set", ("a=1", "a=2"), {"a": "1,2"}),
    ],
)
def test_values_are_parsed(name, given, parsed):
    assert ClassOptions(**{name: given}).given() == {name: parsed}


@pytest.mark.parametrize(
    ("analysis", "name", "value"),
    [
        ("table", "search", "x"),
        ("table", "model", 3),
        ("tree", "matrix", "false"),
        ("tree", "groups", ["a", "b"]),
        ("classes", "tol", 0),
        ("classes", "bootstrap", True),
        ("classes", "errors", "x"),
    ],
)
def test_a_value_of_the_wrong_type_is_refused(analysis, name, value):
    with pytest.raises(partita.InputError) as raised:
        partita.sweep({"analysis": analysis, "data": "a.csv", name: value})
    assert raised.value.options == (name,)


def test_a_class_adds_and_drops_options():
    class Other(ClassOptions):
        waves: int = declare(kinds.Whole(2, 9), "Waves.", default=2)
        blrt = 0

    assert Other(waves="3", k=2).given() == {"waves": 3, "k": [2]}
    with pytest.raises(partita.InputError, match="no option 'blrt'"):
        Other(blrt=5)


def test_repeated_lists_add_up_and_the_repeat_command_gives_the_same_runs(cli, cli_json):
    partita.simulate(n=60, items=4)[0].to_csv("a.csv", index=False)
    words = "--columns item_1,item_2 --columns item_3 --k 1,2 --bootstrap 0 --missing 9"
    first = cli_json("classes", "a.csv", *words.split())
    stored = Store().experiment(1)
    assert len(stored.datasets[0].variables) == 3
    command = repeating(Subject(stored, []))
    assert "--k 1-2" in command
    assert cli_json(*shlex.split(command)[1:])["runs"] == first["runs"]


@pytest.mark.parametrize("command", [*analyses(), "sweep", "simulate", "predict"])
def test_a_commands_help_imports_nothing_heavy(command):
    code = f"import sys; from partita.cli.main import main; main([{command!r}, '--help'], "
    code += "standalone_mode=False); sys.exit(bool({'numpy', 'rich', 'pluggy'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
