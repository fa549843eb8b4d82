"""Messages in the store: plain text for other programs, and their options as data beside it."""

from typing import Any

from partita.core import messages


def with_wording(**columns: Any) -> dict[str, Any]:
    """The columns with options spelled as the command does, and the column `wording`.

    That maps each text that names an option to its parts: texts, and [option, value] pairs.
    """
    wording = {}

    def plain(text: str) -> str:
        shown = messages.spelled(text, messages.as_command)
        if isinstance(shown, messages.Message):
            wording[shown] = messages.parts_of(shown)
        return shown

    return {**messages.map_texts(columns, plain), "wording": wording or None}


def reworded(value: Any, wording: dict[str, list[Any]] | None) -> Any:
    """A column's value with its options spelled for the reader."""
    if not wording:
        return value
    return messages.map_texts(value, lambda text: messages.of_parts(wording.get(text, [text])))
