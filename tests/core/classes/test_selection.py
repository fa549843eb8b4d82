from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import partita
from partita.plugins.mixtures.numeric import Mixed
from tests.mixing import fitted, planted, table_of, types_of


def selected(frame, **options):
    options = {"bootstrap": 0, "no_store": True, "type": types_of(frame)} | options
    return partita.select_classes(frame, select_variables=True, **options)


def kept_by(fit):
    table = fit.findings["selection"].reset_index()
    return sorted(table.item[table.kept], key=lambda name: int(name[1:]))


@pytest.mark.parametrize("variances", ["free", "equal"])
def test_the_subset_has_the_best_bic_of_all_subsets(variances):
    frame = planted("xcn", n=120, noise="cx", missing=0.1, seed=3)
    model, bics = Mixed(variances=variances), {}

    def bic(names, k):
        fit = fitted(table_of(frame[list(names)]), model, k, starts=16)
        return -2 * fit.loglik + fit.n_params * np.log(120)

    alone = {name: bic([name], 1) for name in frame}
    for names in (each for size in range(2, 6) for each in combinations(frame, size)):
        bics[names] = bic(names, 2) + sum(alone[name] for name in frame if name not in names)
    fit = selected(frame, k=2, set={"variances": variances})[2]
    assert tuple(kept_by(fit)) == min(bics, key=bics.get) == ("x0", "c1", "n2")
    assert fit.metrics["bic"] == pytest.approx(min(bics.values()), abs=1e-4)
    assert fit.metrics["bic"] == pytest.approx(
        -2 * fit.metrics["loglik"] + fit.metrics["n_params"] * np.log(120)
    )
    table = fit.findings["selection"]
    assert ((table.bic_gain > 0) == table.kept).all()


def test_selection_finds_classes_that_noise_hides():
    frame = planted("cccc", n=250, k=3, noise="c" * 24)
    assert partita.select_classes(frame, k="1-4", bootstrap=0, no_store=True).recommended.k < 3
    chosen = selected(frame, k="1-4").recommended
    assert (chosen.k, kept_by(chosen)) == (3, ["c0", "c1", "c2", "c3"])


def test_noise_alone_gives_one_class():
    assert selected(planted("", noise="cccccxx"), k="1-3").recommended.k == 1


def test_a_selected_run_is_bootstrapped_stored_and_applied_like_any_other(cli, cli_json):
    planted("cccx", noise="cx", missing=0.1).to_csv("noisy.csv", index=False)
    words = ["classes", "noisy.csv", "--k", "1-3", "--bootstrap", 5]
    assert "not separating the classes: c4 and x5" in cli(*words, "--select-variables").stdout
    answer = cli_json(*words, "--select-variables", "--export", "selected.csv")
    assert answer["runs"][1]["metrics"]["stability_ari"] > 0.8
    cli(*words, "--exclude", "c4,x5", "--export", "excluded.csv")
    cli("predict", answer["recommended"], "noisy.csv", "--export", "predicted.csv")
    cli("rerun", answer["recommended"])
    expected = pd.read_csv("excluded.csv")
    for name in ("selected.csv", "predicted.csv"):
        pd.testing.assert_frame_equal(pd.read_csv(name), expected, atol=1e-3)


def test_a_full_covariance_drops_a_column_that_only_echoes_another():
    """Raftery and Dean's criterion: the dropped column is a regression on the kept ones."""
    frame = planted("xx", n=500)
    frame["x2"] = frame["x0"] + np.random.default_rng(1).normal(size=500)
    options = {"k": 2, "set": {"covariance": "full"}, "bootstrap": 0, "no_store": True}
    fit = partita.select_classes(frame, select_variables=True, **options)[2]
    assert fit.run.own.artifacts["kept"] == ["x0", "x1"]
    design = np.column_stack([np.ones(500), frame[["x0", "x1"]]])
    variance = np.linalg.lstsq(design, frame["x2"])[1][0] / 500
    kept = partita.select_classes(frame[["x0", "x1"]], **options)[2].metrics
    regression = -250 * (np.log(2 * np.pi * variance) + 1)
    assert fit.metrics["loglik"] == pytest.approx(kept["loglik"] + regression, abs=1e-3)
    assert fit.metrics["n_params"] == kept["n_params"] + 4
    assert fit.findings["selection"].set_index("item")["bic_gain"]["x2"] < 0
