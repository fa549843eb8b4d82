"""One outside plugin of each kind, unchanged, through everything that built-in ones can do."""

import os
import re
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.cluster.hierarchy import linkage
from scipy.special import logsumexp
from scipy.stats import binom, entropy

import partita
from tests import toy
from tests.plugin_examples import EXAMPLES, SUBJECTS, written

COLUMNS = "Biology,Chemistry,Dance,Drama,History"


@pytest.fixture
def files():
    return [written(title) for title in EXAMPLES]


@pytest.fixture
def study(files):
    partita.simulate(n=150, k=2, items=4, missing=0.05).data.to_csv("answers.csv", index=False)
    trees = {"file": SUBJECTS, "analysis": "tree", "columns": COLUMNS, "bootstrap": 5}
    trees |= {"coefficient": "overlap", "criterion": "flexible-average", "permutations": 0}
    classes = {"file": "answers.csv", "analysis": "classes", "model": "binomial", "k": "1-2"}
    classes |= {"bootstrap": 3, "starts": 4, "set": {"margin": [0.001, 0.05]}}
    return {"plugin": files, "data": [trees | {"set": {"power": "1,2", "beta": "-0.2,0"}}, classes]}


def test_they_keep_their_contracts(cli_json, files):
    checked = cli_json("plugins", "check", *files)["plugins"]
    assert [each["kind"] for each in checked] == [
        "coefficient",
        "criterion",
        "model",
        "structure",
        "index",
    ]
    assert all(each["passed"] for each in checked)


def test_the_tree_is_that_of_the_formulas(files):
    options = {"coefficient": "overlap", "criterion": "flexible-average", "permutations": 0}
    tree = partita.cluster_variables(
        SUBJECTS, columns=COLUMNS, plugin=files, set={"power": 2, "beta": 0}, **options
    )
    counts = pd.read_csv(SUBJECTS)[tree.labels].to_numpy()
    shares = counts / counts.sum(axis=0)
    overlap = np.minimum(shares[:, :, None], shares[:, None]).sum(axis=0) ** 2
    assert_allclose(tree.linkage, linkage(1 - overlap[np.triu_indices(5, 1)], "average"))
    sizes = list(map(len, tree.clusters))
    assert tree.metrics["balance"] == pytest.approx(entropy(sizes, base=len(sizes)))


def test_the_mixture_recovers_its_own_model_and_predicts(files):
    rng, p = np.random.default_rng(0), np.array([[0.2, 0.3, 0.8, 0.2], [0.8, 0.7, 0.3, 0.7]])
    steps = rng.binomial(4, p[(rng.random(2000) < 0.3).astype(int)])
    data = pd.DataFrame(steps + 1, columns=list("abcd"))
    fit = partita.select_classes(data, model="binomial", k=2, bootstrap=0, plugin=files)[2]
    shares, found = (fit.run.own.artifacts[name] for name in ("shares", "parameter.p"))
    assert_allclose(found, p, atol=0.03)
    by_class = binom.logpmf(steps[:, None], 4, found).sum(axis=2)
    assert fit.metrics["loglik"] == pytest.approx(logsumexp(by_class, axis=1, b=shares).sum())
    assert partita.predict(fit.id, data, plugin=files)["class"].tolist() == fit.labels.tolist()


def test_sweeps_bootstraps_queries_reports_and_reruns(study, cli, cli_json):
    done = partita.sweep(study)
    runs = done.experiment.runs
    assert len(runs) == 8
    assert not any(run.failures for run in runs)
    assert all(run.outcome.artifacts["bootstrap"] == 5 for run in runs[:4])
    assert [run.metrics.get("n_resamples") for run in runs[4:]].count(3) >= 1

    def found(where):
        return len(cli_json("runs", "--where", where)["runs"])

    assert found("coefficient == 'overlap' and power == 2") == 2
    assert found("criterion == 'flexible-average' and beta < 0 and balance > 0") == 2
    assert found("model == 'binomial' and margin > 0.01 and balance > 0") == 1

    cli("report", done.experiment.id, "--report", "page.html")
    page = unescape(re.sub("<[^>]+>", " ", Path("page.html").read_text(encoding="utf-8")))
    for word in ("overlap", "flexible-average", "binomial", "balance", "power", "margin"):
        assert word in page
    assert partita.rerun(experiment=done.experiment.id, plugin=list(EXAMPLES)).reproduced


def test_dask_gives_the_same_results(study):
    if not (address := os.environ.get("PARTITA_TEST_SCHEDULER")):
        pytest.skip("no Dask scheduler: see .ci/services")
    here, there = (
        partita.sweep(study, no_store=True, scheduler=where).experiment.runs
        for where in (None, address)
    )
    assert not any(run.failures for run in there)
    assert [toy.plain([r.key, r.outcome]) for r in here] == [
        toy.plain([r.key, r.outcome]) for r in there
    ]


def test_the_course_teaches_them(cli, files):
    loading = [word for file in files for word in ("--plugin", file)]
    contents = cli("explain", *loading).stdout
    for name, words in {
        "overlap": "Mass that two profiles have in common.",
        "flexible-average": "--set beta=-0.1  from -1 up to 0.9",
        "binomial": "--model binomial",
        "balance": "Higher is better.",
    }.items():
        assert name in contents
        assert words in cli("explain", name, *loading).stdout


def test_they_use_public_names_only():
    for code in EXAMPLES.values():
        assert "from partita" not in code
        assert set(re.findall(r"partita\.(\w+)", code)) <= set(partita.__all__)
