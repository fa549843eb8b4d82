"""Write reference.md, and the keywords that editors complete, from the declared options."""

import inspect
from collections import Counter
from pathlib import Path

import click

import partita
from partita.cli.main import main
from partita.core.options import signatures
from partita.core.options.reading import ReadOptions
from partita.core.options.running import RunOptions

PAGE = Path(__file__).with_name("reference.md")
KEYWORDS = Path(signatures.__file__).with_name("keywords.py")
KEYWORDS_OPENING = '''\
"""The keywords of the public functions, for editors. Written by docs/make_reference.py."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, TypedDict
'''
OPENING = """\
# Reference

<!-- Written by make_reference.py. -->

Results go to standard output; notes and progress go to standard error. The exit status is 0 when
done, 1 if a run or a check failed or the output's pipe was closed, 2 for bad input or usage, and
130 when interrupted.

A list takes commas between its values. Lists of names, and options marked as repeatable, can be
given several times, and add up.

`--json` prints one strict JSON document, with null for what is undefined. `classes`, `tree`,
`table`, `sweep` and `runs` share this shape, to which each adds its own keys:

```json
{"experiment": 1, "n": 1200, "recommended": 4,
 "runs": [{"id": 4, "status": "done", "params": {"k": 4}, "metrics": {"loglik": -17562.27}}]}
```
"""
PYTHON = """\
## Python

Functions take a path, a DataFrame or an array, and the command's options as keywords:
`--survey-weight` is `survey_weight`. Options such as `covariates` and `weight` take the names of
columns, not their values. Functions store their runs as the command does, unless `no_store=True`.
Estimators store nothing. `help()` of a name or of a result says more. Bad input raises
`InputError`, whose `options` are the keywords that its message names.

Files are written by a result's methods:

| option | method |
|---|---|
| `--report`, `--plots` | `study.report(path)`, `study.save_plots(folder)` |
| `--export` | `study.recommended.export(path)`; a table has `study.recommended.cells` |
| `--export-scores` | `study.export_scores(path)` |

The public names are:
"""


def commands(group, path="partita"):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command


def options(command):
    records = (each.get_help_record(click.Context(command)) for each in command.params)
    return [record for record in records if record and record[0].startswith("-")]


def table(heading, records):
    rows = [
        f"| `{name.replace('|', ' or ')}` | {' '.join(meaning.split()).replace('<', '&lt;')} |"
        for name, meaning in records
    ]
    return "\n".join([f"| {heading} | meaning |", "|---|---|", *rows, ""]) if rows else ""


def summary(name):
    if name == "hookimpl":  # its docstring is pluggy's
        return "Mark the function through which a file or package gives its plugins."
    return inspect.getdoc(getattr(partita, name)).split("\n\n")[0]


def page():
    found = dict(commands(main))
    uses = Counter(option for command in found.values() for option in options(command))
    shared = [option for option, count in uses.items() if count >= 3]
    parts = [OPENING, "## Commands\n"]
    for name, command in found.items():
        usage = " ".join([name, *command.collect_usage_pieces(click.Context(command))[1:]])
        parts += [f"### `{usage}`\n", command.get_short_help_str(200) + "\n"]
        parts.append(table("option", [each for each in options(command) if each not in shared]))
        if also := [f"`{each[0].split()[0]}`" for each in options(command) if each in shared]:
            parts.append(f"[Shared options](#shared-options): {', '.join(also)}.\n")
    parts += ["## Shared options\n", table("option", shared)]
    names = [name for name in partita.__all__ if not name.startswith("_")]
    parts += [PYTHON, table("`partita.`", [(name, summary(name)) for name in names])]
    return "\n".join(part for part in parts if part)


def typed_dict(name, classes, bases=()):
    fields = [
        f"    {each.name}: {signatures.annotation(each)}".replace("'", '"')
        for each in signatures.keywords_of(*classes)
    ]
    head = f"class {name}({', '.join(bases) or 'TypedDict'}, total=False):"
    return "\n".join(["", "", head, *(fields or ["    pass"]), ""])


def keywords():
    """A TypedDict for each function with `takes`, under the function's name in capitals."""
    shared = {ReadOptions: "Reading", RunOptions: "Running"}
    parts = [KEYWORDS_OPENING, *(typed_dict(name, [each]) for each, name in shared.items())]
    for name in partita.__all__:
        if classes := getattr(getattr(partita, name), "option_classes", None):
            own = [each for each in classes if each not in shared]
            bases = [shared[each] for each in classes if each in shared]
            parts.append(typed_dict(name.title().replace("_", ""), own, bases))
    return "".join(parts)


if __name__ == "__main__":
    KEYWORDS.write_text(keywords(), encoding="utf-8")
    PAGE.write_text(page(), encoding="utf-8")
