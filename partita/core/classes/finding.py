"""One table of results about a fit, in a form that the terminal, frames and the report all show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from partita.core.wording import number


class Field(NamedTuple):
    header: str
    form: int | Literal["text", "p"] = 3
    """Decimals, or words, or a p-value."""

    def shown(self, value: Any) -> str:
        if self.form == "text":
            return "" if value is None else str(value)
        if self.form == "p":
            return "<0.001" if value is not None and value < 0.001 else number(value, 3)
        if value is not None and abs(value) >= 1e9:
            return f"{value:.1e}"
        return number(value, self.form)


@dataclass(frozen=True, kw_only=True)
class Finding:
    key: str
    """Its name in a run's JSON and in `Classes.findings`."""
    title: str
    fields: Mapping[str, Field]
    """The keys of the rows that are shown, in order; words first."""
    rows: Sequence[Mapping[str, Any]]
    """Strict JSON values. They may hold more keys than are shown."""
    notes: tuple[str, ...] = ()
    """Sentences that go under the table."""
    is_detail: bool = False
    """Left out of the command's own answer; `partita show` prints it."""

    @property
    def headers(self) -> list[str]:
        return [field.header for field in self.fields.values()]

    @property
    def text_columns(self) -> int:
        return sum(field.form == "text" for field in self.fields.values())

    def cells(self) -> list[list[str]]:
        return [
            [field.shown(row.get(key)) for key, field in self.fields.items()] for row in self.rows
        ]
