"""Reading runs and experiments back whole."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from sqlalchemy import Connection, Table, select

from partita.core.data.table import Dataset, Variable
from partita.core.errors import InputError
from partita.core.experiment.recording import with_follow_ups
from partita.core.experiment.run import Conclusion, Experiment, Outcome, Run
from partita.store import lookup, schema
from partita.store.arrays import decode_artifact, decode_levels
from partita.store.batches import rows_among
from partita.store.liveness import true_status
from partita.store.remarks import read_class_names
from partita.store.scalars import from_exact, read_params, whole_if_possible
from partita.store.wording import reworded

_DATASETS = select(schema.dataset, schema.experiment.c.version).join(schema.experiment)


def load_experiment(connection: Connection, wanted: int | str | None) -> Experiment:
    row = lookup.experiment_row(connection, wanted)
    link = schema.experiment_run.c
    members = select(link.run_id).filter_by(experiment_id=row.id).order_by(link.position)
    ids = list(connection.scalars(members))
    runs = load_runs(connection, ids)
    datasets = _DATASETS.where(schema.dataset.c.experiment_id == row.id).order_by("id")
    return Experiment(
        id=row.id,
        name=row.name,
        analysis=row.analysis,
        settings=row.settings,
        datasets=tuple(map(_dataset, connection.execute(datasets))),
        status=true_status(row),
        runs=with_follow_ups(runs[each] for each in ids),
        conclusion=Conclusion(
            recommended=row.recommended,
            reasons=reworded(tuple(row.reasons or ()), row.wording),
            details=reworded(row.details or {}, row.wording),
        ),
    )


def load_run(connection: Connection, wanted: int) -> Run:
    """The run with all follow-ups of it, the latest last. A follow-up's id gives that alone."""
    run_id = lookup.run_id(connection, wanted)
    stored = schema.run.c
    later = select(stored.id).filter_by(describes=run_id).order_by(stored.id)
    ids = [run_id, *connection.scalars(later)]
    runs = load_runs(connection, ids)
    return next(iter(with_follow_ups(runs[each] for each in ids)), runs[run_id])


def load_datasets(connection: Connection, run: Run) -> list[Dataset]:
    """The run's table as each of its experiments read it, the latest first."""
    link, dataset = schema.experiment_run.c, schema.dataset.c
    holders = select(link.experiment_id).filter_by(run_id=run.id)
    query = _DATASETS.where(dataset.fingerprint == run.fingerprint)
    query = query.where(dataset.experiment_id.in_(holders)).order_by(dataset.id.desc())
    return [_dataset(row) for row in connection.execute(query)]


def load_runs(connection: Connection, ids: Iterable[int]) -> dict[int, Run]:
    """The runs with their own outcomes and no follow-ups."""
    rows = list(rows_among(connection, schema.run.select(), schema.run.c.id, ids))
    shown_with = {row.id: row.describes or row.id for row in rows}
    params = read_params(connection, shown_with)
    metrics = _results(connection, schema.scalar, shown_with, _metric)
    levels = _results(connection, schema.series, shown_with, decode_levels)
    artifacts = _results(connection, schema.artifact, shown_with, decode_artifact)
    class_names = read_class_names(connection, shown_with)
    return {
        row.id: Run(
            id=row.id,
            key=row.key,
            analysis=row.analysis,
            fingerprint=row.fingerprint,
            extras=tuple(row.extras),
            checksum=row.checksum,
            fit_key=row.fit_key,
            params=params[row.id],
            spec=row.spec,
            describes=row.describes,
            status=row.status,
            error=reworded(row.error, row.wording),
            seconds=row.seconds,
            own=Outcome(
                metrics=metrics[row.id],
                levels=levels[row.id],
                artifacts=artifacts[row.id],
                undefined=reworded(row.undefined or {}, row.wording),
            ),
            class_names=class_names[row.id],
        )
        for row in rows
    }


def _results(
    connection: Connection, table: Table, shown_with: Mapping[int, int], decode: Callable[..., Any]
) -> dict[int, dict[str, Any]]:
    """The results in `table` by the run that computed them, in their order."""
    found: dict[int, dict[str, Any]] = defaultdict(dict)
    rows = rows_among(connection, table.select(), table.c.run_id, set(shown_with.values()))
    for run, name, source, _, *content in sorted(rows, key=lambda row: row.position):
        if source in shown_with:
            try:
                found[source][name] = decode(*content)
            except Exception as error:  # zlib, json and numpy each have several kinds
                raise InputError(
                    f"The stored {name!r} of run {run} is damaged. Restore a copy of the store, "
                    "or remove the run's experiments with `partita delete` and repeat them."
                ) from error
    return found


def _metric(value: float | None, exact: str | None) -> float | None:
    return value if exact is None else from_exact(exact)


def _dataset(row: Any) -> Dataset:
    return Dataset(
        fingerprint=row.fingerprint,
        checksum=row.checksum,
        origin=row.origin,
        reading=row.reading,
        n=whole_if_possible(row.n),
        rows=row.n_rows,
        weighting=row.weighting,
        variables=tuple(map(Variable.from_json, row.variables)),
        notes=reworded(tuple(row.notes), row.wording),
        version=row.version,
    )
