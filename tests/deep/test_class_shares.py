import numpy as np
import pandas as pd
import pytest

from facegrove import CascadeForestClassifier, DeepForestClassifier, MultiGrainedScanner, load_model, save_model
from facegrove.deep.linear.logistic import LogisticLearner

X = np.repeat([[0.0], [1.0]], 200, axis=0)
SHARES = pd.DataFrame(np.repeat([[0.6, 0.3, 0.1], [0.2, 0.1, 0.7]], 200, axis=0), columns=["sad", "happy", "calm"])


@pytest.mark.parametrize("learner", ["random", "logistic"])
def test_each_learner_of_a_cascade_learns_the_shares(learner, tmp_path):
    cascade = CascadeForestClassifier([learner], calibrated=False, max_layers=1, random_state=0).fit(X, SHARES)
    save_model(cascade, tmp_path / "model.fgv")
    loaded = load_model(tmp_path / "model.fgv")
    assert loaded.predict([[0], [1]]).tolist() == ["sad", "calm"] and loaded.score(X, SHARES) == 1
    np.testing.assert_allclose(loaded.predict_proba(X), SHARES, atol=0.02)


def test_logistic_regression_on_shares_is_that_on_the_votes_one_by_one():
    rng = np.random.default_rng(0)
    rows, votes = rng.normal(size=(60, 3)), rng.integers(3, size=(60, 5))
    on_shares = LogisticLearner().fit(rows, np.eye(3)[votes].mean(axis=1))
    one_by_one = LogisticLearner().fit(rows.repeat(5, axis=0), votes.ravel(), np.full(300, 0.2))
    np.testing.assert_allclose(on_shares.predict_proba(rows), one_by_one.predict_proba(rows), atol=0.005)


@pytest.mark.parametrize("kind", ["linear", "random"])
def test_a_scanner_learns_the_shares(kind):
    scanned = MultiGrainedScanner([1], kinds=[kind], n_estimators=100, random_state=0).fit(X, SHARES).transform(X)
    np.testing.assert_allclose(2 * scanned - 0.5 if kind == "linear" else scanned, SHARES, atol=0.02)


def test_a_deep_forest_takes_shares_for_training_and_validation():
    model = DeepForestClassifier(MultiGrainedScanner([1]), CascadeForestClassifier(n_estimators=10), random_state=0)
    model.fit(X, SHARES, X_val=X, y_val=SHARES.iloc[:, ::-1])
    assert model.classes_.tolist() == ["sad", "happy", "calm"] and model.layer_scores_[0] == 1
