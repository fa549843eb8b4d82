"""What users can say about how their data are read."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Each field is a command option, a Python keyword and a study-file key."""

    columns: str | Sequence[str] | None = None
    exclude: str | Sequence[str] | None = None
    id: str | None = None
    missing: Sequence[str | float] = ()
    weight: str | None = None
    survey_weight: str | None = None
