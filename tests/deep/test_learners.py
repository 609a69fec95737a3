"""Other libraries' estimators as learners and predictors."""

import numpy as np
import pytest
import sklearn
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from facegrove import CascadeForestClassifier, CascadeForestRegressor

X = np.random.default_rng(0).normal(size=(600, 30))
y = np.where(X[:, 0] + X[:, 1] > 0, "yes", "no")
noise = np.random.default_rng(1).integers(0, 2, 600)
LINEAR = make_pipeline(StandardScaler(), LogisticRegression())


@pytest.mark.parametrize("learner", [LINEAR, RidgeClassifier()])
def test_any_classifier_is_a_learner(learner):
    cascade = CascadeForestClassifier([learner], max_layers=2, random_state=0).fit(X[:400], y[:400])
    assert cascade.score(X[400:], y[400:]) > 0.9


@pytest.mark.parametrize("routing", [False, True])
def test_weights_reach_a_pipeline_s_last_step(routing):
    with sklearn.config_context(enable_metadata_routing=routing):
        cascade = CascadeForestClassifier([LINEAR], max_layers=1).fit(X, y, sample_weight=y == "yes")
    assert set(cascade.predict(X)) == {"yes"}


@pytest.mark.parametrize(
    "learner",
    [
        VotingClassifier([("a", LogisticRegression())], voting="soft"),
        StackingClassifier([("a", LogisticRegression())], cv=2),
        GridSearchCV(LogisticRegression(), {"alpha": [1]}, cv=2),
        GridSearchCV(LogisticRegression(), {"alpha": [1]}, cv=GroupKFold(2)),
        GridSearchCV(LINEAR, {"logisticregression__alpha": [1]}, cv=GroupKFold(2)),
        make_pipeline(StandardScaler(), GridSearchCV(LogisticRegression(), {"alpha": [1]}, cv=GroupKFold(2))),
    ],
)
@pytest.mark.filterwarnings("error")
def test_searches_and_ensembles_get_weights_and_groups(learner):
    cascade = CascadeForestClassifier([learner], cv=2, max_layers=1, random_state=0)
    cascade.fit(X, noise, sample_weight=np.where(noise, 50, 1), groups=np.arange(600) // 10)
    assert cascade.predict(X).mean() > 0.98


def test_a_learner_that_takes_no_weights_is_named():
    cascade = CascadeForestClassifier([KNeighborsClassifier()], max_layers=1)
    assert cascade.fit(X, y, groups=np.arange(600) // 2).score(X, y) > 0.7
    with pytest.raises(ValueError, match=r"KNeighborsClassifier\(\) takes no sample_weight"):
        cascade.fit(X, y, sample_weight=np.arange(600))


@pytest.mark.parametrize("learner", ["logistic", LogisticRegression(), StandardScaler(), None])
def test_a_learner_of_the_wrong_sort_is_refused(learner):
    with pytest.raises(ValueError, match="or a regressor"):
        CascadeForestRegressor([learner]).fit(X, noise)


def test_the_predictor_has_the_last_word():
    cascade = CascadeForestRegressor(n_estimators=5, predictor=LinearRegression(), max_layers=1, random_state=0)
    first, last = cascade.fit(X, X[:, 0]).staged_predict(10 * X)
    assert np.abs(first).max() < 5
    np.testing.assert_allclose(last, 10 * X[:, 0], atol=1e-3)


@pytest.mark.parametrize("predictor", ["logistic", LINEAR])
def test_a_linear_predictor_leaves_the_scores_at_chance_on_noise(predictor):
    cascade = CascadeForestClassifier(["logistic"], predictor=predictor, random_state=0).fit(X[:300], noise[:300])
    assert max(*cascade.layer_scores_, cascade.score(X[300:], noise[300:])) < 0.6


def test_a_validation_set_keeps_a_foreign_linear_learner_s_scores_at_chance():
    cascade = CascadeForestClassifier([LINEAR], max_layers=3, random_state=0)
    assert cascade.fit(X[:300], noise[:300], X_val=X[300:], y_val=noise[300:]).layer_scores_.max() < 0.6
