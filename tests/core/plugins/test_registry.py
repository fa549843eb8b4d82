from pathlib import Path

import pytest

import partita
from partita.core.plugins.registry import Registry
from tests.plugin_examples import SUBJECTS, SURVEY, written

ANY_TREE = "tree", SUBJECTS, "--columns", "B*,C*,D*", "--permutations", 0
QUICK_TREE = *ANY_TREE, "--criterion", "average"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("import numpy", "import no_such", "No module named 'no_such' (bad.py, line 2)"),
        ("return [Overlap]", "return [Overlap", "SyntaxError"),
        ("import partita\n", "import sys; sys.exit(3)\n", "SystemExit: 3"),
        ("return [Overlap]", "return [1 / 0]", "its hook failed with ZeroDivisionError"),
        ("return [Overlap]", "return Overlap", "must return a list of classes"),
        ("return [Overlap]", "return [Overlap()]", "is not a subclass of partita.Coefficient"),
        ("@partita.hookimpl\n", "", "it has no @partita.hookimpl"),
        ("partita_coefficients", "partita_coefficient", "Did you mean 'partita_coefficients'?"),
        ("partita_coefficients", "partita_criteria", "is not a subclass of partita.Criterion"),
        ('"overlap"', '"pearson"', "name 'pearson' is taken by partita itself"),
        ('"overlap"', '"auto"', "name 'auto' is taken by partita itself"),
        ('"overlap"', '"a,b"', "must be a letter and then"),
        ("name =", "name: str =", "with no annotation"),
        ("@dataclass(frozen=True)\n", "", "needs the line @dataclass(frozen=True)"),
        ("(frozen=True)", "", "needs the line @dataclass(frozen=True)"),
        ("power: float", "k: float", "has the name of one of partita's options"),
        ("power: float = 1.0", "power: tuple = (1,)", "must be a number, a text or a bool"),
    ],
)
def test_a_faulty_plugin_is_named_and_the_others_stay(old, new, words):
    registry = Registry([written("overlap.py", (old, new), to="bad.py"), written("balance.py")])
    assert set(registry.every()) == {*Registry().every(), registry.named("index", "balance")}
    (problem,) = registry.problems
    assert "bad.py" in problem.origin
    assert words in problem.fault


def test_an_analysis_goes_on_beside_a_broken_plugin(cli, cli_json, caplog):
    Path("bad.py").write_text("raise RuntimeError('oops')")
    assert cli_json(*QUICK_TREE, "--plugin", "bad.py")["runs"][0]["status"] == "done"
    assert "bad.py" in caplog.text
    refusal = cli(*QUICK_TREE, "--plugin", "bad.py", "--coefficient", "mine", status=2)
    assert "a plugin that was left out" in refusal.stderr


def test_of_two_files_with_one_name_the_first_is_used():
    registry = Registry([written("overlap.py"), written("overlap.py", ("1.0", "2.0"), to="b.py")])
    assert registry.named("coefficient", "overlap")().power == 1
    assert "is taken by" in registry.problems[0].fault


def test_an_index_cannot_overwrite_a_metric_of_the_analysis():
    taken = written("balance.py", ('"balance"', '"loglik"'))
    fit = partita.select_classes(SURVEY, k=2, starts=1, bootstrap=0, plugin=taken)[2]
    assert fit.metrics["loglik"] < -1000


def test_a_coefficient_that_gives_nan_fails_its_own_runs(cli_json):
    bad = written("overlap.py", ("return float(", "return np.nan * float("))
    runs = cli_json(*QUICK_TREE, "--plugin", bad, "--coefficient", "overlap,affinity", status=1)
    failed, done = runs["runs"]
    assert "Coefficient 'overlap' gave nan" in failed["error"]
    assert done["status"] == "done"


def test_a_criterion_that_gives_nan_fails_its_own_runs(cli_json):
    bad = written("flexible_average.py", ("share = (", "share = float('nan') * ("))
    both = "--criterion", "flexible-average,sl"
    failed, done = cli_json(*ANY_TREE, "--plugin", bad, *both, status=1)["runs"]
    assert "'flexible-average'" in failed["error"]
    assert done["status"] == "done"


def test_a_mixture_that_gives_nan_fails_its_own_runs(cli_json):
    bad = written("binomial.py", ("return ways +", "return np.nan +"))
    quick = "--k", 2, "--starts", 2, "--bootstrap", 0, "--model", "binomial,categorical"
    failed, done = cli_json("classes", SURVEY, "--plugin", bad, *quick, status=1)["runs"]
    assert "Model 'binomial'" in failed["error"]
    assert done["status"] == "done"


@pytest.mark.parametrize(
    "result", ["np.nan", "1 / 0", "'high'", "partita.Score(1, artifact={1})", "np.ones(3)"]
)
def test_a_faulty_index_costs_only_its_column_and_is_named_once(result, cli_json, caplog):
    bad = written("balance.py", ("evenness(np.bincount(tree.labels))", result))
    runs = cli_json(*QUICK_TREE, "--plugin", bad, "--k", "2,3", "--jobs", 1)["runs"]
    for run in runs:
        assert (run["status"], run["metrics"]["balance"]) == ("done", None)
        assert "Index 'balance'" in run["undefined"]["balance"]
    assert caplog.text.count("Index 'balance'") == 1
