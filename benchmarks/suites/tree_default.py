"""The time of the default tree analysis, beside that of release 0.1.0."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.harness import Row, beside_release, within
from benchmarks.questionnaires import ratings

SIZES = (1000, 25, 5), (20_000, 25, 5), (1000, 100, 10), (1000, 300, 10), (1000, 1000, 20)
TALL = (5000, 1000, 20)
"""Rows, items, and items in a scale. On the tall one the release makes no test."""
_TIMING = """
import json, sys, time
import pandas as pd
import partita

frame, times = pd.read_csv(sys.argv[1]), []
for _ in range(3):
    began = time.process_time()
    study = partita.cluster_variables(frame, no_store=True, jobs=1)
    times.append(time.process_time() - began)
print(json.dumps([min(times), study.k]))
"""


def rows() -> Iterator[Row]:
    for n, items, per_scale in (*SIZES, TALL):
        with tempfile.TemporaryDirectory() as folder:
            ratings(n, items, per_scale).to_csv(file := Path(folder, "items.csv"), index=False)
            (ours, k), (theirs, their_k) = beside_release(_TIMING, file)
        row = within(f"default tree, {items:,} items × {n:,} rows, against 0.1.0", ours, theirs, 2)
        planted = items // per_scale
        detail = f"{row.detail}; {k} clusters against {their_k}, of {planted} planted"
        yield replace(row, holds=row.holds and k == planted, detail=detail)
