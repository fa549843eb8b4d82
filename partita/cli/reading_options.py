"""The options that say how a data file is read: one for each field of ReadOptions."""

import click

from partita.cli.options import together

id_option = click.option("--id", metavar="COL", help="The column that identifies rows.")
missing_option = click.option(
    "--missing",
    metavar="CODE",
    multiple=True,
    help="What stands for no answer: -99, 97..99, a word, or COLS=CODE. Repeatable.",
)
keep_option = click.option(
    "--keep",
    metavar="WHAT",
    multiple=True,
    help="Undo a rule of the reader: codes, constant, empty, markers, notes, spellings or totals.",
)
file_options = together(
    click.option("--sheet", metavar="NAME", help="A workbook's sheet, by name or number."),
    click.option("--header", metavar="ROW", help="The row of names: 4, 1-3, or 0 for none."),
    click.option("--separator", metavar="CHAR", help="What separates the columns of a text file."),
    click.option(
        "--widths",
        metavar="4,8x1",
        help="The columns' widths in a fixed-width file; / starts a respondent's next line.",
    ),
    click.option("--decimal", metavar=".|,", help="The decimal mark."),
    click.option("--encoding", metavar="NAME", help="The text encoding, such as cp1252."),
)
reading_options = together(
    click.option("--columns", metavar="A,B,C", help="Columns to use; globs and A1..A5 too."),
    click.option("--exclude", metavar="A,B,C", help="Columns to leave out."),
    id_option,
    missing_option,
    click.option("--weight", metavar="COL", help="Whole frequencies, whose sum is n."),
    click.option("--survey-weight", metavar="COL", help="Sampling weights; n stays the same."),
    click.option(
        "--type",
        metavar="COLS=TYPE",
        multiple=True,
        help="nominal, ordinal, count, continuous, or an order such as low<mid<high. Repeatable.",
    ),
    click.option(
        "--reverse", metavar="COLS", multiple=True, help="Items to reverse-code. Repeatable."
    ),
    click.option(
        "--recode",
        metavar="RULES",
        multiple=True,
        help="Recode or collapse answers: 'Q1..Q5: 1,2=1; 3,4=2'. Repeatable.",
    ),
    click.option("--where", metavar="CONDITION", help="Rows to use: 'age >= 18 and wave == 2'."),
    click.option("--impute", metavar="forest", help="Fill in missing answers by random forest."),
    keep_option,
    file_options,
)
