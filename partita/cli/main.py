"""The `partita` command. It imports nothing heavy until a command runs."""

import atexit
import gc
import os
import sys
from importlib import import_module
from typing import Any

import click

from partita.cli import commands
from partita.core.errors import InputError
from partita.core.version import __version__

INTERRUPTED = 130


class BadInput(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    """The modules of `commands`. An InputError becomes a message; a bug keeps its traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        files = os.listdir(commands.__path__[0])  # noqa: PTH208 (pathlib is slow to import)
        return sorted(file[:-3] for file in files if file.endswith(".py") and file[0] != "_")

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise BadInput(str(error)) from error
        except KeyboardInterrupt:
            click.echo(
                "\nInterrupted. Finished runs are kept; repeat the command to go on.", err=True
            )
            sys.stdout.flush()
            # A normal exit would wait for threads that are inside a kernel or the compiler.
            os._exit(INTERRUPTED)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="partita")
def main() -> None:
    """Cluster respondents and variables, and see whether the clusters hold."""
    # Importing makes many objects and no garbage: collecting then, and at exit, would be
    # much of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
