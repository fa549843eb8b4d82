"""The options that say how a data file is read: one for each field of ReadOptions."""

import click

from partita.cli.options import together

reading_options = together(
    click.option("--columns", metavar="A,B,C", help="Columns to use; globs and A1..A5 too."),
    click.option("--exclude", metavar="A,B,C", help="Columns to leave out."),
    click.option("--id", metavar="COL", help="The column that identifies rows."),
    click.option("--missing", metavar="CODE", multiple=True, help="A code for no answer."),
    click.option("--weight", metavar="COL", help="Whole frequencies, whose sum is n."),
    click.option("--survey-weight", metavar="COL", help="Sampling weights; n stays the same."),
)
