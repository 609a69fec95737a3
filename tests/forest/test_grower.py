import numpy as np
import pytest
from forest import reference

from facegrove import ForestClassifier, ForestRegressor
from facegrove.forest.ensemble import KINDS

pytestmark = pytest.mark.usefixtures("with_and_without_histograms")


@pytest.mark.filterwarnings("ignore:The number of unique classes")
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n_features", [3, 1100])
@pytest.mark.parametrize("leaf", [1, 7])
def test_leaves_hold_the_weighted_shares_of_their_rows(kind, n_features, leaf):
    rng = np.random.default_rng(0)
    X, y, weights = rng.normal(size=(150, n_features)).astype("f4"), rng.integers(0, 4, 150), rng.uniform(0.1, 3, 150)
    forest = ForestClassifier(1, kind=kind, bootstrap=False, min_samples_leaf=leaf, random_state=0).fit(X, y, weights)
    nodes = forest._predictor.nodes
    for node, rows in zip(nodes, reference.rows_by_node(nodes, X), strict=True):
        assert len(rows) >= leaf
        if node["jump"] <= 0:
            expected = reference.shares(np.bincount(y[rows], weights[rows], 4))
            np.testing.assert_allclose(forest.predict_proba(X[rows[:1]])[0], expected, atol=1e-3)
    if leaf == 1:
        np.testing.assert_array_equal(forest.predict_proba(X), np.eye(4)[y])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n_features", [6, 70])
@pytest.mark.parametrize(("Forest", "dtype"), [(ForestClassifier, int), (ForestRegressor, float)])
def test_importances_add_up_each_split_s_decrease_in_impurity(kind, n_features, Forest, dtype):
    rng = np.random.default_rng(0)
    X, y, weights = rng.normal(size=(80, n_features)).astype("f4"), rng.integers(0, 4, 80), rng.uniform(0.1, 3, 80)
    forest = Forest(3, kind=kind, max_features=0.5, bootstrap=False, min_samples_leaf=2, random_state=0)
    decreases = np.zeros(n_features)
    for nodes, _ in reference.split_trees(forest.fit(X, y, weights)._predictor):
        for node, rows in zip(nodes, reference.rows_by_node(nodes, X), strict=True):
            if node["jump"] > 0:
                problem = X[rows, (node["feature"] >> 1)], y[rows].astype(dtype), weights[rows]
                decreases[(node["feature"] >> 1)] += weights[rows].sum() * reference.gain(*problem, node["threshold"])
    np.testing.assert_allclose(forest.feature_importances_, reference.shares(decreases), rtol=2e-3, atol=1e-6)


def test_identical_rows_become_one_mixed_leaf():
    forest = ForestClassifier(3, bootstrap=False).fit(np.ones((4, 1100)), [0, 1, 1, 1])
    np.testing.assert_allclose(forest.predict_proba(np.zeros((1, 1100))), [[0.25, 0.75]])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("Forest", [ForestClassifier, ForestRegressor])
def test_leaves_hold_their_least_share_of_the_weight(kind, Forest):
    rng = np.random.default_rng(0)
    X, y, weights = rng.normal(size=(200, 4)).astype("f4"), rng.integers(0, 5, 200), rng.exponential(size=200)
    # A tree of random thresholds may find no allowed split at its root, so one tree is too few.
    forest = Forest(10, kind=kind, bootstrap=False, min_weight_fraction_leaf=0.05, random_state=0).fit(X, y, weights)
    trees = reference.split_trees(forest._predictor)
    lightest = min(weights[rows].sum() for nodes, _ in trees for rows in reference.rows_by_node(nodes, X))
    assert 0.05 <= lightest / weights.sum() < 0.1


def test_depth_is_limited():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 4)).astype("f4")
    nodes = ForestClassifier(1, max_depth=3, random_state=0).fit(X, rng.integers(0, 2, 200))._predictor.nodes
    assert max(len(reference.path(nodes, row)) for row in X) == 4
