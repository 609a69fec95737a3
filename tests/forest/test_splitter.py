import numpy as np
import pytest
from forest import reference
from hypothesis import given, settings
from hypothesis import strategies as st

from facegrove import ForestClassifier, ForestRegressor
from facegrove.forest.ensemble import KINDS

pytestmark = pytest.mark.usefixtures("with_and_without_histograms")
seeded = settings(max_examples=40, deadline=None, derandomize=True, database=None)


@seeded
@given(seed=st.integers(0, 10_000), n=st.integers(2, 300), n_classes=st.integers(2, 6), leaf=st.integers(1, 4))
def test_every_split_has_the_best_threshold_of_its_feature(seed, n, n_classes, leaf):
    rng = np.random.default_rng(seed)
    X, y, weights = rng.integers(0, 128, (n, 5), np.uint8), rng.integers(0, n_classes, n), rng.uniform(0.1, 3, n)
    forest = ForestClassifier(1, bootstrap=False, min_samples_leaf=leaf, max_depth=4, random_state=seed)
    nodes = forest.fit(X, y, weights)._predictor.nodes
    for node, rows in zip(nodes, reference.rows_by_node(nodes, X), strict=True):
        if node["jump"] > 0:
            problem = X[rows, (node["feature"] >> 1)], y[rows], weights[rows]
            found = reference.gain(*problem, node["threshold"])
            assert found == pytest.approx(reference.best_gain(*problem, leaf), rel=1e-3, abs=1e-6)


@seeded
@given(seed=st.integers(0, 10_000), n=st.integers(2, 8), n_features=st.sampled_from([1, 7, 16, 31, 33, 100]))
def test_small_nodes_get_the_best_split_of_all_their_features(seed, n, n_features):
    rng = np.random.default_rng(seed)
    X, y, weights = rng.integers(0, 256, (n, n_features), np.uint8), np.arange(n) % 3, rng.uniform(0.1, 3, n)
    root = (
        ForestClassifier(1, bootstrap=False, max_features=None, random_state=seed)
        .fit(X, y, weights)
        ._predictor.nodes[0]
    )
    best = max(reference.best_gain(column, y, weights) for column in X.T)
    assert reference.gain(X[:, (root["feature"] >> 1)], y, weights, root["threshold"]) == pytest.approx(best, rel=1e-3)


@pytest.mark.parametrize("n_features", [33, 47, 100])
def test_no_feature_is_passed_over_when_all_are_asked_for(n_features):
    noise, y = np.random.default_rng(0).integers(0, 256, (60, n_features), np.uint8), np.arange(60) % 2
    for telling in range(n_features):
        X = noise.copy()
        X[:, telling] = y
        forest = ForestClassifier(10, max_features=None, bootstrap=False, random_state=0).fit(X, y)
        assert forest.feature_importances_[telling] == 1


@pytest.mark.parametrize("n", [2, 6, 20, 500])
@pytest.mark.parametrize(("low", "high"), [(0, 1), (0, 255), (254, 255), (15, 16), (10, 21), (127, 130)])
def test_a_split_lies_in_the_middle_of_its_gap(n, low, high):
    y = np.arange(n) % 2
    X = np.where(y, high, low).astype(np.uint8)[:, None]
    nodes = ForestClassifier(1, bootstrap=False, random_state=0).fit(X, y)._predictor.nodes
    assert len(nodes) == 3 and nodes[0]["threshold"] == pytest.approx((low + high) / 2, abs=0.5)


@pytest.mark.parametrize("Forest", [ForestClassifier, ForestRegressor])
def test_weights_of_any_size_leave_no_side_empty(Forest):
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 256, (2000, 3), np.uint8), rng.integers(0, 3, 2000)
    nodes = Forest(1, bootstrap=False, random_state=0).fit(X, y, 10 ** rng.uniform(-30, 0, 2000))._predictor.nodes
    assert len(nodes) > 100 and all(len(rows) for rows in reference.rows_by_node(nodes, X))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n_features", [40, 1100])
def test_a_node_looks_past_constant_features(kind, n_features):
    X, y = np.zeros((60, n_features), np.uint8), np.arange(60) % 2
    X[:, -1] = y
    forest = ForestClassifier(20, kind=kind, random_state=0).fit(X, y)
    np.testing.assert_array_equal(forest.predict_proba(X), np.eye(2)[y])


def test_a_very_rare_class_is_split_off():
    X = np.random.default_rng(0).integers(0, 100, (200_000, 4), np.uint8)
    X[:3, 2] = 200
    forest = ForestClassifier(1, bootstrap=False, max_features=None, random_state=0).fit(X, X[:, 2] == 200)
    assert len(forest._predictor.nodes) == 3
