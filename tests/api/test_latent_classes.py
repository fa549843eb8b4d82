import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import partita


@pytest.fixture(scope="module")
def survey():
    return partita.simulate(n=400, k=3, separation=0.7, missing=0.05)


@pytest.mark.filterwarnings("ignore:The fit with", "ignore:Unseen")
@parametrize_with_checks([partita.LatentClasses()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_a_grid_search_finds_the_number_of_classes(survey):
    search = GridSearchCV(partita.LatentClasses(starts=8), {"k": [1, 2, 3, 6]}, cv=3)
    assert search.fit(survey[0]).best_params_ == {"k": 3}


def test_class_probabilities_feed_a_pipeline(survey):
    pipeline = make_pipeline(partita.LatentClasses(3), LogisticRegression())
    assert pipeline.fit(*survey).score(*survey) > 0.95


def test_it_gives_the_fit_of_select_classes_and_stores_nothing(survey, tmp_path):
    model = partita.LatentClasses(3).fit(survey[0])
    assert not list(tmp_path.iterdir())
    chosen = partita.select_classes(survey[0], k=3, bootstrap=0, no_store=True)[3]
    assert model.loglik_ == chosen.metrics["loglik"]
    assert_array_equal(model.labels_ + 1, chosen.labels)
    assert_allclose(model.predict_proba(survey[0]), chosen.posteriors)
    assert_allclose(model.score_samples(survey[0]).sum(), model.loglik_)


def test_words_codes_and_arrays_give_one_model(survey):
    codes = survey[0]
    words = codes.astype(object).replace({1: "no", 2: "None", 3: "some", 4: "all"})
    forms = [codes, codes * 10 - 10, words, codes.to_numpy(float, na_value=np.nan)]
    logliks = [partita.LatentClasses(3).fit(form).loglik_ for form in forms]
    assert_allclose(logliks, logliks[0], atol=1e-6)


def test_whole_weights_are_frequencies_and_others_do_not_inflate_n(survey):
    data, weights = survey[0], np.arange(400) % 3
    repeated = partita.LatentClasses(3).fit(data.iloc[np.arange(400).repeat(weights)])
    assert partita.LatentClasses(3).fit(data, sample_weight=weights).loglik_ == repeated.loglik_
    scaled = partita.LatentClasses(3).fit(data, sample_weight=np.full(400, 1234.5))
    assert_allclose(scaled.loglik_, partita.LatentClasses(3).fit(data).loglik_)


def test_an_unseen_answer_counts_as_missing_and_is_named(survey):
    model = pickle.loads(pickle.dumps(partita.LatentClasses(3).fit(survey[0])))
    row = survey[0].head(1)
    with pytest.warns(UserWarning, match="item_1"):
        unseen = model.predict_proba(row.assign(item_1=7))
    assert_allclose(unseen, model.predict_proba(row.assign(item_1=pd.NA)))


def test_an_unidentified_fit_warns():
    data, _ = partita.simulate(n=300, items=4, categories=2)
    with pytest.warns(UserWarning, match="unidentified"):
        assert partita.LatentClasses(3).fit(data).flags_ == ["unidentified"]
