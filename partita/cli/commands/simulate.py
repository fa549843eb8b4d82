"""`partita simulate`."""

import sys
from typing import Any

import click

from partita.cli.options import ONCE, force_option, given, options_of
from partita.core.simulation.options import SimulationOptions


@click.command("simulate")
@click.argument("design", default="classes")
@options_of(SimulationOptions)
@click.option(
    "--export",
    metavar="FILE",
    help="Write .csv, .xlsx, .sav, .dta or .parquet.  [default: print CSV]",
    **ONCE,
)
@click.option("--truth", metavar="FILE", help="Write the true clusters to a file of their own.")
@force_option
def command(
    design: str, export: str | None, truth: str | None, force: bool, **options: Any
) -> None:
    """Make data whose clusters are known.

    \b
    DESIGN is one of:
      classes            answers from k latent classes (the default)
      profiles           measurements that correlate within k classes
      factors            ratings that load on k correlated factors
      trait              ratings from one latent trait, with no classes
      transitions        a panel whose people move between k classes
      multilevel         pupils in schools that differ in their mix of classes
      counts             a frequency table whose columns form k clusters
      survey             the sample survey: 4 classes, 12 items on 3 topics
      trajectories       a measurement over time, from k classes of lines
      paper-a … paper-f  the designs of Lezhnina and Kismihók (2022)
    """
    from partita.api.export import check_export, write_frame
    from partita.api.simulation import simulate
    from partita.cli.terminal import note
    from partita.core.wording import counted

    if export:
        check_export(export, force=force)
    if truth:
        check_export(truth, [export], force=force)
    simulated = simulate(design, **given(options))
    if truth:
        write_frame(simulated.truth.reset_index(), truth, force=force)
    if export:
        write_frame(simulated.data, export, force=force)
        note(f"Wrote {counted(len(simulated.data), 'row')} to {export}.")
    else:
        simulated.data.to_csv(sys.stdout, index=False, lineterminator="\n")
