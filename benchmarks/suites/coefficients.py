"""Every built-in coefficient, with and without missing cells, beside pandas and a plain loop."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform
from threadpoolctl import threadpool_limits

from benchmarks.harness import Row, cpu_timed, faster
from partita.core.data.table import Column, Table
from partita.core.plugins.registry import Registry
from partita.core.trees.similarity.coefficient import Coefficient, similarity_of
from partita.core.trees.similarity.matrix import Similarity
from partita.core.trees.similarity.pairs import pair_count
from partita.plugins.coefficients.binary import Binary

ROWS, VARIABLES = 1000, 500


def questionnaire(coefficient: Coefficient, rows: int, variables: int, gaps: float) -> Table:
    """Items of ten scales: yes/no, or on five points, and for `mixed` every third one nominal."""
    rng = np.random.default_rng(0)
    latent = rng.normal(size=(10, rows))[np.arange(variables) % 10]
    cuts = [0.5] if isinstance(coefficient, Binary) else [-1.5, -0.5, 0.4, 1.4]
    codes = np.digitize(latent + rng.normal(size=latent.shape), cuts).astype(np.int8)
    codes[rng.random(codes.shape) < gaps] = -1
    scores = tuple(map(float, range(len(cuts) + 1)))
    columns = (
        Column(
            name=f"q{at}",
            kind="nominal" if coefficient.name == "mixed" and at % 3 == 0 else "ordinal",
            categories=tuple(map(str, scores)),
            scores=scores,
            values=values,
        )
        for at, values in enumerate(codes)
    )
    return Table(columns=tuple(columns), weights=np.ones(rows))


def _linked(table: Table, coefficient: Coefficient, scale: str = "global") -> Similarity:
    similarity = similarity_of(replace(table), coefficient)
    similarity.distances()
    similarity.link_z(scale)
    return similarity


def _each_coefficient(coefficients: dict[str, Coefficient]) -> Iterator[Row]:
    # The least that a Python loop over pairs could cost: one numpy correlation for each.
    x, y = np.random.default_rng(0).normal(size=(2, ROWS))
    loop = cpu_timed(lambda: [np.corrcoef(x, y) for _ in range(2000)], 2)[0] / 2000
    loop *= pair_count(VARIABLES)
    cases = [(each, "global") for each in coefficients.values()]
    for coefficient, scale in [*cases, (coefficients["jaccard"], "local")]:
        for gaps in (0, 0.1):
            table = questionnaire(coefficient, ROWS, VARIABLES, gaps)
            ours = cpu_timed(partial(_linked, table, coefficient, scale), 2)[0]
            work = f"{coefficient.name}, {scale} link, {VARIABLES} × {ROWS}, {gaps:.0%} missing"
            yield faster(f"{work}, against a loop of np.corrcoef", ours, loop, 2)


def _against_peers(coefficients: dict[str, Coefficient]) -> Iterator[Row]:
    def row(name: str, variables: int, gaps: float, peer: str, theirs) -> Row:
        table = questionnaire(coefficients[name], ROWS, variables, gaps)
        ours, s = cpu_timed(lambda: similarity_of(replace(table), coefficients[name]).s, 2)
        values = table.numbers()
        seconds, expected = cpu_timed(lambda: theirs(values), 1)
        work = f"{name}, {variables} × {ROWS}, {gaps:.0%} missing, against {peer}"
        return faster(work, ours, seconds, 4, agrees=np.allclose(s, expected))

    def by_pandas(method: str):
        return lambda values: squareform(pd.DataFrame(values).corr(method), checks=False)

    yield row("pearson", 5000, 0, "pdist", lambda values: 1 - pdist(values.T, "correlation"))
    yield row("pearson", 1000, 0.1, "pandas", by_pandas("pearson"))
    yield row("spearman", 1000, 0, "pandas", by_pandas("spearman"))
    yield row("spearman", 200, 0.1, "pandas", by_pandas("spearman"))


def rows() -> Iterator[Row]:
    offered = Registry().offered(Coefficient)
    coefficients = {name: plugin() for name, plugin in offered.items() if name != "matrix"}
    with threadpool_limits(1):
        yield from _each_coefficient(coefficients)
        yield from _against_peers(coefficients)
