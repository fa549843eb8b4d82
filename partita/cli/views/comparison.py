"""Runs side by side."""

from typing import Any

from partita.cli.views.exhibits import print_exhibits
from partita.core.experiment.comparison import Comparison
from partita.core.experiment.comparison_exhibits import exhibits


def document(found: Comparison) -> dict[str, Any]:
    pairs = [
        {
            "runs": [pair.first, pair.second],
            "ari": pair.ari,
            "crosstab": None if pair.crosstab is None else pair.crosstab.tolist(),
            "note": pair.note,
        }
        for pair in found.pairs
    ]
    runs = [
        {"id": run.id, "status": run.status, "params": run.params, "metrics": run.metrics}
        for run in found.runs
    ]
    return {"runs": runs, "differing": found.params, "pairs": pairs}


def print_comparison(found: Comparison) -> None:
    print_exhibits(exhibits(found))
