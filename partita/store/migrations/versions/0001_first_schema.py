"""The first schema. Released migrations are never edited."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _columns(*, nullable: bool = False, **kinds: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=nullable) for name, kind in kinds.items()]


def _create(
    name: str,
    columns: list[sa.Column[Any]],
    *more: sa.UniqueConstraint,
    key: tuple[str, ...] = ("id",),
    indexed: tuple[str, ...] = (),
    rowid: bool = True,
) -> None:
    parents = {"experiment_id": "experiment.id", "run_id": "run.id", "describes": "run.id"}
    links = [
        sa.ForeignKeyConstraint([c], [parents[c]], f"fk_{name}_{c}", ondelete="CASCADE")
        for c in (column.name for column in columns)
        if c in parents
    ]
    numbered = key == ("id",)
    op.create_table(
        name,
        *(_columns(id=sa.Integer) if numbered else ()),
        *columns,
        sa.PrimaryKeyConstraint(*key, name=f"pk_{name}"),
        *more,
        *links,
        sqlite_autoincrement=numbered,
        sqlite_with_rowid=rowid,
    )
    for column in indexed:
        op.create_index(f"ix_{name}_{column}", name, [column])


def upgrade() -> None:
    _create_experiments()
    _create_results()
    _create_remarks()


def _create_experiments() -> None:
    text, whole = sa.Text, sa.Integer
    _create(
        "experiment",
        _columns(name=text, analysis=text, status=text, settings=text, version=text)
        + _columns(started=sa.DateTime, last_seen=sa.DateTime)
        + _columns(process=text, recommended=whole, reasons=text, details=text, nullable=True),
    )
    _create(
        "dataset",
        _columns(experiment_id=whole, fingerprint=text, name=text, origin=text, n=sa.Double)
        + _columns(n_rows=whole, weighting=text, reading=text, notes=text, variables=text),
        indexed=("experiment_id", "fingerprint"),
    )
    _create(
        "run",
        _columns(key=text, analysis=text, fingerprint=text)
        + _columns(describes=whole, nullable=True)
        + _columns(status=text, error=text, seconds=sa.Double)
        + _columns(undefined=text, nullable=True)
        + _columns(spec=text),
        sa.UniqueConstraint("key", name="uq_run_key"),
        indexed=("describes",),
    )
    _create(
        "experiment_run",
        _columns(experiment_id=whole, run_id=whole, position=whole),
        key=("experiment_id", "run_id"),
        indexed=("run_id",),
        rowid=False,
    )


def _create_results() -> None:
    text, whole = sa.Text, sa.Integer
    _create(
        "param",
        _columns(run_id=whole, name=text, position=whole)
        + _columns(value=sa.Double, text=text, exact=text, nullable=True),
        key=("run_id", "name"),
        rowid=False,
    )
    for name, columns in {
        "scalar": _columns(value=sa.Double, exact=text, nullable=True),
        "series": _columns(numbers=text),
        "artifact": _columns(format=text, content=sa.LargeBinary),
    }.items():
        _create(
            name,
            _columns(run_id=whole, name=text, source_id=whole, position=whole) + columns,
            key=("run_id", "name", "source_id"),
            rowid=name != "scalar",
        )
    _create(
        "field",
        _columns(name=text, role=text) + _columns(better=text, nullable=True),
        key=("name", "role"),
    )
    unfolded = {
        "sqlite": "CAST(item.key + 1 AS INTEGER), CAST(item.value AS REAL), source_id"
        " FROM series, json_each(numbers) AS item",
        "postgresql": "level::integer, replace(value, '9e999', 'Infinity')::float8, source_id FROM"
        " series, json_array_elements_text(numbers::json) WITH ORDINALITY AS item(value, level)",
    }[op.get_bind().dialect.name]
    op.execute(
        "CREATE VIEW metric AS"
        " SELECT run_id, name, CAST(NULL AS INTEGER) AS level, value, source_id FROM scalar"
        f" UNION ALL SELECT run_id, name, {unfolded}"
    )


def _create_remarks() -> None:
    text, whole = sa.Text, sa.Integer
    _create(
        "class_name",
        _columns(run_id=whole, number=whole, position=whole, name=text),
        key=("run_id", "number"),
    )
    for name, columns in {
        "tag": _columns(name=text),
        "note": _columns(written=sa.DateTime, text=text),
    }.items():
        _create(
            name,
            _columns(experiment_id=whole, run_id=whole, nullable=True) + columns,
            indexed=("experiment_id", "run_id"),
        )
