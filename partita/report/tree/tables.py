"""The tables of a tree's levels, and of all trees at their cuts."""

from typing import Any

from partita.core.experiment.run import Experiment, Run
from partita.core.trees.conclusion import stat_of
from partita.core.trees.fitted import FittedTree, method_names
from partita.report.document import Column, Table

CUT, SIGNIFICANT = "▼", "▽"
_OF_LEVELS = {
    "stat": Column("stat", 2),
    "dif": Column("dif", 2),
    "sd": Column("SD", 3),
    "stratum": Column("stratum", 0),
    "mantel": Column("mantel", 2),
    "stability_ari": Column("stability", 2),
}
_LEVEL_NOTES = {
    "stat": "stat is the index L: higher is better. SD is distortion: 0 is none.",
    "mantel": "mantel is like stat, but uses the links' sizes as well as their order.",
    "stability_ari": "Stability is the mean ARI with the same level of the bootstrap trees.",
}
_OF_RUNS = {
    "k": Column("k", 0),
    "stat": Column("stat", 2),
    "residual_stat": Column("residual", 2),
    "sd": Column("SD", 3),
    "cophenetic": Column("coph.", 2),
    "asw": Column("asw", 2),
    "p_value": Column("p", 3),
    "stability_ari": Column("stability", 2),
}
_RUN_NOTES = {
    "residual_stat": "residual: stat with the table's totals taken out, which is what p tests.",
    "cophenetic": "coph.: the rank correlation of how alike pairs are with how early they join.",
    "asw": "asw: the mean silhouette width, from −1 to 1.",
}
_BUILT_IN = {"l", "p_spread", "stability_jaccard", *_OF_LEVELS, *_OF_RUNS}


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
    columns = {
        "mark": Column(""),
        "k": Column("k", 0),
        "l": Column(height_name(fitted.run), height),
        **{name: column for name, column in _OF_LEVELS.items() if name in every[0]},
    }
    return Table.of_records(
        "Levels" if len(shown) == len(every) else f"Levels ({len(shown)} of {len(every):,})",
        columns,
        [level | {"mark": mark(level)} for level in shown],
        notes=[note for name, note in _LEVEL_NOTES.items() if name in columns],
        keys=2,
    )


def trees(experiment: Experiment, most: int | None = None) -> Table:
    """Each tree at its cut, the best first."""
    done, found = experiment.done, experiment.conclusion
    columns = {"method": Column("criterion"), "run": Column("run", 0)} | {
        name: column
        for name, column in _OF_RUNS.items()
        if any(run.metrics.get(name) is not None for run in done)
    }
    lead = "best" if "stat" in columns else "first"
    ari = {each["run"]: each["ari"] for each in found.details.get("agreement", ())}
    ari[found.recommended] = lead
    named = sorted(zip(done, method_names(done), strict=True), key=lambda pair: -stat_of(pair[0]))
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
