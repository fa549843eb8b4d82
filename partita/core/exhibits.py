"""A table of results in words, made once for the terminal, the page, CSV and LaTeX."""

from collections.abc import Sequence
from dataclasses import dataclass

from partita.core.wording import Rounded


class Best(Rounded):
    """A cell that stands out: starred in the terminal, bold in the page and in LaTeX."""


@dataclass(frozen=True)
class Exhibit:
    """Cells are shown with `str`, so round them first. None may be a respondent's."""

    title: str
    headers: Sequence[str] = ()
    rows: Sequence[Sequence[object]] = ()
    left: int = 0
    """How many leading columns hold words. The others hold numbers."""
    notes: Sequence[str] = ()
    """Sentences under the table: how to read it, and what it says."""
    method: str = ""
    """For the report's methods: what was done, in the past tense, citing as (Vermunt, 2010)."""
    references: Sequence[str] = ()
    """The works that `method` cites, in full."""
    keys: int = 1
    """How many leading columns say which row it is. A table that is split repeats them."""
