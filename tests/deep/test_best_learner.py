"""The default cascade against each of its learners alone."""

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor

from facegrove import CascadeForestClassifier, CascadeForestRegressor, ForestClassifier, ForestRegressor
from facegrove._base.validation import encode_values
from facegrove.deep.cascade.blend import fit_weighted_mean

rng = np.random.default_rng(0)
X, noise = rng.normal(size=(6000, 4)), rng.normal(size=6000)
TRAIN, TEST = slice(1500), slice(1500, None)
CLASSES, VALUES = (CascadeForestClassifier, ForestClassifier), (CascadeForestRegressor, ForestRegressor)
TASKS = {
    "checkerboard": (*CLASSES, X[:, :3].prod(axis=1) > 0),
    "rare and noisy": (*CLASSES, X[:, 0] + noise > 1.7),
    "steps": (*VALUES, 3 * (X[:, 0] > 1) + (X[:, 1] > 0) + noise / 10),
    "smooth": (*VALUES, np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2]),
}


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("task", TASKS)
def test_it_is_no_worse_than_its_best_learner(task, weighted):
    Cascade, Forest, y = TASKS[task]
    weights = np.where(y > np.mean(y), 1 + 7 * weighted, 1)
    models = Cascade(n_estimators=60), Forest(60, kind="random"), Forest(60, kind="extra")
    fitted = (model.set_params(random_state=0).fit(X[TRAIN], y[TRAIN], weights[TRAIN]) for model in models)
    cascade, *learners = (model.score(X[TEST], y[TEST], weights[TEST]) for model in fitted)
    assert cascade > max(learners) - 0.01


def test_weight_raises_a_class_s_recall():
    y = X[:, 0] + noise > 1.7
    by_row = CascadeForestClassifier(n_estimators=50, random_state=0).fit(X[TRAIN], y[TRAIN], 1 + 99 * y[TRAIN])
    by_class = CascadeForestClassifier([ForestClassifier(50, class_weight={1: 100})], max_layers=1, random_state=0)
    for cascade in (by_row, by_class.fit(X[TRAIN], y[TRAIN] * 1)):
        assert cascade.predict(X[TEST])[y[TEST]].mean() > 0.75


def test_spoilt_rows_of_little_weight_do_no_harm():
    y, spoilt = X[:, 0] + X[:, 1], noise[TRAIN] > 0.5
    cascade = CascadeForestRegressor(n_estimators=50, random_state=0)
    assert cascade.fit(X[TRAIN], y[TRAIN] + 20 * spoilt, np.where(spoilt, 0.001, 1)).score(X[TEST], y[TEST]) > 0.95


@pytest.mark.parametrize("scale", [1e-100, 1, 1e100])
def test_regressors_are_weighted_by_the_inverse_of_their_errors(scale):
    values = noise[:, None] + X[:, :2] * [1, 2]
    blend = fit_weighted_mean(scale * values[..., None], encode_values(scale * noise)[0])
    assert blend.powers == pytest.approx([0.8, 0.2], abs=0.02)


def test_a_useless_regressor_is_ignored():
    cascade = CascadeForestRegressor([ForestRegressor(20), DummyRegressor()], max_layers=1, random_state=0)
    assert cascade.fit(X[TRAIN], X[TRAIN, 0]).score(X[TEST], X[TEST, 0]) > 0.99


def test_a_gain_within_the_validation_rows_noise_keeps_no_layer():
    """The second layer's column is right on three validation rows where the first's is wrong, and wrong on two."""
    y = np.arange(100) % 2
    first, second = y ^ (np.arange(100) < 3), y ^ (np.arange(100) > 97)
    cascade = CascadeForestClassifier(["logistic"], turns=[[0], [1]], max_layers=2, random_state=0)
    train = np.c_[y ^ (np.arange(100) < 30), y]
    for tol, depth in (("auto", 1), (0.001, 2)):
        cascade.set_params(tol=tol).fit(train, y, X_val=np.c_[first, second], y_val=y)
        assert (cascade.layer_scores_.tolist(), cascade.n_layers_) == ([0.97, 0.98], depth)


def test_classes_of_one_group_each_are_learned():
    y = np.arange(200) % 4
    rows = X[:200] + 9 * np.eye(4)[y]
    assert CascadeForestClassifier(n_estimators=50, random_state=0).fit(rows, y, groups=y).score(rows, y) > 0.95


def test_without_validation_rows_auto_means_the_plain_mean_and_a_fixed_gain():
    cascade, y = CascadeForestClassifier(n_estimators=10, validation_fraction=None, random_state=0), noise[TRAIN] > 0
    auto = cascade.fit(X[TRAIN], y).predict_proba(X)
    np.testing.assert_array_equal(
        cascade.set_params(calibrated=False, tol=0.001).fit(X[TRAIN], y).predict_proba(X), auto
    )
