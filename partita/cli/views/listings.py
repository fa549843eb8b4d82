"""Lists of runs and of experiments."""

import csv
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from partita.cli.output import print_json
from partita.cli.terminal import heading, print_table, say
from partita.core.errors import unknown_name
from partita.core.experiment.metrics import varied
from partita.core.experiment.values import metric_text, params_text, table_text
from partita.report.render.spreadsheets import inert
from partita.store.listing import ListedExperiment, ListedRun, Query
from partita.store.tabulating import tabulate

_HEADLINES = {
    "classes": ("loglik", "bic", "entropy"),
    "tree": ("k", "stat", "sd"),
    "table": ("df", "bic", "p_value"),
}


def print_runs(runs: Sequence[ListedRun], query: Query, show: str | None, store: str) -> None:
    """A table for each analysis, with the metrics that the query names."""
    if not runs:
        say(f"No such runs in {store}." if query != Query() else f"No runs in {store}.")
        return
    present = dict.fromkeys(name for run in runs for name in run.metrics) | {"seconds": None}
    for name in re.findall(r"[^,\s]+", show or ""):
        if name not in present:
            raise unknown_name("metric of these runs named", name, present)
    asked = f"{query.best} {query.sort} {query.where} {show}".replace("metrics.", "")
    named = [name for name in re.findall(r"\w[\w.-]*", asked) if name in present]
    by_analysis = defaultdict(list)
    for run in runs:
        by_analysis[run.analysis].append(run)
    for analysis, group in by_analysis.items():
        is_one = len({run.fingerprint for run in group}) == 1
        heading(f"{analysis} of {group[0].data or 'data in memory'}" if is_one else analysis)
        _print_group(group, [*_HEADLINES.get(analysis, ()), *named], with_data=not is_one)


def _table_names(runs: Sequence[ListedRun]) -> list[str]:
    tables = Counter({run.fingerprint: run.data for run in runs}.values())
    return [
        run.data if run.data and tables[run.data] == 1 else table_text(run.data, run.fingerprint)
        for run in runs
    ]


def _print_group(runs: Sequence[ListedRun], wanted: Sequence[str], *, with_data: bool) -> None:
    values = [{"seconds": run.seconds, **run.metrics} for run in runs]
    metrics = [name for name in dict.fromkeys(wanted) if any(name in each for each in values)]
    names = varied(run.params for run in runs) or list(runs[0].params)
    if common := params_text(runs[0].params, (n for n in runs[0].params if n not in names)):
        say(f"All with {common}", "dim")
    words = {
        "id": [str(run.id) for run in runs],
        "data": _table_names(runs) if with_data else [],
        "parameters": [params_text(run.params, names) for run in runs],
        "status": ["" if run.status == "done" else run.status for run in runs],
        "tags": [", ".join(run.tags) for run in runs],
    }
    columns = {title: cells for title, cells in words.items() if any(cells)}
    numbers = [[metric_text(each.get(name)) for each in values] for name in metrics]
    rows = zip(*columns.values(), *numbers, strict=True)
    print_table([*columns, *metrics], rows, left=len(columns))


def print_runs_csv(runs: Sequence[ListedRun]) -> None:
    columns = tabulate(runs)
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(_as_text, columns))
    writer.writerows(map(_as_text, row) for row in zip(*columns.values(), strict=True))


def _as_text(cell: object) -> object:
    return inert(cell) if isinstance(cell, str) else cell


def print_runs_json(runs: Sequence[ListedRun], within: ListedExperiment | None) -> None:
    sizes = {run.n for run in runs}
    print_json(
        {
            "experiment": within and within.id,
            "n": sizes.pop() if len(sizes) == 1 else None,
            "recommended": within and within.recommended,
            "runs": [_run_document(run) for run in runs],
        }
    )


def _run_document(run: ListedRun) -> dict[str, Any]:
    names = "id", "status", "params", "metrics", "analysis", "data", "n", "seconds", "tags"
    document = {name: getattr(run, name) for name in (*names, "fingerprint")}
    return document | ({"error": run.error} if run.error else {})


def print_experiments(experiments: Sequence[ListedExperiment], store: str) -> None:
    if not experiments:
        say(f"No experiments in {store}.")
        return
    rows = [
        (
            each.id,
            each.name + "".join(f" #{tag}" for tag in each.tags),
            each.status,
            f"{each.started.astimezone():%Y-%m-%d %H:%M}",
            f"{each.runs:,}" if each.done == each.runs else f"{each.done:,}/{each.runs:,}",
            metric_text(each.recommended),
        )
        for each in experiments
    ]
    print_table(["id", "name", "status", "started", "runs", "chosen"], rows, left=2)


def print_experiments_json(experiments: Sequence[ListedExperiment]) -> None:
    documents = [vars(each) | {"started": each.started.isoformat()} for each in experiments]
    print_json({"experiments": documents})
