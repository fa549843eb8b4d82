"""The decisions made in reading, one line for each kind."""

from partita.core.messages import spelled
from partita.core.wording import listed


class Notes:
    def __init__(self) -> None:
        self._subjects: dict[str, dict[str, None]] = {}

    def add(self, line: str) -> None:
        self._subjects.setdefault(line, {})

    def about(self, name: str, line: str) -> None:
        """The `{}` in `line` becomes the list of all the columns that it was said about."""
        self._subjects.setdefault(line, {})[name] = None

    def lines(self) -> list[str]:
        return [
            spelled(listed(names).join(line.rsplit("{}", 1)) if names else line)
            for line, names in self._subjects.items()
        ]
