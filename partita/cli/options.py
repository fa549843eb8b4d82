"""Options that several commands share. Their names are the Python keywords."""

from collections.abc import Callable
from typing import Any, TypeAlias

import click

Decorator: TypeAlias = Callable[[Callable[..., Any]], Callable[..., Any]]


def together(*options: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user set, so that each default is written in one place only."""
    from partita.core.experiment.grid import assignments

    chosen = {
        name: v for name, v in options.items() if v is not None and v is not False and v != ()
    }
    if "set" in chosen:
        chosen["set"] = assignments(chosen["set"])
    return chosen


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
force_option = click.option(
    "--force", is_flag=True, help="Replace a file that partita did not write."
)
store_option = click.option(
    "--store",
    metavar="PATH_OR_URL",
    help="Where runs are kept.  [default: PARTITA_STORE, else partita.db]",
)
experiment_option = click.option(
    "--experiment", metavar="ID_OR_NAME", help="An experiment, by its id or its name."
)
plugin_option = click.option(
    "--plugin", metavar="FILE.py", multiple=True, help="Load plugins from a file. Repeatable."
)
grid_options = together(
    click.option(
        "--set",
        metavar="NAME=VALUES",
        multiple=True,
        help="A plugin's parameter: 0.5, 0.5,1 or 0:1:0.1. Each value is a run. Repeatable.",
    ),
    click.option("--index", metavar="NAMES", help="Further indices to compute."),
    click.option("--seed", metavar="N", help="Seed of all random numbers.  [default: 0]"),
)
executing_options = together(
    click.option("--jobs", type=int, metavar="N", help="Threads.  [default: all cores]"),
    click.option("--scheduler", metavar="ADDRESS", help="Compute on this Dask scheduler."),
    plugin_option,
)
running_options = together(
    store_option,
    click.option("--no-store", is_flag=True, help="Keep nothing."),
    click.option("--name", metavar="TEXT", help="A name for the experiment."),
    click.option("--retry-failed", is_flag=True, help="Do runs that failed earlier again."),
    executing_options,
)
