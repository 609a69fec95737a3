import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from facegrove._utils.parallel import single_threaded_blas
from facegrove.deep.linear import logistic
from facegrove.deep.linear.logistic import LogisticLearner


@pytest.fixture(autouse=True)
def one_blas_thread():
    """On a busy machine, BLAS's threads make the peer's many small steps take minutes."""
    with single_threaded_blas:
        yield


@pytest.mark.parametrize("n_features", [10, 300])
def test_it_matches_scikit_learn(n_features):
    X, y = make_classification(200, n_features, n_informative=6, n_classes=3, weights=[0.6, 0.3], random_state=0)
    ours = LogisticLearner(10, class_weight="balanced").fit(X[:100], y[:100])
    peer = make_pipeline(StandardScaler(), LogisticRegression(alpha=n_features / 10, class_weight="balanced", tol=1e-8))
    np.testing.assert_allclose(ours.predict_proba(X), peer.fit(X[:100], y[:100]).predict_proba(X), atol=0.02)


def test_constant_and_missing_values_carry_no_weight():
    X = np.array([[0, 5, np.nan], [1, 5, np.nan], [np.nan, 5, np.nan], [4, 5, np.nan], [5, 5, np.nan]])
    learner = LogisticLearner().fit(X, [0, 0, 0, 1, 1])
    assert learner.predict([[0, -99, 7], [5, 99, np.nan]]).tolist() == [0, 1]


@pytest.mark.parametrize("n_features", [10, 300])
def test_it_does_not_matter_where_the_votes_lie(n_features):
    X, y = make_classification(100, n_features, n_informative=6, n_classes=3, random_state=0)
    votes_for, order = (
        np.r_[np.full(n_features - 6, -1), 0, 1, 2, 0, 1, 2],
        np.random.default_rng(0).permutation(n_features),
    )
    last = LogisticLearner().fit(X, y, votes_for=votes_for)
    among = LogisticLearner().fit(X[:, order], y, votes_for=votes_for[order])
    np.testing.assert_allclose(among._predictor.coefficients, last._predictor.coefficients[order], atol=0.01)
    assert (
        np.all(last._predictor.coefficients[-6:] * (1 - np.tile(np.eye(3), (2, 1))) == 0)
        and last._predictor.coefficients[-6:].min() >= 0
    )


@pytest.mark.parametrize("n_features", [5, 200, 600])
def test_a_light_penalty_reaches_the_optimum_on_correlated_columns_in_few_steps(n_features, monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, n_features)).cumsum(axis=1)
    y = np.digitize(X[:, 0] + X[:, -1] / n_features**0.5 + rng.normal(size=500), [-1, 1])
    results = []
    monkeypatch.setattr(logistic, "minimize", lambda *a, **k: results.append(minimize(*a, **k)) or results[-1])
    ours = LogisticLearner(8000).fit(X[:400], y[:400])
    peer = make_pipeline(StandardScaler(), LogisticRegression(alpha=n_features / 8000, tol=1e-8, max_iter=10_000))
    assert np.abs(ours.predict_proba(X) - peer.fit(X[:400], y[:400]).predict_proba(X)).mean() < 0.005
    assert results[0].nfev < 50


def test_a_light_penalty_copes_with_constant_columns_and_with_votes_alone():
    y = np.arange(200) % 2
    assert LogisticLearner(1e6).fit(np.ones((200, 3)), y).predict_proba([[1, 1, 1]])[0] == pytest.approx(0.5)
    assert LogisticLearner(1e6).fit(np.eye(2)[y], y, votes_for=[0, 1]).score(np.eye(2)[y], y) == 1


@pytest.mark.parametrize("rank", [0, 1, 20])
def test_wide_rows_that_repeat_or_span_little_match_scikit_learn(rank):
    rng = np.random.default_rng(0)
    X, y = np.tile(rng.normal(size=(60, rank)) @ rng.normal(size=(rank, 400)), (3, 1)), rng.integers(3, size=180)
    peer = make_pipeline(StandardScaler(), LogisticRegression(alpha=400 / 8000, tol=1e-8, max_iter=10_000)).fit(X, y)
    np.testing.assert_allclose(LogisticLearner(8000).fit(X, y).predict_proba(X), peer.predict_proba(X), atol=0.02)
