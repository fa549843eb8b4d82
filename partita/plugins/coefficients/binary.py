"""Coefficients of the 2 × 2 table: a rows with both, b and c with only one, d with neither.

With the margins fixed each rises with a, so all have one z and one link.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from partita.core.data.table import Column, Table
from partita.core.errors import InputError
from partita.core.numerics.arrays import Floats
from partita.core.plugins.base import parameter
from partita.core.trees.similarity.coefficient import Coefficient, Cost
from partita.core.trees.similarity.matrix import Similarity
from partita.core.trees.similarity.pairs import condensed, ratio
from partita.core.trees.similarity.products import SharedSums, correlations
from partita.plugins.coefficients.correlation import root_of_n
from partita.plugins.coefficients.hypergeometric import mid_p_quantiles

_CANCELLATION = 1e-12
_PRESENT = {"yes", "y", "true", "t", "present", "checked", "selected", "correct", "agree"}
_PRESENT |= {"oui", "ja", "sim", "si", "sí", "sì"}
_ABSENT = {"no", "n", "false", "absent", "unchecked", "not selected", "incorrect", "disagree"}
_ABSENT |= {"none", "non", "nein", "nee", "não"}


@dataclass(frozen=True)
class Binary(Coefficient, ABC):
    """A coefficient of two yes/no variables."""

    cost = Cost(0.2, 0.8)
    counts_absences: ClassVar[bool] = False
    """Whether joint absences count like joint presences, so that any two codes will do."""
    null_model: str = parameter("hypergeometric", choices=("hypergeometric", "poisson"))

    @abstractmethod
    def of_cells(self, a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
        """The coefficient of many tables at once."""

    def check(self, table: Table) -> None:
        any_codes = self.counts_absences and self.null_model == "hypergeometric"
        for column in table.columns:
            answers = _answers(column)
            needs = f"Coefficient {self.name!r} needs yes/no data, but column {column.name!r}"
            if len(answers) > 2:
                raise InputError(
                    f"{needs} has {len(answers):,} different values. Recode it to 0 and 1, or use "
                    "affinity for counts, pearson for ratings or nominal for categories."
                )
            if _mark_of_presence(column) is None and not any_codes:
                raise InputError(
                    f"{needs} holds {' and '.join(map(repr, answers))}, and it is not clear which "
                    "means present. Recode it to 0 and 1, or use phi."
                )
        super().check(table)

    def similarity(self, table: Table, seed: int) -> Similarity:
        return (_Poisson if self.null_model == "poisson" else _Fourfold)(table, self)


def _answers(column: Column) -> list[str]:
    if column.is_categorical:
        return list(column.categories)
    return [f"{value:g}" for value in np.unique(column.values[column.answered()])]


def _mark_of_presence(column: Column) -> float | None:
    """The item of `column.values` that means present, if the words or the codes 0 and 1 tell."""
    words = [category.strip().casefold() for category in column.categories]
    present = [at for at, word in enumerate(words) if word in _PRESENT]
    present = present or [1 - at for at, word in enumerate(words) if word in _ABSENT]
    if len(present) == 1:
        return present[0]
    if not column.is_categorical:
        return 1 if np.isin(column.values[column.answered()], (0, 1)).all() else None
    if column.scores and set(column.scores) <= {0, 1}:
        return column.scores.index(1) if 1 in column.scores else len(column.scores)
    return None


def _presence(column: Column) -> Floats:
    mark = _mark_of_presence(column)
    present = column.values == (np.fmax.reduce(column.values) if mark is None else mark)
    return np.where(column.answered(), present, np.nan)


class _Fourfold(Similarity):
    def __init__(self, table: Table, coefficient: Binary) -> None:
        super().__init__(table)
        self._coefficient = coefficient

    def values(self) -> Floats:
        return self._of_tables(self._coefficient.of_cells)

    def common_z(self) -> Floats:
        phi = self.once("phi", lambda: correlations(self._presences(), self.table.weights))
        return phi * root_of_n(self.table)

    def local_z(self) -> Floats:
        return self.once("local", lambda: self._of_tables(mid_p_quantiles)).copy()

    def _presences(self) -> Floats:
        return np.array([_presence(column) for column in self.table.columns])

    def _of_tables(self, function: Callable[[Floats, Floats, Floats, Floats], Floats]) -> Floats:
        values = self._presences()
        sums = SharedSums(values, np.isnan(values), self.table.weights, centre=False)

        def block(rows: slice, columns: slice) -> Floats:
            n, a = sums.count(rows, columns), sums.product(rows, columns)
            x, y = sums.power(1, rows, columns)
            # Fractional weights leave rounding in cells that should be empty.
            rest = (cell * (cell > _CANCELLATION * n) for cell in (x - a, y - a, n - x - y + a))
            return function(a, *rest)

        return condensed(self.p, block)


class _Poisson(_Fourfold):
    """A similarity whose z has Lerman's form, (a − λ)/√λ with λ = (a + b)(a + c)/n."""

    def common_z(self) -> Floats:
        def at_one_row(a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
            return ratio(a * d - b * c, (a + b + c + d) * np.sqrt((a + b) * (a + c)))

        strength = self.once("strength", lambda: self._of_tables(at_one_row))
        return np.asarray(strength * np.sqrt(self.table.weights.sum()))

    @property
    def z(self) -> Floats:
        return self._of_tables(
            lambda a, b, c, d: ratio(a * d - b * c, np.sqrt((a + b + c + d) * (a + b) * (a + c)))
        )

    def local_z(self) -> Floats:
        return self.z


@dataclass(frozen=True)
class Jaccard(Binary):
    """Of the rows that have either of two attributes, the share that have both.

        s = a / (a + b + c)

    Of the n rows, a have both, b and c one only, and d neither. As d is left out, it suits
    rare attributes such as symptoms, whose joint absence says little. `null_model` chooses how
    chance is modelled: with both totals fixed, or by Lerman's Poisson form. Jaccard (1901).
    """

    name = "jaccard"
    bounds = 0, 1

    def of_cells(self, a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
        return ratio(a, a + b + c)


@dataclass(frozen=True)
class Dice(Binary):
    """The overlap of two attributes, as a share of their mean frequency.

        s = 2a / (2a + b + c)

    Of the n rows, a have both, b and c one only, and d neither. It is 2J/(1 + J) for Jaccard's
    J, so the two put all pairs in the same order. Dice (1945).
    """

    name = "dice"
    bounds = 0, 1

    def of_cells(self, a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
        return ratio(2 * a, 2 * a + b + c)


@dataclass(frozen=True)
class Ochiai(Binary):
    """The affinity of two yes/no variables.

        s = a / √((a + b)(a + c))

    Of the n rows, a have both, b and c one only, and d neither. It is the geometric mean of the
    share of x's rows that have y, and the share of y's rows that have x. Ochiai (1957).
    """

    name = "ochiai"
    bounds = 0, 1

    def of_cells(self, a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
        return ratio(a, np.sqrt((a + b) * (a + c)))


@dataclass(frozen=True)
class SimpleMatching(Binary):
    """The share of rows on which two yes/no variables agree.

        s = (a + d) / n

    Of the n rows, a have both, b and c one only, and d neither. Use it where both answers mean
    as much. Two rare attributes score near 1 even if they never meet. Sokal and Michener (1958).
    """

    name = "simple-matching"
    bounds = 0, 1
    counts_absences = True

    def of_cells(self, a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
        return ratio(a + d, a + d + b + c)


@dataclass(frozen=True)
class Phi(Binary):
    """The correlation of two yes/no variables.

        φ = (ad − bc) / √((a + b)(a + c)(b + d)(c + d))

    Of the n rows, a have both, b and c one only, and d neither. It is 0 for unrelated variables,
    and can reach 1 only if the two are equally common. nφ² is Pearson's χ².
    """

    name = "phi"
    bounds = -1, 1
    counts_absences = True

    def of_cells(self, a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
        return ratio(a * d - b * c, np.sqrt((a + b) * (a + c) * (b + d) * (c + d))).clip(-1, 1)


@dataclass(frozen=True)
class Yule(Binary):
    """Yule's Q: the odds ratio of two yes/no variables, put on a scale from −1 to 1.

        Q = (ad − bc) / (ad + bc)

    Of the n rows, a have both, b and c one only, and d neither. One empty cell makes it ±1, so
    it is unsteady for rare attributes. Yule (1900).
    """

    name = "yule"
    bounds = -1, 1
    counts_absences = True

    def of_cells(self, a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
        return ratio(a * d - b * c, a * d + b * c)
