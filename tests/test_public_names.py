import ast
import subprocess
import sys
from pathlib import Path

import partita


def test_type_checkers_see_each_public_name_where_it_lives():
    tree = ast.parse(Path(partita.__file__).read_text())
    block = next(node for node in tree.body if isinstance(node, ast.If))
    declared = {name.asname: line.module for line in block.body for name in line.names}
    assert declared == {name: f"partita.{home}" for name, home in partita._HOMES.items()}
    assert all(getattr(partita, name) is not None for name in partita.__all__)


def test_importing_the_package_imports_nothing_heavy():
    code = "import sys, partita; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
