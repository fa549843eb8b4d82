"""The command, or the Python call, that gives the same runs again."""

import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from partita.report.builders import builder_of
from partita.report.subject import Subject
from partita.report.values import param_text

_REPEATED = {"missing", "type", "reverse", "recode", "plugin"}
"""Options that are given once for each value. Others take a list with commas."""


def repeating(part: Subject) -> str:
    """Files are named without their folders."""
    builder = builder_of(part.analysis)
    options = {**part.dataset.reading, **part.experiment.settings}
    options["plugin"] = [Path(path).name for path in options.get("plugin", ())]
    options = {
        name: v
        for name, v in options.items()
        if name not in ("extras", "required", "plugin_sha256") and v not in ([], {})
    }
    if isinstance(scales := options.get("reverse"), Mapping) and "=" not in "".join(scales):
        options["reverse"] = _reversals(scales)
    if part.dataset.origin and all(_fits_a_command(*option) for option in options.items()):
        source = f"./{part.source}" if part.source.startswith("-") else part.source
        repeated = _REPEATED.union(builder.repeated_options)
        words = [word for option in options.items() for word in _words(*option, repeated)]
        return shlex.join(["partita", part.analysis, source, *words])
    data = repr(part.source) if part.dataset.origin else "data"
    arguments = ", ".join([data, *(f"{name}={value!r}" for name, value in options.items())])
    return f"partita.{builder.function}({arguments})"


def _reversals(scales: Mapping[str, Any]) -> list[str]:
    """The reader keeps each reversed column with the ends of its scale."""
    by_scale: dict[str, list[str]] = {}
    for column, ends in scales.items():
        by_scale.setdefault("=" + "..".join(map(param_text, ends)) if ends else "", []).append(
            column
        )
    return [",".join(columns) + scale for scale, columns in by_scale.items()]


def _fits_a_command(name: str, value: Any) -> bool:
    if isinstance(value, Mapping):
        return name == "set" and all(_fits_a_command("", each) for each in value.values())
    if isinstance(value, list):
        has_commas = name not in _REPEATED and any("," in str(each) for each in value)
        return not has_commas and not any(isinstance(each, list | Mapping) for each in value)
    return value is not False or not name


def _words(name: str, value: Any, repeated: set[str]) -> Iterator[str]:
    flag = "--" + name.replace("_", "-")
    if value is True:
        yield flag
        return
    if isinstance(value, Mapping):
        values = [f"{key}={_joined(each)}" for key, each in value.items()]
    elif isinstance(value, list) and name in repeated:
        values = list(map(str, value))
    else:
        values = [_joined(value)]
    for each in values:
        yield from (flag, each)


def _joined(value: Any) -> str:
    values = value if isinstance(value, list) else [value]
    return ",".join(str(each).lower() if isinstance(each, bool) else str(each) for each in values)
