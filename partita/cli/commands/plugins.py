"""`partita plugins`."""

from typing import Any

import click

from partita.cli.options import json_option, plugin_option

CONTRACT_BROKEN = 1


@click.group("plugins")
def command() -> None:
    """List, start and check plugins."""


@command.command("list")
@click.argument("kinds", nargs=-1, metavar="[KIND]...")
@plugin_option
@json_option
def list_plugins(kinds: tuple[str, ...], plugin: tuple[str, ...], as_json: bool) -> None:
    """Show each plugin with its kind, parameters and origin."""
    from partita.api.catalogue import entries
    from partita.cli.views.plugins import print_entries
    from partita.core.plugins.registry import Registry

    registry = Registry(plugin)
    print_entries(entries(registry, kinds), registry.problems, as_json=as_json)


@command.command("new")
@click.argument("kind")
@click.argument("name")
@click.option("--folder", metavar="DIR", help="A new or empty folder.  [default: partita-NAME]")
def new(kind: str, name: str, folder: str | None) -> None:
    """Write an installable package with a working plugin and its tests.

    KIND is coefficient, criterion, mixture or index.
    """
    from pathlib import Path

    from partita.api.scaffolding import write_package
    from partita.cli.views.plugins import print_next_steps

    print_next_steps(name, write_package(kind, name, Path(folder).expanduser() if folder else None))


@command.command("check")
@click.argument("targets", nargs=-1, metavar="[NAME | FILE.py]...")
@click.option("--all", "everything", is_flag=True, help="Check the built-in plugins too.")
@click.option("--set", metavar="NAME=VALUES", multiple=True, help="Check at these parameters.")
@click.option("--data", metavar="FILE", help="Check on this table instead of simulated ones.")
@plugin_option
@json_option
def check(as_json: bool, **options: Any) -> None:
    """Test plugins against their contracts, and say what fails.

    With no name or file it checks all outside plugins or, if there are none, the built-in ones.
    The exit status is 1 if one fails.
    """
    from partita.api.checking.selection import check_many
    from partita.cli.progress import waiting
    from partita.cli.views.plugins import print_verdicts
    from partita.core.experiment.grid import assignments

    options["set"] = assignments(options["set"])
    with waiting():
        verdicts, problems = check_many(**options)
    print_verdicts(verdicts, problems, as_json=as_json)
    if problems or not all(verdict.passed for verdict in verdicts):
        raise click.exceptions.Exit(CONTRACT_BROKEN)
