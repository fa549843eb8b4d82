"""What a name in a filter or a sort order means, in SQL."""

import json
import operator
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, TypeAlias, get_args

from sqlalchemy import ColumnElement, Connection, and_, case, func, not_, or_, select

from partita.core.classes.selection.evidence import Evidence
from partita.core.data.filters import Comparer, Name
from partita.core.errors import InputError, unknown_name
from partita.store import schema

Condition: TypeAlias = ColumnElement[bool]

_run, _link = schema.run.c, schema.experiment_run.c
_ROLES = {"params": {"number", "text"}, "metrics": {"metric"}}
_HOW_TO_TAG = "Filter by tags in quotes, as in tag == 'final' or tag in ('2024', 'pilot')."


@dataclass(frozen=True)
class Field:
    """A run's value under some name, which may be a number in one run and a text in another."""

    number: ColumnElement[Any] | None = None
    text: ColumnElement[Any] | None = None

    @property
    def forms(self) -> list[ColumnElement[Any]]:
        return [form for form in (self.number, self.text) if form is not None]


class Fields:
    """The vocabulary of one store. Within an experiment, only its own follow-ups count."""

    def __init__(self, connection: Connection, experiment: int | None) -> None:
        self._experiment = experiment
        self._roles: dict[str, set[str]] = defaultdict(set)
        self.better: dict[str, str] = {}
        for name, role, better in connection.execute(schema.field.select().order_by("name")):
            self._roles[name].add(role)
            self.better |= {name: better} if better else {}
        dataset = schema.dataset.c
        data = select(dataset.name).where(dataset.fingerprint == _run.fingerprint)
        if experiment is not None:
            data = data.where(dataset.experiment_id == experiment)
        self._own = {
            "id": Field(number=_run.id),
            "seconds": Field(number=_run.seconds),
            "analysis": Field(text=_run.analysis),
            "status": Field(text=_run.status),
            "fingerprint": Field(text=_run.fingerprint),
            "evidence": Field(text=self._evidence()),
            "data": Field(text=data.order_by(dataset.id.desc()).limit(1).scalar_subquery()),
        }

    def named(self, name: str) -> Field:
        if name in self._own:
            return self._own[name]
        prefix, bare = name.partition(".")[::2]
        if prefix in _ROLES:
            roles = self._roles.get(bare, set()) & _ROLES[prefix]
        else:
            bare, roles = name, self._roles.get(name, set())
        if not roles:
            raise unknown_name("parameter or metric", name, [*self._roles, *self._own])
        numbers = [self._metric(bare)] if "metric" in roles else []
        numbers += [_param(bare, "value")] if "number" in roles else []
        return Field(
            number=func.coalesce(*numbers) if len(numbers) > 1 else next(iter(numbers), None),
            text=_param(bare, "text") if "text" in roles else None,
        )

    def compare(self, name: Name, comparer: Comparer, other: Name | float | str) -> Condition:
        if name.text == "tag":
            if comparer not in (operator.eq, operator.ne) or not isinstance(other, Name | str):
                raise InputError(_HOW_TO_TAG)
            tagged = _tagged([other.text if isinstance(other, Name) else other])
            return tagged if comparer is operator.eq else not_(tagged)
        field = self.named(name.text)
        if not isinstance(other, Name):
            value: Any = other
        elif field.text is not None:
            value = other.text  # criterion == vl: the shell has eaten the quotes
        else:
            value = self._form(other.text, self.named(other.text), is_text=False)
        condition: Condition = comparer(self._form(name.text, field, isinstance(value, str)), value)
        return condition

    def among(self, name: Name, values: list[float | str]) -> Condition:
        texts = [value for value in values if isinstance(value, str)]
        if name.text == "tag":
            if texts != values:
                raise InputError(_HOW_TO_TAG)
            return _tagged(texts)
        field, numbers = self.named(name.text), [v for v in values if not isinstance(v, str)]
        lists: list[tuple[bool, list[Any]]] = [(False, numbers), (True, texts)]
        return or_(*(self._form(name.text, field, kind).in_(them) for kind, them in lists if them))

    def is_missing(self, name: Name) -> Condition:
        if name.text == "tag":
            return not_(_tagged(None))
        return and_(*(form.is_(None) for form in self.named(name.text).forms))

    def _form(self, name: str, field: Field, is_text: bool) -> ColumnElement[Any]:
        form = field.text if is_text else field.number
        if form is None:
            holds, fix = ("numbers", "a number") if is_text else ("words", "a text in quotes")
            raise InputError(f"In this store {name!r} holds {holds}. Compare it with {fix}.")
        return form

    def _evidence(self) -> ColumnElement[Any]:
        """Artifacts are bytes, which each database turns into text in its own way."""
        stored = schema.artifact.c
        words = {json.dumps(each).encode(): each for each in get_args(Evidence)}
        query = select(case(words, value=stored.content))
        query = query.where(stored.run_id == _run.id, stored.name == "evidence")
        if self._experiment is not None:
            query = query.where(is_in_experiment(stored.source_id, self._experiment))
        return query.order_by(stored.source_id.desc()).limit(1).scalar_subquery()

    def _metric(self, name: str) -> ColumnElement[Any]:
        metric = schema.scalar.c
        query = select(metric.value).where(metric.run_id == _run.id, metric.name == name)
        if self._experiment is not None:
            query = query.where(is_in_experiment(metric.source_id, self._experiment))
        return query.order_by(metric.source_id.desc()).limit(1).scalar_subquery()


def is_in_experiment(run_id: ColumnElement[int], experiment: int) -> Condition:
    # Not `IN`: SQLite would try each of the experiment's runs for each row.
    found = select(_link.run_id).where(_link.experiment_id == experiment, _link.run_id == run_id)
    return found.correlate_except(schema.experiment_run).exists()


def subject_of_run() -> list[ColumnElement[Any]]:
    """What a run models of its table: rows or variables, which ways, which columns as densities."""
    stored = schema.artifact.c
    own = select(stored.content).where(stored.run_id == _run.id, stored.source_id == _run.id)
    told = (own.where(stored.name == name).scalar_subquery() for name in ("ways", "continuous"))
    return [_param("of", "text"), *told]


def _param(name: str, column: str) -> ColumnElement[Any]:
    param = schema.param.c
    query = select(param[column]).where(param.run_id == _run.id, param.name == name)
    return query.scalar_subquery()


def _tagged(names: list[str] | None) -> Condition:
    """Whether the run, or an experiment that holds it, has one of those tags (None: any tag)."""
    tag = schema.tag.c
    direct = select(tag.run_id).where(tag.run_id.is_not(None))
    inherited = select(_link.run_id).join(schema.tag, tag.experiment_id == _link.experiment_id)
    wanted = [] if names is None else [tag.name.in_(names)]
    return or_(_run.id.in_(direct.where(*wanted)), _run.id.in_(inherited.where(*wanted)))
