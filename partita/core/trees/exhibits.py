"""The tables of a tree, for the terminal and the page."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from partita.core.exhibits import Exhibit
from partita.core.experiment.run import Experiment, Run
from partita.core.trees.agglomeration.hierarchy import clusters_of
from partita.core.trees.conclusion import stat_of
from partita.core.trees.fitted import FittedTree, method_names, records
from partita.core.wording import counted, listed, number, p_is

if TYPE_CHECKING:
    from partita.core.trees.validation.group_scores import GroupScores

CUT, SIGNIFICANT = "▼", "▽"
MOST_NAMES, _MOST_FAVOURING = 30, 5
_LEVEL_COLUMNS = {"stat": 2, "dif": 2, "sd": 3, "stratum": 0, "mantel": 2, "stability_ari": 2}
_RUN_COLUMNS = {
    "stat": 2,
    "residual_stat": 2,
    "sd": 3,
    "cophenetic": 2,
    "asw": 2,
    "p_value": 3,
    "stability_ari": 2,
}
_CLUSTER_COLUMNS = {"mean_link": 3, "reliability": 2, "au": 2, "bp": 2}
_HEADERS = {
    "stability_ari": "stability",
    "p_value": "p",
    "residual_stat": "residual",
    "cophenetic": "coph.",
    "sd": "SD",
    "au": "AU",
    "bp": "BP",
    "reliability": "alpha",
    "mean_link": "mean link",
}
_SHOWN_ELSEWHERE = {"k", "l", "dif", "mantel", "p_spread", "stability_jaccard", *_RUN_COLUMNS}
_RUN_NOTES = {
    "residual_stat": "residual: stat with the table's totals taken out, which is what p tests.",
    "cophenetic": "coph.: the rank correlation of how alike pairs are with how early they join.",
    "asw": "asw: the mean silhouette width, from −1 to 1.",
}
_TOO_LARGE = 0.05


def exhibits(experiment: Experiment, answer: FittedTree) -> Iterator[Exhibit]:
    yield clusters(answer)
    yield members(answer)
    yield favoured(answer)
    yield merging(answer.run)
    yield levels(answer)
    yield trees(experiment)
    yield further_indices(answer.run)


def title(answer: FittedTree) -> str:
    params, leaves = answer.run.params, counted(answer.tree.leaves, answer.noun)
    measure = params.get("coefficient") or params["distance"]
    n = params["n"] if measure == "matrix" else answer.dataset.n
    size = f", n = {n:,.0f}" if n and not answer.is_of_observations else ""
    scale = "" if answer.is_of_observations else f", {params['scale']} scale"
    return f"Tree of {leaves}{size}: {measure}, {params['criterion']}{scale}"


def levels(answer: FittedTree, most: int | None = None) -> Exhibit:
    """With `most`: the levels around the cut, then the significant ones, then the nearest."""
    every = answer.levels()

    def priority(level: dict[str, Any]) -> tuple[bool, bool, int]:
        distance = abs(level["k"] - answer.k)
        return distance > 2, not level.get("significant"), distance

    shown = sorted(sorted(every, key=priority)[:most], key=lambda level: -level["k"])
    columns = {name: digits for name, digits in _LEVEL_COLUMNS.items() if name in every[0]}
    rows = [
        [
            CUT if level["k"] == answer.k else SIGNIFICANT if level.get("significant") else "",
            level["k"],
            "–" if level.get("l") is None else f"{level['l']:#.3g}",
            *(number(level[name], digits) for name, digits in columns.items()),
        ]
        for level in shown
    ]
    tail = "distance" if answer.run.params["scale"] == "raw" else "1 − Γ"
    notes = ["stat is the index L: higher is better. SD is distortion: 0 is none."]
    if "mantel" in columns:
        notes.append("mantel is like stat, but uses the links' sizes as well as their order.")
    if "stability_ari" in columns:
        notes.append("Stability is the mean ARI with the same level of the bootstrap trees.")
    return Exhibit(
        "Levels" + (f" ({len(shown)} of {len(every):,})" if len(shown) < len(every) else ""),
        ["", "k", tail, *map(header, columns)],
        rows,
        notes=notes,
    )


def clusters(answer: FittedTree) -> Exhibit:
    summary, names = answer.cluster_rows(), answer.clusters(marked=True)
    columns = {
        name: digits
        for name, digits in _CLUSTER_COLUMNS.items()
        if any(row.get(name) is not None for row in summary)
    }
    typical = ["typical"] if "typical" in summary[0] else []
    rows = [
        [
            row["cluster"],
            listed(inside, MOST_NAMES),
            *(row[name] if row["size"] > 2 else "" for name in typical),
            row["size"],
            *(number(row[name], digits) for name, digits in columns.items()),
        ]
        for row, inside in zip(summary, names, strict=True)
    ]
    meanings = {
        "mean_link": "The mean link is the mean coefficient of the pairs in a cluster.",
        "reliability": "Alpha is Cronbach's, with reversed items (−) turned round.",
        "au": "AU is the approximately unbiased support, and BP the bootstrap probability.",
    }
    return Exhibit(
        "Clusters",
        ["cluster", f"{answer.noun}s", *typical, "size", *map(header, columns)],
        rows,
        left=2 + len(typical),
        notes=[meaning for name, meaning in meanings.items() if name in columns],
    )


def members(answer: FittedTree) -> Exhibit:
    if answer.artifact("own_link") is None:
        return Exhibit("Variables")
    each = records(answer.members())
    rows = [
        [
            each[at]["variable"] + answer.mark(at),
            each[at]["cluster"],
            number(each[at]["own_link"], 3),
            each[at]["nearest_cluster"] or "–",
            number(each[at]["nearest_link"], 3),
        ]
        for inside in clusters_of(answer.partition)
        for at in inside
    ]
    headers = ["variable", "cluster", "own link", "nearest other", "its link"]
    note = "A link is the variable's mean coefficient with the other members of a cluster."
    return Exhibit("Variables", headers, rows, left=1, notes=[note])


def favoured(answer: FittedTree) -> Exhibit:
    if not (found := favour_of(answer)):
        return Exhibit("Who favours each cluster")
    rows = [[at + 1, favouring(found, at) or "–"] for at in range(answer.k)]
    return Exhibit(
        "Who favours each cluster", ["cluster", "favoured by"], rows, 2, [favour_note(found)]
    )


def favour_of(answer: FittedTree) -> "GroupScores | None":
    if answer.table is None:
        return None
    # It loads compiled code, which showing a stored tree does without.
    from partita.core.trees.validation.group_scores import group_scores

    return group_scores(answer)


def favouring(found: "GroupScores", cluster: int) -> str:
    words = (
        f"{name} ×{value:.2f}" if found.measure == "ratio" else f"{found.of}={name} ({value:+.2f})"
        for name, value in found.leading(cluster)
    )
    return listed(words, _MOST_FAVOURING)


def favour_note(found: "GroupScores") -> str:
    unit = "×: observed over expected" if found.measure == "ratio" else "Groups: mean score in sd"
    return f"{unit}; those over 2 standard errors are named."


def merging(run: Run) -> Exhibit:
    metrics, notes = run.metrics, []
    if metrics.get("lost_share") is not None:
        p = metrics["lost_p_value"] or 0
        notes.append(
            f"Merging each cluster's columns loses {metrics['lost_share']:.0%} of the table's "
            f"association (G² = {number(metrics['lost_g2'], 1)} on {metrics['lost_df']:,.0f} df, "
            f"{p_is(p)})."
        )
        if p > _TOO_LARGE:
            notes[0] += " The clusters were chosen from these counts, which makes p too large."
    return Exhibit("Association lost by merging", notes=notes)


def trees(experiment: Experiment, most: int | None = None) -> Exhibit:
    done = experiment.done
    ari = {each["run"]: each["ari"] for each in experiment.conclusion.details.get("agreement", ())}
    named = sorted(zip(done, method_names(done), strict=True), key=lambda pair: -stat_of(pair[0]))
    columns = {name: digits for name, digits in _RUN_COLUMNS.items() if _any_has(done, name)}
    best, lead = experiment.conclusion.recommended, "best" if "stat" in columns else "first"
    rows = [
        [
            name,
            run.id,
            number(run.metrics["k"], 0),
            *(number(run.metrics.get(metric), digits) for metric, digits in columns.items()),
            lead if run.id == best else number(ari.get(run.id)),
        ]
        for run, name in named[:most]
    ]
    headers = ["criterion", "run", "k", *map(header, columns), "ARI"]
    notes = [meaning for name, meaning in _RUN_NOTES.items() if name in columns]
    if len(done) == 1:
        return Exhibit("At the cut", headers[:-1], [rows[0][:-1]], 1, notes)
    more = f" (the best {len(rows)} of {len(done):,})" if len(rows) < len(done) else ""
    note = f"ARI: agreement with the {lead} tree's clusters, from 0 (chance) to 1 (the same)."
    return Exhibit(f"Trees{more}", headers, rows, 1, [*notes, note])


def further_indices(run: Run) -> Exhibit:
    """Those of outside plugins."""
    rows = [
        [name, f"{value:.4g}"]
        for name, value in run.metrics.items()
        if value is not None and name not in _SHOWN_ELSEWHERE and not name.startswith("lost_")
    ]
    return Exhibit("Further indices", ["index", "at the cut"], rows, left=1)


def header(name: str) -> str:
    return _HEADERS.get(name, name)


def _any_has(runs: Sequence[Run], metric: str) -> bool:
    return any(run.metrics.get(metric) is not None for run in runs)
