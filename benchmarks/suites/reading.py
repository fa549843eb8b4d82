"""Reading and coding, against pandas.read_csv, which only reads."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from benchmarks.harness import PARTITA, Row, timed, within
from partita import read_table

ROWS, ITEMS = 1_000_000, 30
WORDS = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
DIGITS = ["1", "2", "3", "4", "5"]
FORMS = {
    "codes": ([*DIGITS, "3"], False),
    "codes, blanks and an id": ([*DIGITS, ""], True),
    "codes and NA, as R writes": ([*DIGITS, "NA"], True),
    "words": ([*WORDS, ""], True),
}


def write_survey(path: Path, cells: list[str], with_id: bool) -> None:
    """Five classes answer five-point items; the last of the `cells` stands in 3% of places."""
    rng = np.random.default_rng(0)
    member = rng.integers(5, size=ROWS)
    columns = {"id": pa.array(np.arange(ROWS) + 1)} if with_id else {}
    for item in range(ITEMS):
        usual = rng.permutation(5)[member]
        codes = np.where(rng.random(ROWS) < 0.5, usual, rng.integers(5, size=ROWS))
        codes[rng.random(ROWS) < 0.03] = 5
        columns[f"Q{item + 1}"] = pa.DictionaryArray.from_arrays(codes.astype(np.int8), cells)
    csv.write_csv(pa.table(columns), path, csv.WriteOptions(quoting_style="none"))


def peak_gigabytes(words: list[object]) -> float:
    process = subprocess.Popen(map(str, words), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{words} failed")
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def against_pandas(work: str, path: Path, shape: tuple[int, int]) -> Row:
    theirs, _ = timed(lambda: pd.read_csv(path).shape, repeats=2)
    ours, table = timed(lambda: read_table(path), repeats=2)
    assert (table.rows, len(table.columns)) == shape
    return within(f"{work}, against pandas.read_csv", ours, theirs, 1.5)


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "survey.csv")
        for form, (cells, with_id) in FORMS.items():
            write_survey(path, cells, with_id)
            yield against_pandas(f"read 1,000,000 × 30 {form}", path, (ROWS, ITEMS))
        fit = ["--k", 5, "--bootstrap", 0, "--store", Path(folder, "runs.db")]
        export = ["--export", Path(folder, "classes.csv")]
        peak = peak_gigabytes([PARTITA, "classes", path, *fit, *export])
        work = "peak memory from that file of words to exported classes, k = 5"
        yield Row(work, f"{peak:.2f} GB", "≤ 2 GB", peak <= 2)

        measurements = np.random.default_rng(0).normal(size=(1_000, 5_000))
        seconds, _ = timed(lambda: read_table(measurements), repeats=5)
        yield Row("a 1,000 × 5,000 array to a table", f"{seconds:.3f} s", "≤ 0.1 s", seconds <= 0.1)
