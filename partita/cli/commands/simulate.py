"""`partita simulate`."""

import sys
from typing import Any

import click

from partita.cli.options import force_option, given


@click.command("simulate")
@click.argument("design", default="classes")
@click.option("--n", type=int, metavar="N", help="Rows.  [default: 1000; counts: 30]")
@click.option("--k", type=int, metavar="N", help="Classes or clusters.  [default: 3; counts: 4]")
@click.option("--items", type=int, metavar="N", help="Columns.  [default: 8; counts: 16]")
@click.option("--categories", type=int, metavar="N", help="Answers to an item.  [default: 4]")
@click.option(
    "--separation",
    type=float,
    metavar="X",
    help="From 0, pure noise, to 1, no overlap.  [default: 0.6]",
)
@click.option("--missing", type=float, metavar="SHARE", help="Answers to leave blank, as in 0.05.")
@click.option("--seed", type=int, metavar="N", help="Seed of all random numbers.  [default: 0]")
@click.option(
    "--export", metavar="FILE", help="Write .csv, .xlsx, .sav or .parquet.  [default: print CSV]"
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
      counts             a frequency table whose columns form k clusters
      survey             the sample survey: 4 classes, 12 items on 3 topics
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
