"""Trees in the terminal and in JSON."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rich.table import Table as Grid

from partita.cli.terminal import bullets, console, heading, print_table, say, text
from partita.cli.views.dendrogram import FOLDED_BRANCHES, MOST_BRANCHES, dendrogram
from partita.core.runs import Experiment, Run
from partita.core.table import Dataset, Table
from partita.core.trees.answer import TreeAnswer, method_names, records
from partita.core.trees.hierarchy import clusters_of
from partita.core.wording import counted, listed, number

if TYPE_CHECKING:
    from partita.core.trees.favour import Favour

_MOST_LEVELS, _MOST_CLUSTERS, _MOST_NAMES, _MOST_TREES, _MOST_FAVOURING = 14, 25, 30, 12, 5
_LEVEL_COLUMNS = {"stat": 2, "dif": 2, "sd": 3, "stratum": 0, "stability_ari": 2}
_RUN_COLUMNS = {"stat": 2, "sd": 3, "cophenetic": 2, "asw": 2, "p_value": 3, "stability_ari": 2}
_HEADERS = {"stability_ari": "stability", "p_value": "p", "sd": "SD", "au": "AU", "bp": "BP"}
_SHOWN_ELSEWHERE = {"k", "l", "dif", "mantel", "p_spread", "stability_jaccard", *_RUN_COLUMNS}


def print_experiment(experiment: Experiment, table: Table | None = None) -> None:
    if (best := experiment.recommended) is not None:
        answer = TreeAnswer(best, experiment.dataset_of(best), table)
        say(_title(answer), "bold")
        _print_tree(answer)
        _print_agreement(experiment)
        _print_other_metrics(best)
    heading("Answer")
    bullets(experiment.conclusion.reasons)


def print_run(run: Run, dataset: Dataset) -> None:
    answer = TreeAnswer(run, dataset)
    say(_title(answer), "bold")
    _print_tree(answer)


def run_json(run: Run, dataset: Dataset) -> dict[str, Any]:
    answer = TreeAnswer(run, dataset)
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
    if best is None or not (found := _favour(TreeAnswer(best, table.dataset, table))):
        return experiment
    by_cluster = [
        [{"name": name, found.measure: value} for name, value in found.leading(cluster)]
        for cluster in range(found.values.shape[1])
    ]
    details = {**experiment.conclusion.details, "favour": by_cluster}
    return replace(experiment, conclusion=replace(experiment.conclusion, details=details))


def _favour(answer: TreeAnswer) -> "Favour | None":
    if answer.table is None:
        return None
    from partita.core.trees.favour import favour

    return favour(answer)


def _title(answer: TreeAnswer) -> str:
    params, leaves = answer.run.params, counted(answer.tree.leaves, answer.noun)
    measure = params.get("coefficient") or params["distance"]
    n = params["n"] if measure == "matrix" else answer.dataset.n
    size = f", n = {n:,.0f}" if n and not answer.is_of_observations else ""
    return f"Tree of {leaves}{size}: {measure}, {params['criterion']}, {params['scale']} scale"


def _print_tree(answer: TreeAnswer) -> None:
    screen = console()
    screen.print("\n".join(["", *dendrogram(answer, screen.width), ""]), soft_wrap=True)
    key = ["▼ the cut", "▽ other significant levels"][: 1 + (len(answer.significant_levels()) > 1)]
    if any(map(answer.mark, range(answer.tree.leaves))):
        key.append("(−) reversed")
    if answer.tree.leaves > MOST_BRANCHES:
        key.append(f"shown from {FOLDED_BRANCHES} branches up")
    if answer.artifact("au") is not None:
        key.append("AU and BP: support for the cluster that the row's branch joins")
    say("; ".join(key) + ".")
    _print_levels(answer)
    _print_clusters(answer)


def _print_levels(answer: TreeAnswer) -> None:
    levels = answer.levels()

    def priority(level: dict[str, Any]) -> tuple[bool, bool, int]:
        distance = abs(level["k"] - answer.k)
        return distance > 2, not level.get("significant"), distance

    shown = sorted(sorted(levels, key=priority)[:_MOST_LEVELS], key=lambda level: -level["k"])
    heading("Levels" + (f" ({len(shown)} of {len(levels):,})" if len(shown) < len(levels) else ""))
    columns = {name: digits for name, digits in _LEVEL_COLUMNS.items() if name in levels[0]}
    rows = [
        [
            "▼" if level["k"] == answer.k else "▽" if level.get("significant") else "",
            level["k"],
            "–" if level.get("l") is None else f"{level['l']:#.3g}",
            *(number(level[name], digits) for name, digits in columns.items()),
        ]
        for level in shown
    ]
    tail = "distance" if answer.run.params["scale"] == "raw" else "1 − Γ"
    print_table(["", "k", tail, *map(_header, columns)], rows)
    say("stat is the index L: higher is better. SD is distortion: 0 is none.")


def _print_clusters(answer: TreeAnswer) -> None:
    rows, clusters, found = answer.cluster_rows(), answer.clusters(marked=True), _favour(answer)
    heading("Clusters" + (f" (the first {_MOST_CLUSTERS})" if len(rows) > _MOST_CLUSTERS else ""))
    links = _links_by_cluster(answer)
    grid = Grid.grid(padding=(0, 1))
    grid.add_column(justify="right")
    grid.add_column(overflow="fold")
    for at, row in enumerate(rows[:_MOST_CLUSTERS]):
        grid.add_row(text(at + 1, "bold"), text(listed(clusters[at], _MOST_NAMES)))
        facts = [f"typical: {row['typical']}"] if "typical" in row and row["size"] > 2 else []
        facts += links.get(at, [])
        facts += [
            f"{label} {number(row[name])}"
            for name, label in (("reliability", "alpha"), ("au", "AU"), ("bp", "BP"))
            if row.get(name) is not None
        ]
        if facts:
            grid.add_row("", text("; ".join(facts), "dim"))
        if found and (leading := found.leading(at)):
            form = "{} ×{:.2f}" if found.measure == "ratio" else "{} {:+.2f}"
            names = listed((form.format(*each) for each in leading), _MOST_FAVOURING)
            grid.add_row("", text(f"favoured by {names}", "dim"))
    console().print(grid)
    if found:
        unit = (
            "×: observed over expected" if found.measure == "ratio" else "Groups: mean score in sd"
        )
        say(f"{unit}; those over 2 standard errors are named.")
    _print_merging(answer.run)


def _links_by_cluster(answer: TreeAnswer) -> dict[int, list[str]]:
    """The mean link within each cluster, and the members that are nearer to another."""
    own, other = answer.artifact("own_link"), answer.artifact("nearest_link")
    if own is None:
        return {}
    facts = {}
    for at, members in enumerate(clusters_of(answer.partition)[:_MOST_CLUSTERS]):
        if len(members) > 1:
            facts[at] = [f"mean link {own[members].mean():.3g}"]
            for stray in members[other[members] > own[members]][:2]:
                nearest = answer.artifact("nearest_cluster")[stray] + 1
                facts[at].append(f"{answer.names[stray]} is nearer to {nearest}")
    return facts


def _print_merging(run: Run) -> None:
    metrics = run.metrics
    if metrics.get("lost_share") is not None:
        p = metrics["lost_p_value"] or 0
        say(
            f"Merging each cluster's columns loses {metrics['lost_share']:.0%} of the table's "
            f"association (G² = {number(metrics['lost_g2'], 1)} on {metrics['lost_df']:,.0f} df, "
            f"{'p < 0.001' if p < 0.001 else f'p = {p:.3f}'})."
        )


def _print_agreement(experiment: Experiment) -> None:
    done = [run for run in experiment.runs if run.status == "done"]
    ari = {each["run"]: each["ari"] for each in experiment.conclusion.details["agreement"]}
    named = sorted(zip(done, method_names(done), strict=True), key=lambda pair: -_stat(pair[0]))
    more = f" (the best {_MOST_TREES} of {len(done):,})" if len(done) > _MOST_TREES else ""
    heading(f"Trees{more}" if len(done) > 1 else "At the cut")
    columns = {name: digits for name, digits in _RUN_COLUMNS.items() if _any_has(done, name)}
    rows = [
        [
            name,
            run.id,
            run.metrics["k"],
            *(number(run.metrics.get(metric), digits) for metric, digits in columns.items()),
            "shown" if run.id == experiment.conclusion.recommended else number(ari[run.id]),
        ]
        for run, name in named[:_MOST_TREES]
    ]
    headers = ["", "run", "k", *map(_header, columns), "ARI"]
    if len(done) == 1:
        print_table(headers[:-1], [rows[0][:-1]], left=1)
        return
    print_table(headers, rows, left=1)
    say("ARI: agreement with the clusters shown, from 0 (chance) to 1 (the same).")


def _print_other_metrics(run: Run) -> None:
    """Those of outside indices."""
    others = [
        f"{name} {value:.4g}"
        for name, value in run.metrics.items()
        if value is not None and name not in _SHOWN_ELSEWHERE and not name.startswith("lost_")
    ]
    if others:
        heading("Further indices")
        say(", ".join(others))


def _stat(run: Run) -> float:
    return round(run.metrics.get("stat") or 0.0, 9)


def _any_has(runs: Sequence[Run], metric: str) -> bool:
    return any(run.metrics.get(metric) is not None for run in runs)


def _header(name: str) -> str:
    return _HEADERS.get(name, name)
