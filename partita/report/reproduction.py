"""The command, or the Python call, that gives the same runs again."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from partita.core.messages import flag
from partita.core.options.analyses import analyses
from partita.core.options.declaration import Option, offered
from partita.core.options.kinds import Flag
from partita.core.options.reading import ReadOptions
from partita.core.options.running import RunOptions
from partita.report.builders import builder_of
from partita.report.subject import Subject
from partita.report.values import param_text


def repeating(part: Subject) -> str:
    """Files are named without their folders."""
    builder = builder_of(part.analysis)
    options = {**part.dataset.reading, **part.experiment.settings}
    for run in part.experiment.runs[:1]:
        options |= builder.former_defaults(run)
    options["plugin"] = [Path(path).name for path in options.get("plugin", ())]
    options = {
        name: v
        for name, v in options.items()
        if name not in ("extras", "required", "panel", "plugin_sha256") and v not in ([], {})
    }
    if isinstance(scales := options.get("reverse"), Mapping) and "=" not in "".join(scales):
        options["reverse"] = _reversals(scales)
    declared = offered("command", analyses()[part.analysis], ReadOptions, RunOptions)
    typed = [_words(declared.get(name), value) for name, value in options.items()]
    if part.dataset.origin and None not in typed:
        source = f"./{part.source}" if part.source.startswith("-") else part.source
        words = [word for each in typed for word in each or ()]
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


def _words(declared: Option | None, value: Any) -> list[str] | None:
    """None if no command can give that value."""
    if declared is None:
        return None
    if isinstance(declared.kind, Flag):
        return [flag(declared.name)] if value else []
    texts = declared.kind.words(value)
    return texts and [word for text in texts for word in (flag(declared.name), text)]
