"""Messages that name options. The option is data, which each interface spells in its own way.

`option("survey_weight", "w")` gives a mark to put in any text. `spelled` turns the marks into
`--survey-weight w`, `survey_weight="w"` or a study file's key, and leaves all else as it is.
The command's help loads this module, so it imports json and shlex only where it uses them.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeAlias

Spelling: TypeAlias = Callable[[str, Any], str]
"""From an option's name, and its value or None, to the words that the user would type."""

# Unicode keeps these noncharacters for a program's own use, and `repr` escapes them.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_MARK = f"{_OPEN}([a-z_]+):([0-9a-f]*){_CLOSE}"


def option(name: str, value: Any = None, /, **pairs: Any) -> str:
    """A mark for an option, alone or with a value: a scalar, a list, a mapping or NAME=VALUE pairs.

    The value is encoded, so nothing that is done to the text around the mark can change it.
    """
    import json

    return f"{_OPEN}{name}:{json.dumps(pairs or value, default=str).encode().hex()}{_CLOSE}"


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def as_command(name: str, value: Any) -> str:
    import shlex

    if value is None or value is True:
        return flag(name)
    if isinstance(value, Mapping):
        value = [f"{key}={joined(each)}" for key, each in value.items()]
    values = value if isinstance(value, list) else [value]
    return " ".join(f"{flag(name)} {shlex.quote(joined(each))}" for each in values)


def as_keyword(name: str, value: Any) -> str:
    if value is None:
        return f"{name}="
    return f"{name}={_literal(value, str, lambda key: f'{_quoted(key)}: ')}"


def as_key(name: str, value: Any) -> str:
    if value is None:
        return f"`{name}`"
    return f"{name} = {_literal(value, joined, lambda key: f'{_quoted(key)} = ')}"


def joined(value: Any) -> str:
    """A value, or a list with commas, as the command line takes it."""
    values = value if isinstance(value, list) else [value]
    return ",".join(str(each).lower() if isinstance(each, bool) else str(each) for each in values)


def _quoted(text: str) -> str:
    import json

    return json.dumps(text, ensure_ascii=False)


def _literal(value: Any, scalar: Callable[[Any], str], key: Callable[[str], str]) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(key(k) + _literal(v, scalar, key) for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(_literal(each, scalar, key) for each in value) + "]"
    return _quoted(value) if isinstance(value, str) else scalar(value)


_spelling: ContextVar[Spelling] = ContextVar("spelling", default=as_keyword)


@contextmanager
def spelling(chosen: Spelling) -> Iterator[None]:
    """Spell options that way within the block. Outside any, they are Python keywords."""
    token = _spelling.set(chosen)
    try:
        yield
    finally:
        _spelling.reset(token)


def current_spelling() -> Spelling:
    return _spelling.get()


class Message(str):
    """Text whose options are spelled. It keeps the marks, so it can be spelled again."""

    marked: str


def marked(text: object) -> str:
    """A message or an error with its marks, to build a longer message from."""
    return getattr(text, "marked", None) or str(text)


def spelled(text: object, how: Spelling | None = None) -> str:
    """The text as the user reads it. Whatever shows or hands out a message calls this."""
    if _OPEN not in (source := marked(text)):
        return source
    spell = how or current_spelling()
    message = Message(re.sub(_MARK, lambda mark: spell(mark[1], _value(mark[2])), source))
    message.marked = source
    return message


def spelled_within(value: Any, how: Spelling | None = None) -> Any:
    """The same for every text in nested lists and mappings."""
    return map_texts(value, lambda text: spelled(text, how))


def has_marks(dumped: str) -> bool:
    """Whether JSON text may hold an option that is not yet spelled."""
    return ascii(_OPEN).strip("'") in dumped


def map_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, Mapping):
        return {key: map_texts(each, change) for key, each in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map_texts(each, change) for each in value)
    return value


def options_in(text: object) -> tuple[str, ...]:
    """The names of the options that a message mentions, in order."""
    return tuple(dict.fromkeys(name for name, _ in re.findall(_MARK, marked(text))))


def parts_of(text: object) -> list[Any]:
    """A message as strict JSON: texts, and [option, value] pairs between them."""
    first, *rest = re.split(_MARK, marked(text))
    parts: list[Any] = [first]
    for name, value, words in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        parts += [[name, _value(value)], words]
    return parts


def of_parts(parts: list[Any]) -> str:
    return spelled("".join(part if isinstance(part, str) else option(*part) for part in parts))


def _value(encoded: str) -> Any:
    import json

    try:
        return json.loads(bytes.fromhex(encoded))
    except ValueError:  # the mark is none of ours
        return None
