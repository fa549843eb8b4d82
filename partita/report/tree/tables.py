"""The tables of a tree's levels, and of all trees at their cuts."""

from typing import Any

from partita.core.experiment.run import Experiment, Run
from partita.core.trees.conclusion import chooser_of, rank_of
from partita.core.trees.fitted import REVERSED, STANDING_MARKS, FittedTree, method_names
from partita.core.trees.scales.verdict import LOOSE, SHARED
from partita.report.document import Column, Table
from partita.report.formats import p_value

CUT, SIGNIFICANT = "▼", "▽"
MARKS = {
    REVERSED: "reversed",
    STANDING_MARKS[LOOSE]: "in no cluster firmly",
    STANDING_MARKS[SHARED]: "in two",
}
_OF_LEVELS = {
    "quality": Column("quality", 3),
    "modularity": Column("modul.", 3),
    "firmness": Column("firm", 2),
    "stat": Column("stat", 2),
    "dif": Column("dif", 2),
    "sd": Column("SD", 3),
    "stratum": Column("stratum", 0),
    "mantel": Column("mantel", 2),
    "stability_ari": Column("stability", 2),
}
_LEVEL_NOTES = {
    "quality": "quality is the product of the clusters' fit, modularity and firmness.",
    "modularity": "Modularity is the share of direct ties within clusters, beyond chance.",
    "firmness": "firm: the share of variables that a new sample would place firmly.",
    "stat": "stat is the index L: higher is better. SD is distortion: 0 is none.",
    "mantel": "mantel is like stat, but uses the links' sizes as well as their order.",
    "stability_ari": "Stability is the mean ARI with the same level of the bootstrap trees.",
}
_OF_RUNS = {
    "k": Column("k", 0),
    "quality": Column("quality", 3),
    "stat": Column("stat", 2),
    "residual_stat": Column("residual", 2),
    "sd": Column("SD", 3),
    "cophenetic": Column("coph.", 2),
    "asw": Column("asw", 2),
    "p_value": Column("p", p_value),
    "stability_ari": Column("stability", 2),
    "truth_ari": Column("key", 2),
}
_RUN_NOTES = {
    "residual_stat": "residual: stat with the table's totals taken out, which is what p tests.",
    "cophenetic": "coph.: the rank correlation of how alike pairs are with how early they join.",
    "asw": "asw: the mean silhouette width, from −1 to 1.",
    "truth_ari": "key: the ARI with the scoring key.",
}
_NO_COLUMN = "significant", "p_spread", "stability_jaccard"
_OF_FACTORS = "p_independence", "p_one_factor", "factor_correlation"
_BUILT_IN = {"l", *_NO_COLUMN, *_OF_FACTORS, *_OF_LEVELS, *_OF_RUNS}


def height_name(run: Run) -> str:
    return "distance" if run.params["scale"] == "raw" else "1 − Γ"


def height(value: float) -> str:
    return f"{value:#.3g}"


def levels(fitted: FittedTree, most: int | None = None) -> Table:
    """The level indices. With `most`: around the cut, then the significant, then the nearest."""
    every = fitted.levels()

    def priority(level: dict[str, Any]) -> tuple[bool, bool, int]:
        distance = abs(level["k"] - fitted.k)
        return distance > 2, not level.get("significant"), distance

    def mark(level: dict[str, Any]) -> str:
        if level["k"] == fitted.k:
            return CUT
        return SIGNIFICANT if level.get("significant") else ""

    shown = sorted(sorted(every, key=priority)[:most], key=lambda level: -level["k"])
    # The terminal has no room for the parts of quality beside it.
    hidden = {"modularity", "firmness"} if most and chooser_of(fitted.run) == "quality" else set()
    columns = {
        "mark": Column(""),
        "k": Column("k", 0),
        "l": Column(height_name(fitted.run), height),
        **{name: column for name, column in _OF_LEVELS.items() if name in every[0].keys() - hidden},
        **{name: _further(name) for name in _further_levels(fitted.run)},
    }
    return Table.of_records(
        "Levels" if len(shown) == len(every) else f"Levels ({len(shown)} of {len(every):,})",
        columns,
        [level | {"mark": mark(level)} for level in shown],
        notes=[note for name, note in _LEVEL_NOTES.items() if name in columns],
        keys=2,
    )


def _further_levels(run: Run) -> list[str]:
    """The names of the indices by level that have no column of their own, such as a plugin's."""
    return [name for name in run.outcome.levels if name not in {"l", *_NO_COLUMN, *_OF_LEVELS}]


def _further(name: str) -> Column:
    return Column(name, "{:.4g}".format)


def trees(experiment: Experiment, most: int | None = None) -> Table:
    """Each tree at its cut, the best first."""
    done, found = experiment.done, experiment.conclusion
    choosers = {name: _OF_LEVELS.get(name, _further(name)) for name in map(chooser_of, done)}
    columns = {"method": Column("criterion"), "run": Column("run", 0)} | {
        name: column
        for name, column in ({"k": _OF_RUNS["k"]} | choosers | _OF_RUNS).items()
        if any(run.metrics.get(name) is not None for run in done)
    }
    lead = "best" if choosers.keys() & columns.keys() else "first"
    ari = {each["run"]: each["ari"] for each in found.details.get("agreement", ())}
    ari[found.recommended] = lead
    named = sorted(
        zip(done, method_names(done), strict=True), key=lambda pair: rank_of(pair[0]), reverse=True
    )
    rows = [
        {**run.metrics, "method": name, "run": run.id, "ari": ari.get(run.id)}
        for run, name in named[:most]
    ]
    notes = [note for name, note in _RUN_NOTES.items() if name in columns]
    if len(done) == 1:
        return Table.of_records("At the cut", columns, rows, notes=notes)
    title = "Trees" if len(rows) == len(done) else f"Trees (the best {len(rows)} of {len(done):,})"
    notes.append(
        f"ARI: agreement with the {lead} tree's clusters, from 0 (chance) to 1 (the same)."
    )
    return Table.of_records(title, columns | {"ari": Column("ARI", 2)}, rows, notes=notes)


def further_indices(run: Run) -> Table:
    """The values of outside plugins' indices at the cut."""
    rows = [
        [name, value]
        for name, value in run.metrics.items()
        if value is not None and name not in _BUILT_IN and not name.startswith("lost_")
    ]
    return Table("Further indices", [Column("index"), Column("at the cut", "{:.4g}".format)], rows)
