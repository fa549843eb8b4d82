"""`partita tree`."""

from typing import TYPE_CHECKING, Any

import click

from partita.cli.options import given, grid_options, json_option, running_options
from partita.cli.reading_options import reading_options
from partita.cli.report_options import report_options, reporter

if TYPE_CHECKING:
    from partita.api.trees import TreeStudy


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
    from partita.report.document import Document
    from partita.report.render.terminal import print_document
    from partita.report.tree import builder, clusters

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
            _print_steps(study)
    experiment = (
        builder.with_group_scores(study.experiment, study.data) if as_json else study.experiment
    )
    present(experiment, study.data, as_json=as_json)
    if members and not as_json:
        click.echo()
        print_document(Document("", lead=[clusters.members(study.answer)]))


def _print_steps(study: "TreeStudy") -> None:
    from partita.api.catalogue import summary
    from partita.cli.terminal import note
    from partita.core.experiment.plugin_files import loaded_plugin_files
    from partita.core.experiment.spec import restore_spec
    from partita.core.plugins.registry import Registry
    from partita.core.trees.spec import TreeSpec
    from partita.report.render.terminal import print_document
    from partita.report.tree import steps

    if (leaves := study.answer.tree.leaves) > steps.MOST_LEAVES:
        note(f"--steps shows up to {steps.MOST_LEAVES} leaves; this tree has {leaves:,}.")
        return
    spec = restore_spec(study.run.spec, Registry(loaded_plugin_files(study.experiment.settings)))
    assert isinstance(spec, TreeSpec)
    criterion = summary(spec.criterion.description())
    print_document(steps.document(spec, study.answer, study.data, criterion))
    click.echo()
