"""What users can say about how their data are read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, TypeAlias

from partita.core.errors import InputError, unknown_name
from partita.core.messages import option
from partita.core.parsing import names

Names: TypeAlias = str | Sequence[str] | None
ByColumn: TypeAlias = str | Sequence[str] | Mapping[str, Any]

KEEPABLE = ("codes", "constant", "empty", "markers", "notes", "spellings", "totals")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Each field is a command option, a Python keyword and a study-file key."""

    columns: Names = None
    exclude: Names = None
    id: str | None = None
    missing: float | Sequence[str | float] | ByColumn = ()
    weight: str | None = None
    survey_weight: str | None = None
    type: ByColumn = ()
    reverse: ByColumn = ()
    recode: ByColumn = ()
    where: str | None = None
    impute: str | None = None
    keep: Names = ()
    sheet: str | int | None = None
    header: str | int | None = None
    separator: str | None = None
    widths: str | int | Sequence[int] | None = None
    decimal: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        for name in ("id", "weight", "survey_weight", "where", "sheet", "separator", "encoding"):
            value = getattr(self, name)
            as_number = isinstance(value, int) and name not in ("where", "separator", "encoding")
            if not (isinstance(value, str | None) or as_number):
                raise InputError(f"The option {name} takes one piece of text, not {value!r}.")
            if "\0" in str(value):
                raise InputError(f"The option {name} holds a NUL character. Remove it.")
        if self.weight is not None and self.survey_weight is not None:
            raise InputError(
                f"Give {option('weight')} (whole frequencies) or {option('survey_weight')} "
                "(sampling weights), not both."
            )
        if self.separator is not None and self.widths is not None:
            raise InputError(f"Give {option('separator')} or {option('widths')}, not both.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"{option('decimal')} is '.' or ',', not {self.decimal!r}.")
        if self.impute not in (None, "forest"):
            raise unknown_name("way to impute called", str(self.impute), ["forest"])
        for unknown in self.kept.difference(KEEPABLE):
            raise unknown_name(f"thing to {option('keep')} called", unknown, KEEPABLE)

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "ReadOptions":
        known = [field.name for field in fields(cls)]
        for unknown in options.keys() - known:
            raise unknown_name("option", unknown, known)
        return cls(**{name: _plain(value) for name, value in options.items()})

    @cached_property
    def kept(self) -> frozenset[str]:
        return frozenset(names(self.keep))

    def given(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if value not in (None, (), [], {})}


def each(given: Any) -> list[Any]:
    """A repeatable option's values, whether there is none, one or several."""
    if given is None:
        return []
    return list(given) if isinstance(given, list | tuple) else [given]


def _plain(value: Any) -> Any:
    """Strict JSON values, so that the options can be stored and used again."""
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [_plain(item) for item in value]
    if isinstance(value, float) and value - value != 0:
        return str(value)
    return value if isinstance(value, str | int | float | None) else str(value)
