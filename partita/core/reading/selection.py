"""Finding columns by name, by pattern and by range."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from partita.core.errors import InputError, unknown_name
from partita.core.reading.options import each
from partita.core.reading.raw_columns import folded


class Header:
    """The names of the columns. Case matters only where it tells two of them apart."""

    def __init__(self, names: Sequence[str], *, lenient: bool = False) -> None:
        self.names = list(names)
        self._positions = {name: position for position, name in enumerate(names)}
        self._lenient = lenient

    @cached_property
    def _by_folded(self) -> dict[str, str]:
        return {folded(name): name for name in reversed(self.names)}

    def find(self, name: object) -> str | None:
        text = str(name)
        return text if text in self._positions else self._by_folded.get(folded(text))

    def one(self, name: object) -> str:
        found = self.find(name)
        if found is None:
            raise unknown_name("column", str(name), self.names)
        return found

    def select(self, given: object) -> list[str]:
        """The columns that "A,B*,C1..C5" or a list of such terms stands for, in that order."""
        return list(dict.fromkeys(name for term in self._terms(given) for name in self._for(term)))

    def spelt_out(self, given: object) -> set[str]:
        """Those that are named one by one, not by a pattern or a range."""
        return {name for name in map(self.find, self._terms(given)) if name}

    def settings(self, given: Any, mark: str) -> list[tuple[str | None, Any]]:
        """Each "COLUMNS<mark>VALUE" or mapping item as a pair; None where there is no `mark`."""
        pairs: list[tuple[str | None, Any]] = []
        for item in each(given):
            if isinstance(item, Mapping):
                pairs += item.items()
            elif isinstance(item, str) and mark in item and not self.find(item):
                cuts = [place for place, sign in enumerate(item) if sign == mark]
                cut = next((place for place in cuts if self.find(item[:place])), cuts[0])
                pairs.append((item[:cut], item[cut + 1 :].strip()))
            else:
                pairs.append((None, item))
        return pairs

    def _terms(self, given: object) -> list[str]:
        terms: list[str] = []
        for term in each(given):
            # A MultiIndex's names are its levels, joined by spaces.
            item = " ".join(map(str, term)).strip() if isinstance(term, list | tuple) else str(term)
            parts = [item] if self.find(item) else item.split(",")
            terms += [part.strip() for part in parts if part.strip()]
        return terms

    def _for(self, term: str) -> list[str]:
        if name := self.find(term):
            return [name]
        try:
            return self._span(term) if ".." in term else self._matching(term)
        except InputError:
            if self._lenient:
                return []
            raise

    def _span(self, term: str) -> list[str]:
        first, last = (self._positions[self.one(end.strip())] for end in term.split("..", 1))
        return self.names[min(first, last) : max(first, last) + 1]

    def _matching(self, pattern: str) -> list[str]:
        found = [name for name in self.names if fnmatchcase(name, pattern)] or [
            name for name in self.names if fnmatchcase(name.casefold(), pattern.casefold())
        ]
        if not found:
            raise unknown_name("column", pattern, self.names)
        return found
