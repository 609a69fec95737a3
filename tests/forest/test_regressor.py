import numpy as np
import pytest
from forest import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import make_friedman1
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor

from facegrove import ForestRegressor


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(seed=st.integers(0, 10_000), n=st.integers(2, 300), leaf=st.integers(1, 4))
def test_splits_have_their_feature_s_best_threshold_and_leaves_their_rows_mean(seed, n, leaf):
    rng = np.random.default_rng(seed)
    X, y, weights = rng.integers(0, 128, (n, 5), np.uint8), rng.normal(size=n), rng.uniform(0.1, 3, n)
    forest = ForestRegressor(1, bootstrap=False, min_samples_leaf=leaf, max_depth=4, random_state=seed)
    nodes = forest.fit(X, y, weights)._predictor.nodes
    for node, rows in zip(nodes, reference.rows_by_node(nodes, X), strict=True):
        if node["jump"] > 0:
            problem = X[rows, (node["feature"] >> 1)], y[rows], weights[rows]
            found = reference.gain(*problem, node["threshold"])
            assert found == pytest.approx(reference.best_gain(*problem, leaf), rel=1e-3, abs=1e-6)
        else:
            np.testing.assert_allclose(forest.predict(X[rows]), np.average(y[rows], weights=weights[rows]), atol=1e-6)


@pytest.mark.parametrize(("kind", "peer"), [("random", RandomForestRegressor), ("extra", ExtraTreesRegressor)])
def test_as_accurate_as_scikit_learn(kind, peer):
    X, y = make_friedman1(2000, noise=1, random_state=0)
    forests = ForestRegressor(kind=kind, random_state=0), peer(max_features=1 / 3, random_state=0)
    ours, theirs = (forest.fit(X[::2], y[::2]).score(X[1::2], y[1::2]) for forest in forests)
    assert ours > theirs - 0.01


@pytest.mark.parametrize("kind", ["random", "extra", "completely_random"])
@pytest.mark.parametrize("n_features", [3, 200])
@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1e9, 1), (0, 1e-200), (0, 1e200), (0.1, 0)])
def test_full_trees_recall_targets_in_any_units(kind, n_features, offset, scale):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(100, n_features)), offset + scale * rng.normal(size=100)
    forest = ForestRegressor(3, kind=kind, bootstrap=False, random_state=0).fit(X, y)
    np.testing.assert_allclose(forest.predict(X), y, rtol=0, atol=1e-6 * scale)


def test_an_outlier_leaves_the_other_targets_their_precision():
    X, y = np.arange(100)[:, None], np.r_[np.sin(np.arange(99)), 1e15]
    np.testing.assert_allclose(ForestRegressor(1, bootstrap=False).fit(X, y).predict(X), y, rtol=1e-6, atol=1e-6)


def test_rounding_in_a_huge_node_does_not_hide_a_weak_split():
    rng = np.random.default_rng(0)
    X = np.clip(rng.normal(128, 25, (1_000_000, 1)), 0, 255).astype(np.uint8)
    y = rng.random(len(X)) < np.where(X[:, 0] > 128, 0.33, 0.3)
    root = ForestRegressor(1, max_depth=1, random_state=0).fit(X, y)._predictor.nodes[0]
    assert root["threshold"] == pytest.approx(128.5, abs=2)


def test_bags_drawn_by_group_hide_a_row_s_twins():
    rng = np.random.default_rng(0)
    X, y = np.repeat(rng.normal(size=(200, 5)), 4, axis=0), np.repeat(rng.normal(size=200), 4)
    forest = ForestRegressor(oob_score=True, random_state=0)
    assert forest.fit(X, y).oob_score_ > 0.9
    assert forest.fit(X, y, groups=np.arange(800) // 4).oob_score_ < 0.1


def test_a_row_that_every_tree_saw_gets_the_median():
    X, y = np.arange(21)[:, None], np.arange(21) ** 2
    forest = ForestRegressor(1, oob_score=True, random_state=0).fit(X, y)
    seen = forest.predict(X) == y
    np.testing.assert_array_equal(forest.oob_prediction_, np.where(seen, 100, forest.predict(X)))


@pytest.mark.parametrize(
    ("y", "message"), [([0, np.nan], "NaN"), (["a", "b"], "convert string"), ([-1e308, 1e308], "too large")]
)
def test_bad_targets_are_named(y, message):
    with pytest.raises(ValueError, match=message):
        ForestRegressor().fit([[0], [1]], y)
