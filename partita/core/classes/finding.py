"""One table of results about a fit: plain values for JSON and frames, and how to show them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from partita.core.exhibits import Exhibit
from partita.core.wording import number, p_value, significant


class Field(NamedTuple):
    header: str
    form: int | Literal["text", "class", "p", "any size"] = 3
    """Decimals; words; a class's number, shown by its name; a p-value; or three figures."""

    def shown(self, value: Any, labels: Mapping[int, str]) -> str:
        if self.form == "text":
            return "" if value is None else str(value)
        if self.form == "class":
            return "" if value is None else labels[value - 1]
        if self.form == "p":
            return p_value(value)
        return significant(value) if self.form == "any size" else number(value, self.form)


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
    method: str = ""
    references: tuple[str, ...] = ()
    nested: int = 0
    """So many leading columns are left blank where they repeat the row above."""
    is_detail: bool = False
    """Left out of the command's own answer; `partita show` prints it."""
    gist: str = ""
    """Of a detail: what the command's own answer says in its place."""

    def exhibit(self, labels: Mapping[int, str]) -> Exhibit:
        fields = self.fields
        rows = [[f.shown(row.get(key), labels) for key, f in fields.items()] for row in self.rows]
        for above, row in reversed(list(pairwise(rows))):
            for at in range(self.nested):
                if row[at] != above[at]:
                    break
                row[at] = ""
        return Exhibit(
            self.title,
            [field.header for field in fields.values()],
            rows,
            left=sum(field.form in ("text", "class") for field in fields.values()),
            notes=self.notes,
            method=self.method,
            references=self.references,
        )
