"""`partita trajectories`."""

from typing import Any

import click

from partita.cli.latent import export_option, run_study
from partita.cli.options import Grouped, json_option, options_of
from partita.core.options.reading import ReadOptions
from partita.core.options.running import ReportOptions, RunOptions
from partita.core.trajectories.options import TrajectoryOptions


@click.command("trajectories", cls=Grouped)
@click.argument("file")
@options_of(TrajectoryOptions, ReadOptions, RunOptions)
@export_option("person")
@options_of(ReportOptions)
@json_option
def command(file: str, as_json: bool, export: str | None, **options: Any) -> None:
    """Find classes of people who change alike over time.

    One column is followed: a measurement, a count or a yes/no answer. Curves of several degrees,
    with and without random effects, are compared with each other and with one curve for everyone.
    """
    from partita.api.trajectories import select_trajectories

    run_study(select_trajectories, file, as_json, export, options)
