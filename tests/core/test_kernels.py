import os
import subprocess
import sys
from pathlib import Path

from partita.core.numerics.kernels import kernel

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


def test_a_kernel_runs_where_no_cache_can_be_kept():
    names = {}
    exec(compile("def double(x):\n    return 2 * x", "no such file", "exec"), names)
    assert kernel(names["double"])(21) == 42
