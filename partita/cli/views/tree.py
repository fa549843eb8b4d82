"""Trees in the terminal and in JSON."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from partita.cli.terminal import bullets, console, hanging, heading, say, text
from partita.cli.views.dendrogram import FOLDED_BRANCHES, MOST_BRANCHES, dendrogram
from partita.cli.views.exhibits import print_exhibits
from partita.core.data.table import Dataset, Table
from partita.core.experiment.run import Experiment, Run
from partita.core.trees import exhibits
from partita.core.trees.agglomeration.hierarchy import clusters_of
from partita.core.trees.fitted import FittedTree, records
from partita.core.wording import listed, number

_MOST_LEVELS, _MOST_CLUSTERS, _MOST_TREES, _MOST_STRAYS = 14, 25, 12, 2


def print_experiment(experiment: Experiment, table: Table | None = None) -> None:
    if (best := experiment.recommended) is not None:
        _print_tree(FittedTree(best, experiment.dataset_of(best), table))
        print_exhibits([exhibits.trees(experiment, _MOST_TREES), exhibits.further_indices(best)])
    heading("Answer")
    bullets(experiment.conclusion.reasons)


def print_run(run: Run, dataset: Dataset) -> None:
    _print_tree(FittedTree(run, dataset))


def print_members(answer: FittedTree) -> None:
    print_exhibits([exhibits.members(answer)])


def run_json(run: Run, dataset: Dataset) -> dict[str, Any]:
    answer = FittedTree(run, dataset)
    document = {
        "labels": answer.names,
        "linkage": answer.tree.linkage.tolist(),
        "height_unit": answer.artifact("height_unit"),
        "clusters": answer.clusters(),
        "levels": answer.levels(),
        "cluster_summary": answer.cluster_rows(),
    }
    if answer.artifact("reversed") is not None:
        document["members"] = records(answer.members())
    if answer.artifact("au") is not None:
        document |= {
            name: answer.artifact(name).tolist() for name in ("au", "bp", "au_se", "bp_se")
        }
    return document


def with_favour(experiment: Experiment, table: Table) -> Experiment:
    """With the detail `favour`, which names rows and so is never stored."""
    best = experiment.recommended
    if best is None or not (found := exhibits.favour_of(FittedTree(best, table.dataset, table))):
        return experiment
    by_cluster = [
        [{"name": name, found.measure: value} for name, value in found.leading(cluster)]
        for cluster in range(found.values.shape[1])
    ]
    details = {**experiment.conclusion.details, "favour": by_cluster}
    return replace(experiment, conclusion=replace(experiment.conclusion, details=details))


def _print_tree(answer: FittedTree) -> None:
    say(exhibits.title(answer), "bold")
    screen = console()
    screen.print("\n".join(["", *dendrogram(answer, screen.width), ""]), soft_wrap=True)
    if key := "; ".join(_key(answer)):
        say(key + ".")
    print_exhibits([exhibits.levels(answer, _MOST_LEVELS)])
    _print_clusters(answer)


def _key(answer: FittedTree) -> Iterator[str]:
    leaves = answer.tree.leaves
    branches = FOLDED_BRANCHES if leaves > MOST_BRANCHES else leaves
    if answer.k < branches:
        yield f"{exhibits.CUT} the cut"
    if any(k != answer.k and k < branches for k in answer.significant_levels()):
        yield f"{exhibits.SIGNIFICANT} other significant levels"
    if any(map(answer.mark, range(leaves))):
        yield "(−) reversed"
    if branches < leaves:
        yield f"shown from {branches} branches up, +N being a branch's other {answer.noun}s"
    if answer.artifact("au") is not None:
        yield "AU and BP: support for the cluster that the row's branch joins"


def _print_clusters(answer: FittedTree) -> None:
    """As paragraphs, since lists of names leave a narrow terminal no room for columns."""
    rows, names = answer.cluster_rows(), answer.clusters(marked=True)
    shown = sorted(sorted(range(len(rows)), key=lambda at: -rows[at]["size"])[:_MOST_CLUSTERS])
    found, width = exhibits.favour_of(answer), len(str(shown[-1] + 1))
    more = f" (the largest {_MOST_CLUSTERS} of {len(rows):,})" * (len(rows) > _MOST_CLUSTERS)
    heading(f"Clusters{more}")
    for at in shown:
        hanging(text(f"{at + 1:>{width}} ", "bold"), listed(names[at], exhibits.MOST_NAMES))
        favouring = found and exhibits.favouring(found, at)
        for line in "; ".join(_facts(answer, rows[at])), favouring and f"favoured by {favouring}":
            if line:
                hanging(text(" " * (width + 1), "bold"), line, "dim")
    for line in [
        *([exhibits.favour_note(found)] if found else []),
        *exhibits.merging(answer.run).notes,
    ]:
        say(line)


def _facts(answer: FittedTree, row: dict[str, Any]) -> Iterator[str]:
    if "typical" in row and row["size"] > 2:
        yield f"typical: {row['typical']}"
    if row.get("mean_link") is not None:
        yield f"mean link {row['mean_link']:.3g}"
        members = clusters_of(answer.partition)[row["cluster"] - 1]
        own, other = (answer.artifact(name)[members] for name in ("own_link", "nearest_link"))
        for stray in members[other > own][:_MOST_STRAYS]:
            nearest = answer.artifact("nearest_cluster")[stray] + 1
            yield f"{answer.names[stray]} is nearer to cluster {nearest}"
    for name in "reliability", "au", "bp":
        if row.get(name) is not None:
            yield f"{exhibits.header(name)} {number(row[name])}"
