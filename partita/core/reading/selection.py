"""Finding columns by name, by pattern and by range."""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from partita.core.data.names import as_texts, split_names
from partita.core.errors import unknown_name
from partita.core.parsing import each
from partita.core.reading.raw_columns import folded


class Header:
    """The names of the columns. Case matters only where it tells two of them apart."""

    def __init__(self, names: Sequence[str], *, lenient: bool = False) -> None:
        self.names = list(names)
        self._positions = {name: position for position, name in enumerate(names)}
        self._lenient = lenient
        self._commas = max((name.count(",") for name in names), default=0)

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

    def separated(self, given: object) -> list[str]:
        """The names in "A,B" or a list, as the user spelt them."""
        split = (split_names(text, self.find, self._commas) for text in as_texts(given))
        return list(dict.fromkeys(name for names in split for name in names))

    def select(self, given: object) -> list[str]:
        """The columns that "A,B*,C1..C5" or a list of such terms stands for, in that order."""
        return list(dict.fromkeys(name for term in self._terms(given) for name in self._for(term)))

    def named_exactly(self, given: object) -> set[str]:
        """The columns that are named one by one, not by a pattern or a range."""
        return {name for name in map(self.find, self._terms(given)) if name}

    def named_in_settings(self, given: Any, mark: str) -> set[str]:
        """The columns that `settings` names one by one."""
        return self.named_exactly([columns for columns, _ in self.settings(given, mark) if columns])

    def settings(self, given: Any, mark: str) -> list[tuple[str | None, Any]]:
        """Each "COLUMNS<mark>VALUE" or mapping item as a pair; None where there is no `mark`."""
        pairs: list[tuple[str | None, Any]] = []
        for item in each(given):
            if isinstance(item, Mapping):
                pairs += item.items()
            elif isinstance(item, str) and mark in item and not self._is_list(item):
                cuts = [place for place, sign in enumerate(item) if sign == mark]
                cut = next((place for place in cuts if self._is_list(item[:place])), cuts[0])
                pairs.append((item[:cut], item[cut + 1 :].strip()))
            else:
                pairs.append((None, item))
        return pairs

    def _terms(self, given: object) -> list[str]:
        terms: list[str] = []
        for term in each(given):
            # A MultiIndex's names are its levels, joined by spaces.
            item = " ".join(map(str, term)).strip() if isinstance(term, list | tuple) else str(term)
            terms += split_names(item, self._is_term, 2 * self._commas)
        return terms

    def _is_term(self, text: str) -> bool:
        if self.find(text) or self._ends(text):
            return True
        # "Q*,R*" is two patterns, even if it also matches some name with a comma.
        first, comma, _ = text.partition(",")
        if not (comma and self._commas) or self._matching(first.strip()):
            return False
        return bool(self._matching(text))

    def _is_list(self, text: str) -> bool:
        return all(self.find(term) or self._ends(term) for term in self._terms(text))

    def _for(self, term: str) -> list[str]:
        if name := self.find(term):
            return [name]
        if ends := self._ends(term):
            return self.names[min(ends) : max(ends) + 1]
        if (found := self._matching(term)) or self._lenient:
            return found
        unknown = next((end for end in term.split("..", 1) if not self.find(end)), term)
        raise unknown_name("column", unknown.strip(), self.names)

    def _ends(self, term: str) -> list[int]:
        """The positions of a range's first and last column, whose names may hold dots."""
        for dots in re.finditer(r"\.(?=\.)", term):
            first, last = self.find(term[: dots.start()]), self.find(term[dots.end() + 1 :])
            if first and last:
                return [self._positions[first], self._positions[last]]
        return []

    def _matching(self, pattern: str) -> list[str]:
        return [name for name in self.names if fnmatchcase(name, pattern)] or [
            name for name in self.names if fnmatchcase(name.casefold(), pattern.casefold())
        ]
