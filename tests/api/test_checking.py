from dataclasses import dataclass

import pandas as pd
import pytest

import partita
from partita.api.checking import examine
from partita.core.plugins.registry import Registry
from tests.plugin_examples import written

BUILT_IN = Registry().every()


@pytest.mark.parametrize("plugin", BUILT_IN, ids=lambda plugin: f"{plugin.kind}-{plugin.name}")
def test_each_built_in_keeps_its_contract(plugin):
    verdict = partita.check_plugin(plugin(truth="known") if "truth" in plugin.fields() else plugin)
    assert {clause.name: clause.status for clause in verdict.clauses}["determinism"] == "ok"


@pytest.mark.parametrize(
    ("kind", "name", "parameters"),
    [
        ("coefficient", "pearson", {"absolute": True}),
        ("criterion", "lance-williams", {"delta": -0.5, "epsilon": 1}),
        ("model", "mixed", {"variances": "equal"}),
        ("model", "gaussian", {"covariance": "full"}),
    ],
)
def test_built_ins_keep_it_at_other_parameters(kind, name, parameters):
    assert partita.check_plugin(Registry().named(kind, name)(**parameters)).passed


PAIR = "float(np.minimum(x / x.sum(), y / y.sum()).sum() ** self.power)"
COVARIANCE = "np.mean((x - x.mean()) * (y - y.mean()))\n\n    def null_moments(self, x, y):\n"
NAME = '    name = "'
OWN_SIMILARITY = """
class Own(partita.Similarity):
    def values(self):
        x, w = self.table.numbers(), self.table.weights
        return np.array([r(x[:, i], x[:, j], w) for i, j in zip(*np.triu_indices(self.p, 1))])

    def common_z(self):
        return self.s * np.sqrt(self.table.n - 1)

def r(x, y, w):
    both = ~np.isnan(x + y)
    c = np.cov(x[both], y[both], aweights=w[both])
    return c[0, 1] / np.sqrt(c[0, 0] * c[1, 1])

@dataclass"""
OWN = [
    ("\n@dataclass", OWN_SIMILARITY),
    (f"pair(self, x, y):\n        return {PAIR}", "similarity(self, t, seed): return Own(t)"),
]
DRAW = """def draw(self, table, parameters, classes, rng):
        drawn = rng.binomial(len(table.columns[0].categories) - 1, parameters["p"][classes])
        return dict(zip(table.names, drawn.T))

    def n_parameters("""
COEFFICIENTS = "return a * share, b * share, self.beta, 0"
REDUCIBLE = NAME, f"    reducible = True\n{NAME}"
EVENNESS = "evenness(np.bincount(labels, table.weights))"

FAULTS = {
    "overlap.py": [
        ("docstring", "no docstring", [('"""Mass that two profiles have in common."""', "")]),
        ("declaration", "default", [("power: float = 1.0", "power: float")]),
        ("data", "no formula", [("def pair", "def pairs")]),
        ("range", "gave nan", [(PAIR, "np.log(-x.sum())")]),
        ("range", "IndexError: index 99", [(PAIR, "x[99]")]),
        ("range", "outside its bounds of 0 to 0.5", [(NAME, f"    bounds = 0, 0.5\n{NAME}")]),
        ("determinism", "and then", [(PAIR, f"{PAIR} + 1e-12 * np.random.rand()")]),
        ("symmetry", "but s(y, x)", [(PAIR, "np.minimum(x, y).sum() / x.sum()")]),
        (
            "symmetry",
            "but s(y, x)",
            [("pair(self, x, y)", "matrix(self, t)"), (PAIR, "np.triu(np.cov(t.numbers().T))")],
        ),
        ("direction", "return −d", [(PAIR, "np.abs(x - y).mean()")]),
        ("direction", "scores the same", [(PAIR, "1.0")]),
        ("row order", "Reordering", [(PAIR, "-np.abs(np.diff(x) - np.diff(y)).mean()")]),
        (
            "pair and matrix",
            "where `matrix` gives",
            [(PAIR, f"{PAIR}\n    def matrix(self, t): return np.cov(t.numbers().T)")],
        ),
        (
            "null moments",
            "and sd 0.1",
            [(PAIR, f"{COVARIANCE}        return 0, x.var() * y.var()")],
        ),
        (
            "null moments",
            "have mean -0.",
            [(PAIR, f"{COVARIANCE}        return 0.06, x.var() * y.var() / (len(x) - 1)")],
        ),
        ("missing values", "NaN", [*OWN, ("~np.isnan(x + y)", "w >= 0")]),
        (
            "missing values",
            "where both are present",
            [*OWN, ("self.table.numbers()", "np.nan_to_num(self.table.numbers())")],
        ),
        ("weights", "bootstrap would be wrong", [*OWN, (", aweights=w[both]", "")]),
    ],
    "flexible_average.py": [
        ("range", "needs a method", [("def coefficients", "def coefs")]),
        ("range", "at 0 or above", [(COEFFICIENTS, "return 0.1, 0.1, -2, 0")]),
        (
            "range",
            "above 0",
            [(COEFFICIENTS, f"{COEFFICIENTS}\n    weight = lambda s, a, b: a - b")],
        ),
        (
            "determinism",
            "and then",
            [("share = (", "import random; share = random.uniform(0.9, 1) * (")],
        ),
        ("symmetry", "equal size", [(COEFFICIENTS, "return 0.7, 0.3, 0, 0")]),
        (
            "symmetry",
            "but weight(2, 1)",
            [(COEFFICIENTS, "return 0.5, 0.5, 0, 0\n    weight = lambda s, a, b: a")],
        ),
        ("reducibility", "depend on the order of the merges", [REDUCIBLE]),
        (
            "reducibility",
            "came nearer",
            [REDUCIBLE, (COEFFICIENTS, "return 0.4, 0.4, 0, 0")],
        ),
    ],
    "binomial.py": [
        ("data", "refuses each table", [("if not column.is_categorical", "if True")]),
        ("shapes", "first axis", [("(k, len(table.columns))", "(len(table.columns), k)")]),
        ("shapes", "n_parameters", [("return k * len", "return 2 * k * len")]),
        ("shapes", "NaN or infinite", [("return ways +", "return np.nan +")]),
        ("determinism", "Draw from the `rng`", [("rng.uniform", "np.random.uniform")]),
        ("determinism", "start the same", [("rng.uniform(0.2, 0.8", "rng.uniform(0.5, 0.5")]),
        ("range", "Keep the constant terms", [("return ways +", "return")]),
        (
            "symmetry",
            "Renumbering",
            [('parameters["p"].T', 'np.sort(parameters["p"], axis=0).T')],
        ),
        ("rising likelihood", "lowered", [("p.clip(", "(p**2).clip(")]),
        ("rising likelihood", "lowered", [("p = (w", "weights = weights > 0.5\n        p = (w")]),
        ("maximum", "changes each of them", [('{"p": p.clip', 'parameters or {"p": p.clip')]),
        (
            "draws",
            "do not follow",
            [("def n_parameters(", DRAW), ("[classes]", "[1 - classes]")],
        ),
        (
            "missing values",
            "the code −1",
            [("(top - codes) * (codes >= 0)", "top - np.maximum(codes, 0)")],
        ),
    ],
    "balance.py": [
        ("methods", "scores nothing", [("def of_", "def on_")]),
        ("methods", "'high'", [('"higher"', '"high"')]),
        ("range", "nan for k = 1", [("len(shares) == 1", "False")]),
        ("range", "outside its bounds", [(" / np.log(len(shares))", " * 9")]),
        ("range", "no value", [("return evenness(", "evenness(")]),
        ("range", "7 levels", [(EVENNESS, "partita.Score(levels=np.ones(7))")]),
        ("determinism", "Seed", [(EVENNESS, "np.random.rand()")]),
        ("symmetry", "Renumbering", [(EVENNESS, "np.mean(labels == 0)")]),
        ("missing values", "with missing cells", [(EVENNESS, "table.numbers().mean() / 99")]),
    ],
}


def plugin_in(file):
    registry = Registry([file])
    return next(each for each in registry.every() if registry.origins[each].endswith(file))


@pytest.mark.parametrize(
    ("file", "clause", "words", "edits"),
    [
        pytest.param(file, *fault, id=f"{file}-{fault[0]}")
        for file, faults in FAULTS.items()
        for fault in faults
    ],
)
def test_a_fault_is_put_in_words(file, clause, words, edits):
    with pytest.raises(AssertionError, match="breaks its contract") as caught:
        partita.check_plugin(plugin_in(written(file, *edits)))
    assert words in caught.value.verdict.failures[clause]
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("file", "clause", "edits"),
    [
        (
            "overlap.py",
            "null moments",
            [(PAIR, f"{COVARIANCE}        return 0, x.var() * y.var() / (len(x) - 1)")],
        ),
        ("overlap.py", "weights", OWN),
        ("flexible_average.py", "reducibility", [REDUCIBLE, ("-0.1,", "0.0,")]),
        ("binomial.py", "draws", [("def n_parameters(", DRAW)]),
    ],
)
def test_the_same_claims_pass_where_they_are_true(file, clause, edits):
    verdict = partita.check_plugin(plugin_in(written(file, *edits)))
    assert {each.name: each.status for each in verdict.clauses}[clause] == "ok"


def test_a_plugin_that_suits_no_sample_is_checked_on_the_authors_data():
    @dataclass(frozen=True)
    class Debts(partita.Coefficient):
        """Needs negative values."""

        name = "debts"

        def check(self, table):
            if (table.numbers() >= 0).any():
                raise partita.InputError("Debts are negative.")

        def pair(self, x, y):
            return -abs(x - y).mean()

    assert "Debts are negative" in examine(Debts).failures["data"]
    debts = pd.DataFrame(-partita.simulate("counts").data.iloc[:, 1:7].to_numpy() - 0.5)
    assert partita.check_plugin(Debts, debts).passed


def test_what_is_no_plugin_is_refused():
    with pytest.raises(partita.InputError, match="is no plugin"):
        partita.check_plugin(int)
