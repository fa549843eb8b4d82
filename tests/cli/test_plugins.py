import sys
import tomllib
from importlib import import_module
from pathlib import Path
from runpy import run_path

import pytest

from tests.plugin_examples import written


def test_the_list_has_kinds_parameters_and_origins(cli, cli_json):
    listed = cli_json("plugins", "list", "--plugin", written("overlap.py"))["plugins"]
    by_name = {(each["kind"], each["name"]): each for each in listed}
    assert by_name["criterion", "vl"]["parameters"] == {"epsilon": 1, "xi": 0.5}
    assert by_name["criterion", "vl"]["origin"] == "built in"
    assert by_name["coefficient", "overlap"]["origin"].endswith("overlap.py")
    mixtures = cli("plugins", "list", "mixtures").stdout
    assert "variances=free" in mixtures
    assert "pearson" not in mixtures


@pytest.mark.parametrize("kind", ["coefficient", "criterion", "mixture", "index"])
def test_a_new_package_passes_its_own_tests_and_the_commands_of_its_readme(kind, cli, monkeypatch):
    cli("plugins", "new", kind, f"my_{kind}")
    home, module = Path(f"partita-my-{kind}").resolve(), f"partita_my_{kind}"
    project = tomllib.loads((home / "pyproject.toml").read_text())["project"]
    assert list(project["entry-points"]["partita"].values()) == [module]
    monkeypatch.syspath_prepend(home / "src")
    try:
        code = import_module(module).__file__
        names = run_path(str(home / "tests" / f"test_{module}.py"))
    finally:
        sys.modules.pop(module, None)
    assert len([test() for name, test in names.items() if name.startswith("test_")]) == 2
    readme = (home / "README.md").read_text().splitlines()
    for words in (line.split()[1:] for line in readme if line.startswith("partita ")):
        if words[0] == "simulate":
            cli(*words, "--n", 60)
        else:
            quick = {
                "tree": "--permutations 0 --columns *ing*,*_up",
                "classes": "--k 2 --bootstrap 0",
            }
            cli(*words, "--plugin", code, *quick.get(words[0], "").split())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["new", "coeficient", "mine"], "Did you mean 'coefficient'?"),
        (["new", "coefficient", "../mine"], "cannot name a package"),
        (["new", "coefficient", "pearson"], "is taken"),
        (["new", "index", "my-index"], "letters, digits, _"),
        (["new", "index", "mine", "--folder", "."], "holds files already"),
        (["new", "index", "mine", "--folder", "notes.txt"], "file exists"),
        (["check", "pearsn"], "Did you mean 'pearson'?"),
        (["check", "gone.py"], "Cannot read the plugin file"),
        (["check", "vl", "--set", "xi=2"], "between 0 and 1"),
        (["list", "trees"], "no kind of plugin"),
    ],
)
def test_bad_requests_are_refused_and_write_nothing(cli, words, message):
    Path("notes.txt").write_text("mine")
    assert message in cli("plugins", *words, status=2).stderr
    assert [path.read_text() for path in Path().iterdir()] == ["mine"]


def test_a_check_fails_for_a_broken_contract_and_for_a_file_that_does_not_load(cli):
    lopsided = written("overlap.py", ("y / y.sum()", "y / x.sum()"))
    shown = " ".join(cli("plugins", "check", lopsided, status=1).stdout.split())
    assert "'overlap' breaks its contract" in shown
    assert "failed symmetry s(x, y) =" in shown
    Path("bad.py").write_text("import no_such")
    assert "1 could not be loaded" in cli("plugins", "check", "bad.py", status=1).stdout


def test_a_check_takes_names_and_parameters(cli_json):
    checked = cli_json("plugins", "check", "lance-williams", "--set", "alpha_a=0.5,0.7", status=1)
    assert [each["passed"] for each in checked["plugins"]] == [True, False]
