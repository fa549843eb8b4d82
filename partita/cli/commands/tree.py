"""`partita tree`."""

from typing import Any

import click

from partita.cli.options import given, grid_options, json_option, running_options
from partita.cli.reading_options import reading_options
from partita.cli.report_options import report_options, reporter


@click.command("tree")
@click.argument("file")
@click.option(
    "--coefficient",
    metavar="NAMES",
    help="affinity, pearson, spearman, polychoric, mixed, jaccard…; for observations a "
    "distance: euclidean, gower, affinity…  [default: by the data]",
)
@click.option(
    "--criterion",
    metavar="NAMES",
    help="vl, ward, fisher, homogeneity…  [default: sl,avb,avl,average,complete]",
)
@click.option(
    "--scale",
    metavar="NAMES",
    help="global, local, raw.  [default: raw for classical criteria, else global]",
)
@click.option("--k", metavar="N", help="Cut into N clusters.  [default: the best level]")
@click.option("--of", metavar="WHAT", help="variables or observations.  [default: variables]")
@click.option("--matrix", is_flag=True, help="FILE is a similarity or correlation matrix.")
@click.option("--n", metavar="N", help="The number of rows behind a --matrix.")
@click.option(
    "--bootstrap", type=int, metavar="N", help="Support for clusters, from N samples at 10 sizes."
)
@click.option(
    "--permutations",
    type=int,
    metavar="N",
    help="Null tables for the p-value; 0 skips it.  [default: up to 199, where cheap]",
)
@click.option("--groups", metavar="COL", help="Show which of these groups favour each cluster.")
@click.option(
    "--members", is_flag=True, help="List each variable's link to its own and the nearest cluster."
)
@click.option("--steps", is_flag=True, help="Walk through a small tree, merge by merge.")
@click.option(
    "--export",
    metavar="FILE",
    multiple=True,
    help="Write memberships (.csv, .xlsx, .sav…) or the tree (.nwk). Repeatable.",
)
@click.option("--export-scores", metavar="FILE", help="Write each row's score on each cluster.")
@report_options
@reading_options
@grid_options
@running_options
@json_option
def command(
    file: str,
    as_json: bool,
    members: bool,
    steps: bool,
    export: tuple[str, ...],
    export_scores: str | None,
    **options: Any,
) -> None:
    """Cluster variables or observations into a tree.

    Several trees are built, and the one whose best level fits the similarities best is shown,
    with the others' agreement and a test against noise.
    """
    from partita.api.export import check_export
    from partita.api.trees import check_tree_export, cluster_variables
    from partita.cli.output import present
    from partita.cli.progress import waiting
    from partita.cli.terminal import note
    from partita.cli.views import tree

    inputs, force = [file, options["store"], *options["plugin"]], options["force"]
    for path in export:
        check_tree_export(path, inputs, force=force)
    if members and options["of"] == "observations":
        raise click.UsageError("--members is for variables; --export writes each row's cluster.")
    if export_scores:
        if options["matrix"] or options["of"] == "observations":
            raise click.UsageError("--export-scores needs a tree of variables, from rows of data.")
        check_export(export_scores, [*inputs, *export], force=force)
    if steps and as_json:
        raise click.UsageError("--steps is for reading; with --json, the merges are in `linkage`.")
    write_report = reporter(options, file, *export, export_scores)
    with waiting() as progress:
        study = cluster_variables(file, progress=progress, **given(options))
    if study.experiment.recommended is not None:
        for path in export:
            study.export(path, inputs, force=force)
        if export_scores:
            study.export_scores(export_scores, inputs, force=force)
        for path in filter(None, [*export, export_scores]):
            note(f"Wrote {path}.")
        write_report(study.experiment, study.data)
        if steps:
            from partita.cli.views.tree_steps import print_steps

            print_steps(study.experiment, study.answer, study.data)
    experiment = tree.with_favour(study.experiment, study.data) if as_json else study.experiment
    present(experiment, study.data, as_json=as_json)
    if members and not as_json:
        tree.print_members(study.answer)
