"""After an edit, no stored result of the old code comes back."""

import importlib
import json
import os
import py_compile
import subprocess
import sys
import time
from pathlib import Path

import pytest

import partita
from partita.core.plugins.registry import Registry
from partita.core.plugins.versions import code_version
from tests.plugin_examples import SUBJECTS, written

TREE = {"columns": "B*,C*,D*", "criterion": "average", "permutations": 0}
VALUE = "evenness(np.bincount(tree.labels))"


def balance(plugin):
    run = partita.cluster_variables(SUBJECTS, plugin=plugin, **TREE).run
    return run.id, run.metrics["balance"]


def put(path, text):
    """With a time stamp of its own, as Python's bytecode cache sees whole seconds only."""
    before = Path(path).stat().st_mtime if Path(path).exists() else time.time() - 3600
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)
    os.utime(path, (before + 2, before + 2))


@pytest.fixture
def helper(tmp_path, monkeypatch):
    """The name of a module of the author's, which is forgotten after the test."""
    monkeypatch.syspath_prepend(tmp_path)
    yield "authors_helper"
    sys.modules.pop("authors_helper", None)


def test_a_file_is_known_by_its_content():
    first = balance(written("balance.py", (VALUE, "0.1")))
    assert balance(written("balance.py", (VALUE, "0.2")))[1] == 0.2
    assert balance(written("balance.py", (VALUE, "0.1"), to="moved.py")) == first


def test_a_module_that_changes_under_a_running_python_is_never_reused(helper, caplog):
    put(f"{helper}.py", "VALUE = 0.1")
    edits = (VALUE, f"{helper}.VALUE"), ("import partita", f"import partita, {helper}")
    plugin = written("balance.py", *edits)
    first = balance(plugin)
    assert balance(plugin) == first
    assert not caplog.text
    put(f"{helper}.py", "VALUE = 0.2")
    still_old = balance(plugin)
    assert "restart Python" in caplog.text
    importlib.reload(sys.modules[helper])
    reloaded = balance(plugin)
    assert (still_old[1], reloaded[1]) == (0.1, 0.2)
    assert len({first[0], still_old[0], reloaded[0]}) == 3


def test_an_edit_between_import_and_first_use_is_noticed(helper):
    put(f"{helper}.py", "VALUE = 0.1")
    importlib.import_module(helper)
    Path(f"{helper}.py").write_text("VALUE = 0.2")
    plugin = written("balance.py", ("import partita", f"import partita, {helper}"))
    first, again = (code_version(Registry([plugin]).named("index", "balance")) for _ in range(2))
    assert first != again


def test_bytecode_of_the_same_second_and_size_is_not_run(helper):
    path, second = Path(f"{helper}.py"), int(time.time()) - 3600
    path.write_text("VALUE = 0.1")
    os.utime(path, (second, second + 0.1))
    os.utime(py_compile.compile(path), (second, second + 0.2))
    path.write_text("VALUE = 0.2")
    os.utime(path, (second, second + 0.3))
    edits = (VALUE, f"{helper}.VALUE"), ("import partita", f"import partita, {helper}")
    assert balance(written("balance.py", *edits))[1] == 0.2


def test_any_module_of_an_installed_package_counts(tmp_path):
    """As an editable install has it: metadata on the path, and the code where it is edited."""
    put("site/mine-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: mine\nVersion: 1\n")
    put("site/mine-1.dist-info/entry_points.txt", "[partita]\nmine = mine.hooks\nbad = gone\n")
    lazily = "from .deep import sums\n        return sums.VALUE"
    put("site/mine/hooks.py", Path(written("balance.py", (f"return {VALUE}", lazily))).read_text())
    put("site/mine/deep/sums.py", "from shared_code import BASE\nVALUE = BASE + 0.25")
    put("site/shared_code.py", "BASE = 0")

    def run():
        options = [word for name, value in TREE.items() for word in (f"--{name}", str(value))]
        done = subprocess.run(
            [sys.executable, "-m", "partita", "tree", SUBJECTS, "--json", *options],
            env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
            capture_output=True,
            text=True,
            check=True,
        )
        assert "Left out a plugin of mine (gone)" in done.stderr
        (found,) = json.loads(done.stdout)["runs"]
        return found["id"], found["metrics"]["balance"]

    first = run()
    put("site/mine/deep/sums.py", "from shared_code import BASE\nVALUE = BASE + 0.75")
    assert (first[1], run()[1]) == (0.25, 0.75)
    put("site/mine/deep/sums.py", "from shared_code import BASE\nVALUE = BASE + 0.25")
    assert run() == first
    put("site/shared_code.py", "BASE = 0.25")
    assert run()[1] == 0.5
