from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def survey():
    """Words with accents and a comma, codes with gaps, and measurements."""
    rng = np.random.default_rng(0)
    rows = 60
    places = ["Cœur de ville", "Près de la forêt", "Côte, à l'été"]
    return pd.DataFrame(
        {
            "id": np.arange(rows) + 101,
            "région": rng.choice(places, rows),
            "trust": rng.choice(["None", "Some", "A lot"], rows),
            "news": pd.array(rng.choice([1, 2, 3, 4, None], rows), "Int64"),
            "score": rng.normal(5, 2, rows).round(2),
        }
    )


@pytest.fixture
def counts():
    cells = np.random.default_rng(1).integers(3, 1500, (8, 4))
    cells[2, 1] = 999
    frame = pd.DataFrame(cells, columns=["bus", "car", "on foot", "train"])
    frame.insert(0, "city", [f"São João {letter}" for letter in "ABCDEFGH"])
    return frame


@pytest.fixture
def saved():
    def save(text, name="data.csv", encoding="utf-8"):
        Path(name).write_bytes(text.encode(encoding))
        return name

    return save


@pytest.fixture
def answers():
    """Each row's answer in a column, as its label or number; None where missing."""

    def of(table, name):
        column = table.column(name)
        if column.is_categorical:
            return [column.categories[code] if code >= 0 else None for code in column.values]
        return [None if np.isnan(value) else value for value in column.values]

    return of
