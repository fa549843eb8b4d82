"""The budget of a search: how much work a table and a number of classes deserve."""

from dataclasses import dataclass

from partita.core.data.table import Table
from partita.core.numerics.lanes import LANES

_LARGE = 3e6
_BUDGET = 5e10
_SURPLUS_BUDGET = 1e10
_COST_OF_EXP = 20
_COST_OF_PARAMETER = 100
_CHEAP = 4e9
_FEWEST_STEPS = 2500


@dataclass
class Budget:
    """How long the search goes on. It counts steps, never seconds, so that results repeat.

    Surplus classes fit noise: they converge slowly, to many maxima of almost the same height.
    Without a budget they would take most of the time on a large table and change no answer.
    """

    cells: int
    """The cost of a step, where one answer in one class costs 1."""
    steps: int = 0

    @classmethod
    def of(cls, table: Table, parameters: int, k: int) -> "Budget":
        numeric = sum(not column.is_categorical for column in table.columns)
        in_row = len(table.columns) + 2 * numeric + _COST_OF_EXP * bool(numeric)
        return cls(max(k * table.rows * in_row, _COST_OF_PARAMETER * parameters))

    @property
    def round(self) -> int:
        return 2 * LANES if self.cells > _LARGE else 4 * LANES

    @property
    def scouting(self) -> tuple[float, ...]:
        """Tolerances for each respondent, after each of which only promising starts go on."""
        return (1e-6, 1e-7, 1e-8) if self.cells > _LARGE else (1e-6,)

    @property
    def is_cheap(self) -> bool:
        return self.steps * self.cells < _CHEAP

    @property
    def is_spent(self) -> bool:
        return self._exceeds(_BUDGET)

    @property
    def is_spent_if_surplus(self) -> bool:
        """Whether a fit with a surplus class has had enough."""
        return self._exceeds(_SURPLUS_BUDGET)

    def _exceeds(self, budget: float) -> bool:
        return self.steps > max(_FEWEST_STEPS, budget / self.cells)
