"""The verdict on classes, as users meet it."""

import numpy as np
import pandas as pd
import pytest

import partita

QUICK = {"k": "1-4", "bootstrap": 0, "starts": 8, "tol": 1e-4, "jobs": 1}


def indicators(kinds=0, n=400, width=8, seed=0):
    """Of one normal trait, or of so many kinds on a line. The last column is what lies behind."""
    rng = np.random.default_rng(seed)
    behind = 1.2 * rng.normal(size=n)
    if kinds:
        behind = 2 * (rng.integers(kinds, size=n) - (kinds - 1) / 2)
    frame = pd.DataFrame(behind[:, None] + rng.normal(size=(n, width))).add_prefix("q")
    return frame, behind


def rated(frame, cuts=(-1.5, -0.5, 0.5, 1.5)):
    return frame.apply(np.digitize, bins=cuts) + 1


FORMS = {
    "ratings": (rated, {}),
    "yes/no": (lambda frame: rated(frame, [0]), {}),
    "measurements": (lambda frame: frame, {}),
    "skewed": (lambda frame: np.exp(frame / 3), {}),
    "counts": (lambda frame: np.floor(np.exp(1 + frame / 2)), {"model": "poisson"}),
    "mixed": (lambda frame: rated(frame.iloc[:, :5]).join(frame.iloc[:, 5:]), {}),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("kinds", "expected"), [(0, "continuum"), (2, "classes")])
def test_a_trait_is_a_continuum_and_two_kinds_are_classes(form, kinds, expected):
    shape, options = FORMS[form]
    data = shape(indicators(kinds)[0])
    data = data.mask(np.random.default_rng(1).random(data.shape) < 0.1)
    study = partita.select_classes(data, **QUICK, **options)
    assert study.evidence == expected
    assert len(study.experiment.runs) == len(study.table) >= 4


def test_ordered_classes_win_as_points_though_a_trait_is_thriftier_than_free_classes():
    study = partita.select_classes(rated(indicators(3, n=250, width=10)[0]), **QUICK)
    bic = study.rivals.groupby("model")["bic"].min()
    assert bic["located classes"] < bic["trait"] < bic["classes"]
    assert (study.evidence, study.recommended.k) == ("classes", 3)


@pytest.mark.parametrize("kinds", [2, 3])
def test_classes_without_error_are_not_taken_for_a_steep_trait(kinds):
    answers = np.tile(np.arange(300)[:, None] % kinds, 6)
    answers[:6] = np.eye(6)
    data = pd.DataFrame(answers).add_prefix("q")
    assert partita.select_classes(data, **QUICK | {"k": kinds}).evidence == "classes"


def test_classes_of_independent_skewed_columns_give_way_to_one():
    data = pd.DataFrame(np.random.default_rng(0).lognormal(size=(400, 4))).add_prefix("x")
    study = partita.select_classes(data, **QUICK)
    assert study[2].metrics["bic"] < study[1].metrics["bic"]
    assert (study.evidence, study.recommended.k) == ("none", 1)
    assert repr(study).startswith("No evidence of classes. Recommended: 1 class")


def scale_means(levels, seed=0):
    """Means of four ratings, which in two of the scales mostly agree."""
    rng, frame = np.random.default_rng(seed), pd.DataFrame()
    for name in "abcd":
        own = levels + 0.6 * rng.normal(size=len(levels))
        spread = 0.1 if name in "ab" else 0.8
        items = own[:, None] + spread * rng.normal(size=(len(levels), 4))
        frame[name] = np.digitize(items, [-2, -1, 1]).mean(axis=1) + 0.25
    return frame


def test_heaps_of_scale_means_are_no_classes_and_hide_none():
    rng = np.random.default_rng(1)
    options = QUICK | {"type": {"*": "continuous"}}
    kinds = partita.select_classes(scale_means(rng.choice([-1.5, 1], 600)), **options)
    assert kinds.evidence == "classes"
    trait = partita.select_classes(scale_means(rng.normal(size=600)), **options)
    assert "as ordered answers" in " ".join(trait.reasons)
    assert trait.evidence == "continuum"


def test_published_scale_means_with_heaps_are_a_continuum(shared):
    file = shared / "data/studies/pisa_motivation.csv"
    study = partita.select_classes(file, k=4, bootstrap=0, jobs=1)
    assert study.evidence == "continuum"


def test_correlated_profiles_survive_a_heap_in_one_column():
    rng = np.random.default_rng(0)
    values = rng.choice([0, 8], (300, 1)) * [1, 1, -1, 0] + 2 * rng.normal(size=(300, 1))
    data = pd.DataFrame(values + 0.5 * rng.normal(size=(300, 4))).add_prefix("x")
    data["x3"] = 2 * (data["x3"] / 2).round() + 0.5
    study = partita.select_classes(data, **QUICK | {"k": 2, "type": {"x3": "continuous"}})
    assert study.evidence == "classes"


def test_noise_is_neither():
    data = pd.DataFrame(np.random.default_rng(0).integers(1, 4, (300, 6))).add_prefix("q")
    assert partita.select_classes(data, **QUICK).evidence == "none"


def test_a_single_k_is_judged_too():
    data = rated(indicators()[0])
    study = partita.select_classes(data, **QUICK | {"k": 3})
    assert (study.evidence, study.recommended.k) == ("continuum", 3)
    assert study.rivals["bic"][0] == pytest.approx(study[3].metrics["bic"])
    one = partita.select_classes(data, **QUICK | {"k": 1})
    assert one.evidence == "none"
    assert repr(one).startswith("No verdict on classes")


def test_one_correlated_normal_has_no_levels_but_says_how_to_get_them():
    data = indicators(width=5)[0]
    study = partita.select_classes(data, **QUICK)
    assert (study.evidence, study.recommended.k) == ("continuum", 1)
    assert "If you need levels" in " ".join(study.reasons)
    levels = partita.select_classes(data, set={"covariance": "diagonal"}, **QUICK)
    assert levels.evidence == "continuum"
    assert levels.recommended.k > 1


def test_an_item_beside_its_own_dichotomy_makes_no_classes():
    data = rated(indicators(width=4)[0])
    data["q0_high"] = (data["q0"] > 3).astype(int)
    assert partita.select_classes(data, **QUICK).evidence == "continuum"


def test_covariates_in_the_fit_count_for_neither_side():
    frame, behind = indicators()
    data, options = rated(frame).assign(age=behind), QUICK | {"k": 3}
    plain = partita.select_classes(data, exclude="age", **options)
    joint = partita.select_classes(data, covariates="age", covariate_method="one-step", **options)
    assert joint[3].metrics["bic"] < plain.rivals["bic"].min()
    assert joint.evidence == "continuum"
    assert list(joint.rivals["bic"]) == pytest.approx(list(plain.rivals["bic"]), abs=0.2)


def test_survey_weights_put_both_sides_on_the_design_bic():
    data = rated(indicators()[0]).assign(w=np.random.default_rng(1).lognormal(size=400))
    study = partita.select_classes(data, survey_weight="w", **QUICK | {"k": 2})
    rivals, size = study.rivals, data["w"].sum() ** 2 / (data["w"] ** 2).sum()
    expected = -2 * size / 400 * rivals["loglik"] + rivals["n_params"] * np.log(size)
    assert list(rivals["bic"]) == pytest.approx(list(expected))
    assert rivals["bic"][0] == pytest.approx(study[2].metrics["bic_design"])


def test_selection_compares_the_kept_items():
    data = rated(indicators(2)[0])
    noisy = data.assign(noise=np.random.default_rng(1).integers(1, 6, 400))
    selected = partita.select_classes(noisy, select_variables=True, **QUICK | {"k": 2})
    plain = partita.select_classes(data, **QUICK | {"k": 2})
    assert list(selected.rivals["bic"]) == pytest.approx(list(plain.rivals["bic"]), abs=0.5)


def test_a_total_beside_its_parts_does_not_hide_classes():
    data = indicators(2, width=5)[0]
    options = QUICK | {"k": 2, "set": {"covariance": "diagonal", "variances": "free"}}
    study = partita.select_classes(data.assign(total=data.sum(axis=1)), **options)
    assert study.evidence == "classes"
    plain = partita.select_classes(data, **options)
    assert list(study.rivals["bic"]) == pytest.approx(list(plain.rivals["bic"]), abs=0.2)


@pytest.mark.parametrize(("kinds", "expected"), [(0, "continuum"), (2, "classes")])
def test_a_large_table_is_judged_on_all_its_rows(kinds, expected):
    study = partita.select_classes(rated(indicators(kinds, 12_000, 10)[0]), **QUICK | {"k": 2})
    assert study.evidence == expected
    one_class = partita.select_classes(study.data, **QUICK | {"k": 1})[1].metrics["loglik"]
    independent = study.rivals.query("dimensions == 0")["loglik"].max()
    assert one_class - 300 < independent <= one_class + 1e-6


def test_the_verdict_comes_first_and_can_be_queried(cli, cli_json):
    for name, kinds in {"trait": 0, "kinds": 2}.items():
        rated(indicators(kinds)[0]).to_csv(f"{name}.csv", index=False)

    options = "--k", "1-3", "--bootstrap", 0
    found = cli_json("classes", "trait.csv", *options)
    assert found["evidence"] == "continuum"
    assert found["headline"].startswith(
        "A continuum, not classes. Recommended: 3 classes, as levels"
    )
    assert [each["params"]["k"] for each in found["runs"]] == [1, 2, 3]
    assert cli("classes", "kinds.csv", *options).stdout.startswith("Evidence of classes.")
    store = partita.Store("partita.db")
    for evidence, k in {"continuum": 3, "classes": 2}.items():
        assert list(store.runs(where=f"evidence == '{evidence}'")["k"]) == [k]
