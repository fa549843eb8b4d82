"""A plugin file that a store names is run only when the user names it too."""

import sys
from pathlib import Path

import pytest

import partita
from partita.core.plugins.files import MODULE_PREFIX
from partita.report.catalogue import plots_of
from tests.api.test_sweeps import answers

PLUGIN = """
import dataclasses, partita
from partita.core.plugins.registry import installed_plugins

open("ran", "w").close()

@dataclasses.dataclass(frozen=True)
class Model(installed_plugins().named("model", "categorical")):
    name = "mine"

@dataclasses.dataclass(frozen=True)
class Coefficient(installed_plugins().named("coefficient", "pearson")):
    name = "mine"

@partita.hookimpl
def partita_mixtures():
    return [Model]

@partita.hookimpl
def partita_coefficients():
    return [Coefficient]
"""
RAN = Path("ran")
CLASSES = ["classes", "a.csv", "--k", 2, "--bootstrap", 0]
TREE = ["tree", "a.csv", "--criterion", "average", "--permutations", 0]


def forget():
    """As in a new process."""
    for name in [name for name in sys.modules if name.startswith(MODULE_PREFIX)]:
        del sys.modules[name]
    RAN.unlink(missing_ok=True)


@pytest.fixture
def store_with_plugin(cli):
    def run(*words):
        answers().to_csv("a.csv", index=False)
        Path("mine.py").write_text(PLUGIN)
        forget()
        cli(*words, "--plugin", "mine.py")
        assert RAN.exists()
        forget()

    return run


def test_a_run_that_used_no_plugin_needs_none(store_with_plugin, cli):
    store_with_plugin(*CLASSES)
    for words in (["rerun", 1], ["predict", 1, "a.csv"], ["show", 1], ["show", "--robustness"]):
        assert "--plugin" not in cli(*words).stderr
    assert not RAN.exists()


@pytest.mark.parametrize("words", [["rerun", 1], ["predict", 1, "a.csv"]])
def test_a_run_that_used_one_says_which_to_name(store_with_plugin, cli, words):
    store_with_plugin(*CLASSES, "--model", "mine")
    assert f"--plugin {Path('mine.py').resolve()}" in cli(*words, status=2).stderr
    assert not RAN.exists()
    cli(*words, "--plugin", "mine.py")
    assert RAN.exists()


def test_a_plot_that_needs_one_is_left_out_until_it_is_named(
    store_with_plugin, cli, monkeypatch, caplog
):
    monkeypatch.setattr(
        "partita.report.files.plots_of",
        lambda part: [plot for plot in plots_of(part) if plot.name == "similarity"],
    )
    store_with_plugin(*TREE, "--coefficient", "mine")
    words = ["report", "--plots", "figures", "--plot-format", "svg"]
    cli(*words)
    assert f"--plugin {Path('mine.py').resolve()}" in caplog.text
    assert not RAN.exists()
    cli(*words, "--plugin", "mine.py")
    assert Path("figures/similarity.svg").exists()


def test_a_result_keeps_the_code_that_it_was_fitted_with():
    Path("mine.py").write_text(PLUGIN)
    fit = partita.select_classes(answers(), k=2, bootstrap=0, model="mine", plugin="mine.py")
    Path("mine.py").write_text("raise SystemExit")
    assert fit.recommended.posteriors.shape == (len(answers()), 2)
