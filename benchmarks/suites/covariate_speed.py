"""Covariates and outcomes beside StepMix: 16 starts, tol 1e-8, one thread, CPU time.

Our times include the standard errors, which StepMix does not compute.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import partita
from benchmarks.harness import Row, data_file, faster, median_cpu_seconds, run_peer, within

K, STARTS = 3, 16
CASES = [
    ("covariates", "one-step", "PARTY"),
    ("covariates", "one-step", "AGE"),
    ("covariates", "ml", "PARTY"),
    ("outcomes", "bch", "AGE"),
]


def rows() -> Iterator[Row]:
    election = pd.read_csv(data_file("election.csv")).dropna(subset=["PARTY", "AGE"])
    items = election.loc[:, "MORALG":"INTELB"].dropna(how="all")
    items = items.rank(method="dense").astype("Int64")
    plain = _ours(items)[0]
    with tempfile.TemporaryDirectory() as folder:
        for role, method, column in CASES:
            frame, file = items.join(election[column]), Path(folder) / "election.csv"
            frame.to_csv(file, index=False)
            theirs = run_peer("stepmix_covariates.py", file, K, STARTS, role, method)
            seconds, model = _ours(frame, **{role: column, f"{role[:-1]}_method": method})
            tables = model.findings_
            ours = (
                tables["odds_ratios"]["coefficient"]
                if role == "covariates"
                else tables["outcomes"]["estimate"]
            )
            gap = np.abs(ours - theirs["estimates"]).max()
            work = f"election, k = {K}, {role[:-1]} {column}, {method}"
            yield faster(
                f"{work}, against StepMix",
                seconds,
                theirs["seconds"],
                50,
                agrees=model.loglik_ >= theirs["loglik"] - 0.01 and gap < 0.01,
                detail=f"log-likelihood {model.loglik_:.4f} against {theirs['loglik']:.4f}; "
                f"estimates differ by at most {gap:.4f}",
            )
            if method == "one-step":
                yield within(f"{work}, against our own fit without it", seconds, plain, 4)


def _ours(frame: pd.DataFrame, **options: Any) -> tuple[float, Any]:
    """From the DataFrame to the fitted estimator; the median of five."""
    model = partita.LatentClasses(K, starts=STARTS, tol=1e-8, jobs=1, **options)
    return median_cpu_seconds(lambda: model.fit(frame)), model
