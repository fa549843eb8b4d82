"""What a report adds to an analysis, in time and in bytes."""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import partita
from benchmarks.harness import PARTITA, Row, command_seconds, data_file, timed, within

ITEMS = "MORALG..INTELB"
MOST_BYTES = 3_000_000


def rows() -> Iterator[Row]:
    importing = command_seconds([sys.executable, "-c", "import matplotlib.pyplot"])
    election, bfi = data_file("election.csv"), data_file("bfi.csv")
    with TemporaryDirectory() as folder:
        page, store = Path(folder, "page.html"), Path(folder, "runs.db")
        for name, words in {
            "election": ["classes", election, "--columns", ITEMS],
            "the tree of bfi": ["tree", bfi, "--columns", "A1..O5", "--bootstrap", 100],
        }.items():
            # After the first call the runs are stored, so the fits add no noise to the difference.
            command = [PARTITA, *words, "--store", store]
            plain = command_seconds(command, 4)
            added = command_seconds([*command, "--report", page], 3) - plain
            yield within(f"--report on {name}, against importing pyplot", added, importing, 15)
            size = page.stat().st_size
            yield Row(f"its size, {name}", f"{size / 1e6:.2f} MB", "< 3 MB", size < MOST_BYTES)
        yield from _a_million_rows(pd.read_csv(election).loc[:, "MORALG":"INTELB"], page, importing)


def _a_million_rows(answers: pd.DataFrame, page: Path, importing: float) -> Iterator[Row]:
    """The same analysis of election, and of a million rows drawn from it."""
    sizes = []
    for frame in (
        answers,
        answers.sample(1_000_000, replace=True, random_state=0, ignore_index=True),
    ):
        study = partita.select_classes(frame, k="1-4", bootstrap=20, no_store=True)
        seconds, _ = timed(lambda: study.report(page))  # noqa: B023
        sizes.append(page.stat().st_size)
    yield within("a report on a million rows, against importing pyplot", seconds, importing, 15)
    yield Row("its size", f"{sizes[1] / 1e6:.2f} MB", "< 3 MB", sizes[1] < MOST_BYTES)
    detail = f"{sizes[1]:,} bytes against {sizes[0]:,}"
    yield Row(
        "its size, against election's",
        f"{sizes[1] / sizes[0]:.3f}×",
        "≤ 1×",
        sizes[1] <= sizes[0],
        detail,
    )
