"""Whole commands against the import of a library, with kernels and bytecode cached."""

import compileall
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import partita
from benchmarks.harness import (
    PARTITA,
    Row,
    command_seconds,
    data_file,
    peer_program,
    within,
)


def rows() -> Iterator[Row]:
    compileall.compile_dir(Path(partita.__file__).parent, quiet=1)
    click = command_seconds([sys.executable, "-c", "import click"], 20)
    ours = command_seconds([PARTITA, "--help"], 20)
    yield within("`partita --help`, against importing click", ours, click, 2)

    fit = [PARTITA, "classes", data_file("gss82.csv"), "--k", 3, "--bootstrap", 0]
    stepmix = command_seconds([peer_program("python"), "-c", "import stepmix.stepmix"], 7)
    with TemporaryDirectory() as folder:
        # A new store each time: in an old one the fit would be found, not computed.
        stores = (Path(folder, f"{number}.db") for number in count())
        ours = min(command_seconds([*fit, "--store", next(stores)], 1) for _ in range(7))
    work = "`partita classes gss82.csv --k 3 --bootstrap 0`, against importing StepMix"
    yield within(work, ours, stepmix, 1.5)
