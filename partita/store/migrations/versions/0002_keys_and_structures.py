"""Release 0.2.0: keys over the columns read, structures, messages in parts, plugins' code."""

import io
import json
import zlib
from collections import defaultdict
from typing import Any

import numpy as np
import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_FEWEST_IN_A_CLASS = 3


def upgrade() -> None:
    _add_checksums()
    _add_wording()
    _add_plugin_sources()
    _complete_sweeps()
    _convert_specs()
    _transpose_coefficients()
    _hide_tiny_profiles()


def _sql(statement: str, **values: Any) -> Any:
    return op.get_bind().execute(sa.text(statement), values)


def _json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def _array(form: str, content: bytes) -> Any:
    plain = zlib.decompress(content) if form == "npy+zlib" else content
    return np.load(io.BytesIO(plain), allow_pickle=False)


def _add_checksums() -> None:
    """A fingerprint of 0.1.0 covered all the extra columns, which is what a checksum does."""
    op.add_column("dataset", sa.Column("checksum", sa.Text))
    for name in ("extras", "checksum", "fit_key"):
        op.add_column("run", sa.Column(name, sa.Text))
    op.create_index("ix_run_fit_key", "run", ["fit_key"])
    _sql("UPDATE dataset SET checksum = fingerprint")
    _sql("UPDATE run SET checksum = fingerprint, extras = '[]'")
    for table, reading in _sql("SELECT DISTINCT fingerprint, reading FROM dataset").all():
        if extras := json.loads(reading).get("extras"):
            changing = "UPDATE run SET extras = :extras WHERE fingerprint = :table"
            _sql(changing, extras=_json([*dict.fromkeys(extras)]), table=table)


def _add_wording() -> None:
    """The options that stored messages name. Older messages stay as they are."""
    for table in ("experiment", "dataset", "run"):
        op.add_column(table, sa.Column("wording", sa.Text))


def _add_plugin_sources() -> None:
    """It starts empty: the files that older experiments name may have changed since."""
    link = sa.ForeignKey("experiment.id", name="fk_plugin_source_experiment_id", ondelete="CASCADE")
    op.create_table(
        "plugin_source",
        sa.Column("experiment_id", sa.Integer, link, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("kind", "name", "text")),
        sa.PrimaryKeyConstraint("experiment_id", "kind", "name", name="pk_plugin_source"),
    )


def _complete_sweeps() -> None:
    """Each part of a sweep now names its table's checksum and its own follow-ups."""
    members = "SELECT describes, id FROM run JOIN experiment_run ON run_id = id"
    sweeps = _sql("SELECT id, settings, details FROM experiment WHERE analysis = 'sweep'").all()
    for experiment, *texts in sweeps:
        settings, details = (json.loads(text or "{}") for text in texts)
        follow_ups = defaultdict(list)
        for run, each in _sql(f"{members} WHERE experiment_id = :id ORDER BY id", id=experiment):
            follow_ups[run].append(each)
        for part in settings["parts"]:
            part["checksum"] = part["fingerprint"]
        for part in details.get("parts", ()):
            part["follow_ups"] = [each for run in part["runs"] for each in follow_ups[run]]
        changing = "UPDATE experiment SET settings = :settings, details = :details WHERE id = :id"
        _sql(changing, settings=_json(settings), details=_json(details), id=experiment)


def _convert_specs() -> None:
    runs = _sql("SELECT id, analysis, spec FROM run WHERE analysis LIKE 'classes%'").all()
    for run, analysis, text in runs:
        spec = _converted(json.loads(text))
        _sql("UPDATE run SET spec = :spec WHERE id = :id", spec=_json(spec), id=run)
        if analysis == "classes":
            _add_structure_param(run, spec["fields"]["structure"]["name"])
    is_known = _sql("SELECT 1 FROM field WHERE name = 'structure' AND role = 'text'").first()
    if runs and not is_known:
        _sql("INSERT INTO field (name, role) VALUES ('structure', 'text')")


def _converted(spec: dict[str, Any]) -> dict[str, Any]:
    """Names of columns become lists, and a fit's covariates become its structure."""
    fields = spec["fields"]
    for name in ("covariates", "outcomes"):
        if isinstance(fields.get(name), str):
            fields[name] = fields[name].split(",")
    if "fitted" in fields:
        _converted(fields["fitted"])
    if spec["analysis"] == "classes":
        covariates = fields.pop("covariates", None)
        fields["structure"] = {
            "kind": "structure",
            "name": "logit" if covariates else "shares",
            "version": spec["version"],
            "parameters": {"covariates": covariates} if covariates else {},
        }
    return spec


def _add_structure_param(run: int, name: str) -> None:
    """It comes last, unless a plugin has a parameter of that name."""
    if not _sql("SELECT 1 FROM param WHERE run_id = :run AND name = 'structure'", run=run).first():
        last = _sql("SELECT max(position) FROM param WHERE run_id = :run", run=run).scalar()
        adding = "INSERT INTO param (run_id, name, position, text) VALUES (:run, :key, :at, :name)"
        _sql(adding, run=run, key="structure", at=last + 1, name=name)


def _transpose_coefficients() -> None:
    """The (k, terms) `coefficients` of a one-step fit become (terms, k)."""
    own = "run_id = source_id AND name = 'coefficients'"
    one_step = "SELECT run_id FROM param WHERE name = 'structure' AND text = 'logit'"
    query = f"SELECT run_id, format, content FROM artifact WHERE {own} AND run_id IN ({one_step})"
    for run, form, content in _sql(query).all():
        buffer = io.BytesIO()
        np.save(buffer, np.ascontiguousarray(_array(form, content).T), allow_pickle=False)
        changed = "name = 'structure.coefficients', format = 'npy', content = :content"
        changing = f"UPDATE artifact SET {changed} WHERE {own} AND run_id = :run"
        _sql(changing, content=buffer.getvalue(), run=run)


def _hide_tiny_profiles() -> None:
    """A tiny class's profile is its members' answers. The fit's parameters stay, for `predict`."""
    fits = _sql(
        "SELECT DISTINCT run.id, numbers, n, weighting FROM run JOIN dataset USING (fingerprint)"
        " JOIN series ON source_id = run.id AND series.name = 'share' WHERE analysis = 'classes'"
    ).all()
    own = "run_id = :run AND source_id = :run AND name = :name"
    reading = f"SELECT format, content FROM artifact WHERE {own}"
    for run, shares, n, weighting in fits:
        sizes = np.array(json.loads(shares), float) * n
        if weighting == "survey":
            partition = _array(*_sql(reading, run=run, name="partition").one())
            heads = np.bincount(partition, minlength=len(sizes))
            sizes = np.where(heads > 0, heads, sizes)
        if (is_tiny := sizes < _FEWEST_IN_A_CLASS - 0.5).any():
            rows = json.loads(bytes(_sql(reading, run=run, name="profiles").one().content))
            for row in rows:
                row["values"] = [None if is_tiny[c] else v for c, v in enumerate(row["values"])]
            changing = f"UPDATE artifact SET content = :content WHERE {own}"
            _sql(changing, content=json.dumps(rows).encode(), run=run, name="profiles")
