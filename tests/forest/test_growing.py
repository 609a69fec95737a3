import numpy as np
import pytest
from forest import reference
from hypothesis import given, settings
from hypothesis import strategies as st

from facegrove import ForestClassifier, ForestRegressor
from facegrove.forest import histogram

KINDS = ["random", "extra", "completely_random"]
seeded = settings(max_examples=40, deadline=None, derandomize=True, database=None)


@pytest.fixture(autouse=True, scope="module", params=[histogram.LEAST_ROWS, 0], ids=["as usual", "all with histograms"])
def least_rows(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(histogram, "LEAST_ROWS", request.param)
        yield


@seeded
@given(seed=st.integers(0, 10_000), n=st.integers(2, 300), n_classes=st.integers(2, 6), leaf=st.integers(1, 4))
def test_every_split_has_the_best_threshold_of_its_feature(seed, n, n_classes, leaf):
    rng = np.random.default_rng(seed)
    X, y, weights = rng.integers(0, 128, (n, 5), np.uint8), rng.integers(0, n_classes, n), rng.uniform(0.1, 3, n)
    forest = ForestClassifier(1, bootstrap=False, min_samples_leaf=leaf, max_depth=4, random_state=seed)
    nodes = forest.fit(X, y, weights)._predictor.nodes
    for node, rows in zip(nodes, reference.rows_by_node(nodes, X), strict=True):
        if node["jump"] > 0:
            problem = X[rows, node["feature"]], y[rows], weights[rows]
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
    assert reference.gain(X[:, root["feature"]], y, weights, root["threshold"]) == pytest.approx(best, rel=1e-3)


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
@pytest.mark.parametrize("n_features", [40, 1100])
def test_a_node_looks_past_constant_features(kind, n_features):
    X, y = np.zeros((60, n_features), np.uint8), np.arange(60) % 2
    X[:, -1] = y
    forest = ForestClassifier(20, kind=kind, random_state=0).fit(X, y)
    np.testing.assert_array_equal(forest.predict_proba(X), np.eye(2)[y])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n_features", [6, 70])
@pytest.mark.parametrize(("Forest", "dtype"), [(ForestClassifier, int), (ForestRegressor, float)])
def test_importances_add_up_each_split_s_fall_in_impurity(kind, n_features, Forest, dtype):
    rng = np.random.default_rng(0)
    X, y, weights = rng.normal(size=(80, n_features)).astype("f4"), rng.integers(0, 4, 80), rng.uniform(0.1, 3, 80)
    forest = Forest(3, kind=kind, max_features=0.5, bootstrap=False, min_samples_leaf=2, random_state=0)
    falls = np.zeros(n_features)
    for nodes, _ in reference.split_trees(forest.fit(X, y, weights)._predictor):
        for node, rows in zip(nodes, reference.rows_by_node(nodes, X), strict=True):
            if node["jump"] > 0:
                problem = X[rows, node["feature"]], y[rows].astype(dtype), weights[rows]
                falls[node["feature"]] += weights[rows].sum() * reference.gain(*problem, node["threshold"])
    np.testing.assert_allclose(forest.feature_importances_, reference.shares(falls), rtol=2e-3, atol=1e-6)


def test_identical_rows_become_one_mixed_leaf():
    forest = ForestClassifier(3, bootstrap=False).fit(np.ones((4, 1100)), [0, 1, 1, 1])
    np.testing.assert_allclose(forest.predict_proba(np.zeros((1, 1100))), [[0.25, 0.75]])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("Forest", [ForestClassifier, ForestRegressor])
def test_leaves_hold_their_least_share_of_the_weight(kind, Forest):
    rng = np.random.default_rng(0)
    X, y, weights = rng.normal(size=(200, 4)).astype("f4"), rng.integers(0, 5, 200), rng.exponential(size=200)
    forest = Forest(1, kind=kind, bootstrap=False, min_weight_fraction_leaf=0.05, random_state=0).fit(X, y, weights)
    lightest = min(weights[rows].sum() for rows in reference.rows_by_node(forest._predictor.nodes, X))
    assert 0.05 <= lightest / weights.sum() < 0.1


def test_depth_is_limited():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 4)).astype("f4")
    nodes = ForestClassifier(1, max_depth=3, random_state=0).fit(X, rng.integers(0, 2, 200))._predictor.nodes
    assert max(len(reference.path(nodes, row)) for row in X) == 4


def test_a_very_rare_class_is_split_off():
    X = np.random.default_rng(0).integers(0, 100, (200_000, 4), np.uint8)
    X[:3, 2] = 200
    forest = ForestClassifier(1, bootstrap=False, max_features=None, random_state=0).fit(X, X[:, 2] == 200)
    assert len(forest._predictor.nodes) == 3
