"""The documents and the JSON of `partita runs` and `partita experiments`."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from partita.core.errors import unknown_name
from partita.core.experiment.metrics import varied
from partita.report.builders import listed_metrics
from partita.report.document import Column, Document, Table
from partita.report.values import metric_text, params_text, table_text
from partita.store.listing import ListedExperiment, ListedRun, Query


def runs_document(
    runs: Sequence[ListedRun], query: Query, show: str | None, store: str
) -> Document:
    """A table for each analysis, with the metrics that the query names."""
    if not runs:
        return Document(f"No such runs in {store}." if query != Query() else f"No runs in {store}.")
    present = dict.fromkeys(name for run in runs for name in run.metrics) | {"seconds": None}
    for name in re.findall(r"[^,\s]+", show or ""):
        if name not in present:
            raise unknown_name("metric of these runs named", name, present)
    asked = f"{query.best} {query.sort} {query.where} {show}".replace("metrics.", "")
    named = [name for name in re.findall(r"\w[\w.-]*", asked) if name in present]
    by_analysis = defaultdict(list)
    for run in runs:
        by_analysis[run.analysis].append(run)
    return Document("", lead=[_runs(group, named) for group in by_analysis.values()])


def _runs(runs: Sequence[ListedRun], named: Sequence[str]) -> Table:
    first, is_one_table = runs[0], len({run.fingerprint for run in runs}) == 1
    values = [{"seconds": run.seconds, **run.metrics} for run in runs]
    wanted = dict.fromkeys([*listed_metrics(first.analysis), *named])
    metrics = [name for name in wanted if any(name in each for each in values)]
    names = varied(run.params for run in runs) or list(first.params)
    common = params_text(first.params, (name for name in first.params if name not in names))
    offered = {
        "id": [str(run.id) for run in runs],
        "data": [] if is_one_table else _table_names(runs),
        "parameters": [params_text(run.params, names) for run in runs],
        "status": ["" if run.status == "done" else run.status for run in runs],
        "tags": [", ".join(run.tags) for run in runs],
    }
    words = {header: cells for header, cells in offered.items() if any(cells)}
    numbers = [[each.get(name) for each in values] for name in metrics]
    return Table(
        f"{first.analysis} of {first.data or 'data in memory'}" if is_one_table else first.analysis,
        [*map(Column, words), *(Column(name, metric_text) for name in metrics)],
        list(zip(*words.values(), *numbers, strict=True)),
        [f"All with {common}"] if common else [],
    )


def _table_names(runs: Sequence[ListedRun]) -> list[str]:
    tables = Counter({run.fingerprint: run.data for run in runs}.values())
    return [
        run.data if run.data and tables[run.data] == 1 else table_text(run.data, run.fingerprint)
        for run in runs
    ]


def runs_json(runs: Sequence[ListedRun], within: ListedExperiment | None) -> dict[str, Any]:
    sizes = {run.n for run in runs}
    return {
        "experiment": within and within.id,
        "n": sizes.pop() if len(sizes) == 1 else None,
        "recommended": within and within.recommended,
        "runs": [_run_json(run) for run in runs],
    }


def _run_json(run: ListedRun) -> dict[str, Any]:
    names = "id", "status", "params", "metrics", "analysis", "data", "n", "seconds", "tags"
    keys = {name: getattr(run, name) for name in (*names, "fingerprint")}
    return keys | ({"error": run.error} if run.error else {})


def experiments_document(experiments: Sequence[ListedExperiment], store: str) -> Document:
    if not experiments:
        return Document(f"No experiments in {store}.")
    rows = [
        (
            each.id,
            each.name + "".join(f" #{tag}" for tag in each.tags),
            each.status,
            each.started.astimezone(),
            each.runs if each.done == each.runs else f"{each.done:,}/{each.runs:,}",
            each.recommended,
        )
        for each in experiments
    ]
    columns = [
        *(Column("id"), Column("name"), Column("status", str)),
        Column("started", "{:%Y-%m-%d %H:%M}".format),
        *(Column("runs", "{:,}".format), Column("chosen", 0)),
    ]
    return Document("", lead=[Table("", columns, rows)])


def experiments_json(experiments: Sequence[ListedExperiment]) -> dict[str, Any]:
    records = [vars(each) | {"started": each.started.isoformat()} for each in experiments]
    return {"experiments": records}
