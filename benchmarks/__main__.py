"""Run the suites and print each figure beside its target, as a Markdown table."""

import pkgutil
import sys
from importlib import import_module

import click

from benchmarks import suites
from benchmarks.harness import Unavailable

SUITES = [module.name for module in pkgutil.iter_modules(suites.__path__)]


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(SUITES))
def main(names: tuple[str, ...]) -> None:
    """Run the named suites, or all. Exit with status 1 if a target is missed."""
    click.echo("| work | measured | target | holds | detail |\n|---|---|---|---|---|")
    missed = False
    for name in names or SUITES:
        try:
            for row in import_module(f"{suites.__name__}.{name}").rows():
                cells = row.work, row.measured, row.target, "yes" if row.holds else "NO", row.detail
                click.echo(f"| {' | '.join(cells)} |")
                missed |= not row.holds
        except Unavailable as reason:
            click.echo(f"| {name} | skipped | | | {reason} |")
    sys.exit(missed)


main()
