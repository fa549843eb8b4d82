import os
import subprocess
import sys
from pathlib import Path

import pytest

from partita.core.numerics.kernels import _digest, _source, kernel

HEAD = "from partita.core.numerics.kernels import kernel\n"


def test_a_change_to_a_called_kernel_in_another_file_is_not_stale():
    caller = "from inner import inner\n@kernel\ndef outer():\n    return inner()\nprint(outer())"
    Path("outer.py").write_text(HEAD + caller)
    for value in ("1", "22"):
        Path("inner.py").write_text(f"{HEAD}@kernel\ndef inner():\n    return {value}\n")
        environment = os.environ | {"NUMBA_CACHE_DIR": "cache"}
        assert subprocess.check_output([sys.executable, "outer.py"], env=environment).split() == [
            value.encode()
        ]
    assert list(Path("cache").rglob("*outer*.nbi"))


def test_a_cache_that_names_a_module_which_has_moved_is_replaced():
    environment = os.environ | {"NUMBA_CACHE_DIR": "cache"}
    for home in ("before", "after"):
        pair = "import typing\nclass Pair(typing.NamedTuple):\n    a: int\n    b: int\n"
        Path(f"{home}.py").write_text(pair)
        use = "@kernel\ndef total(pair):\n    return pair.a + pair.b\nprint(total(Pair(1, 2)))"
        Path("user.py").write_text(f"{HEAD}from {home} import Pair\n{use}")
        assert subprocess.check_output([sys.executable, "user.py"], env=environment).strip() == b"3"
        Path(f"{home}.py").unlink()


def test_a_kernel_runs_where_no_cache_can_be_kept():
    names = {}
    exec(compile("def double(x):\n    return 2 * x", "no such file", "exec"), names)
    assert kernel(names["double"])(21) == 42


@pytest.mark.parametrize(
    ("imported", "used", "defined"),
    [
        ("from limits import MOST", "MOST", "MOST = {}"),
        ("import limits", "limits.MOST", "MOST = {}"),
        ("from limits import TABLE", "TABLE[0]", "import numpy\nTABLE = numpy.array([{}])"),
    ],
)
def test_the_cache_key_follows_imported_constants_and_not_the_folder(
    imported, used, defined, tmp_path, monkeypatch
):
    def digest(folder, value):
        Path(folder).mkdir()
        Path(folder, "limits.py").write_text(defined.format(value))
        code = f"{HEAD}{imported}\n@kernel\ndef most():\n    return {used}\n"
        Path(folder, "user.py").write_text(code)
        monkeypatch.syspath_prepend(tmp_path / folder)
        try:
            return _digest(__import__("user").__name__)
        finally:
            del sys.modules["user"], sys.modules["limits"]
            _source.cache_clear()

    assert digest("a", 1) == digest("b", 1) != digest("c", 2)
