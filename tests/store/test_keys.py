"""A run's key covers the columns that it reads, so experiments with other extras share it."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

import partita
from partita.core.data.table import Column
from partita.core.experiment.run import Outcome
from partita.core.experiment.runner import Part
from partita.core.experiment.spec import Spec
from partita.core.plugins.registry import Registry
from partita.report.subject import Subject
from tests import toy
from tests.store.release_models import survey

ITEMS = {"columns": "q0..q4", "k": 2, "bootstrap": 0}


@pytest.fixture(autouse=True)
def frame():
    (data := survey()).to_csv("survey.csv", index=False)
    return data


def fitted(**options):
    return partita.select_classes("survey.csv", **ITEMS | options).experiment.runs[0]


def outcomes(run):
    return run.outcome.artifacts["of_outcomes"]


@pytest.mark.parametrize(
    "more", [{"outcomes": "x"}, {"covariates": "age,region"}, {"group": "school", "bootstrap": 2}]
)
def test_another_extra_column_refits_nothing_and_keeps_the_names(more, store):
    first = fitted(outcomes="y")
    store.name_classes(first.id, {2: "Sceptics", 1: "Keen"})
    second = fitted(**more)
    assert (second.id, second.seconds) == (first.id, first.seconds)
    assert second.class_names == {2: "Sceptics", 1: "Keen"}
    assert second.follow_ups[-1].id != first.follow_ups[-1].id
    assert len(store.runs()) == 1
    assert partita.rerun(first.id).reproduced


def test_changed_values_recompute_only_what_reads_them(frame):
    one_step = {"covariates": "age", "covariate_method": "one-step"}
    before, regressed = fitted(outcomes="x", bootstrap=2), fitted(**one_step)
    frame.assign(x=-frame.x, age=frame.age[::-1].values).to_csv("survey.csv", index=False)
    after = fitted(outcomes="x", bootstrap=2)
    assert after.id == before.id
    same = [a.id == b.id for a, b in zip(before.follow_ups, after.follow_ups, strict=True)]
    assert all(same[:-1])
    assert not same[-1]
    assert outcomes(after) == outcomes(fitted(outcomes="x", no_store=True)) != outcomes(before)
    assert fitted(**one_step).id != regressed.id
    assert partita.rerun(after.id).reproduced
    with pytest.raises(partita.InputError, match="another that was read is not"):
        partita.rerun(experiment=1)


def test_each_experiment_shows_its_own_columns_and_outlives_the_other(cli):
    first, _ = fitted(outcomes="visits"), fitted(covariates="region")
    assert "region" not in cli("show", "--experiment", 1).output
    assert "visits" not in cli("show", "--experiment", 2).output
    other = fitted(outcomes="x", seed=1)
    assert partita.compare(first.id, other.id).pairs[0].ari == 1
    posteriors = partita.predict(first.id, "survey.csv")
    partita.Store().delete(1)
    cli("report", 2, "--output", "page.tex")
    assert "of_outcomes" not in partita.Store().run(first.id).outcome.artifacts
    assert partita.predict(first.id, "survey.csv").equals(posteriors)
    assert partita.rerun(first.id).reproduced


def test_the_entries_of_a_sweep_share_a_fit_but_not_its_follow_ups(frame):
    frame.assign(x=-frame.x).to_csv("other.csv", index=False)
    files = ["survey.csv", "other.csv"]
    made = partita.sweep(analysis="classes", data=files, outcomes="x", **ITEMS).experiment
    assert len(made.runs) == 1
    for part, file in zip(Subject(partita.Store().experiment(made.id)).parts, files, strict=True):
        alone = partita.select_classes(file, outcomes="x", no_store=True, **ITEMS).experiment
        assert part.source == file
        assert outcomes(part.run) == outcomes(alone.runs[0])
    assert partita.rerun(experiment=made.id).reproduced


def test_names_belong_to_the_fit_whatever_scores_it(store):
    first = fitted()
    store.name_classes(first.id, {2: "Sceptics", 1: "Keen"})
    scored = fitted(truth="kind")
    assert scored.id != first.id
    assert np.array_equal(scored.own.artifacts["partition"], first.own.artifacts["partition"])
    assert list(scored.class_names.items()) == [(2, "Sceptics"), (1, "Keen")]
    store.name_classes(scored.id, {1: "A", 2: "B"})
    assert store.class_names(first.id) == {1: "A", 2: "B"}
    assert fitted(seed=1).class_names == {}


@dataclass(frozen=True, kw_only=True)
class Stratified(Spec):
    analysis = "toy.stratified"
    column_fields = (*Spec.column_fields, "strata")
    strata: str

    def compute(self, table, needed):
        return Outcome(artifacts={"seen": [column.name for column in table.extras]})


def test_a_spec_is_given_the_columns_that_it_declares_and_no_others():
    def table(**values):
        extras = [Column(name=n, kind="count", values=np.full(12, v)) for n, v in values.items()]
        return replace(toy.table(), extras=tuple(extras))

    spec = Stratified(strata="a")
    task = Part(table(b=1.0, a=2.0), toy.ToyPlan(), Registry()).task(spec)
    assert task.perform().outcome.artifacts["seen"] == ["a"]
    assert spec.key(table(a=2.0)) == spec.key(table(b=1.0, a=2.0)) != spec.key(table(a=3.0))
