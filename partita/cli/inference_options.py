"""The options that relate classes to other columns: one for each field of InferenceOptions."""

import click

from partita.cli.options import together

inference_options = together(
    click.option("--covariates", metavar="A,B", help="Columns that predict who is in each class."),
    click.option(
        "--covariate-method",
        metavar="NAME",
        help="ml, bch, uncorrected, or one-step, which lets them shape the classes.  [default: ml]",
    ),
    click.option(
        "--reference-class",
        type=int,
        metavar="N",
        help="The class that odds ratios are against.  [default: 1]",
    ),
    click.option("--outcomes", metavar="C,D", help="Columns to compare between the classes."),
    click.option(
        "--outcome-method", metavar="NAME", help="bch, ml or uncorrected.  [default: bch]"
    ),
    click.option(
        "--errors",
        metavar="KIND",
        help="Give all estimates standard errors: analytic, robust, opg or bootstrap.",
    ),
    click.option(
        "--error-resamples", type=int, metavar="N", help="For --errors bootstrap.  [default: 500]"
    ),
    click.option(
        "--group", metavar="COL", help="The school or site in which respondents were sampled."
    ),
)
