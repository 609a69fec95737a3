import numpy as np
import pytest
from forest import reference
from hypothesis import given, settings
from hypothesis import strategies as st

from facegrove import ForestClassifier, ForestRegressor


@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(
    seed=st.integers(0, 10_000),
    n_features=st.sampled_from([1, 3, 17]),
    n_classes=st.sampled_from([0, 2, 5]),
    n_values=st.sampled_from([2, 17, 256]),
    leaf=st.sampled_from([1, 2, 800]),
)
def test_large_nodes_of_narrow_tables_get_the_best_split_of_all(seed, n_features, n_classes, n_values, leaf):
    rng = np.random.default_rng(seed)
    X = rng.choice(rng.permutation(256)[:n_values], (2048, n_features)).astype(np.uint8)
    y, weights = rng.integers(0, n_classes, 2048) if n_classes else rng.normal(size=2048), rng.uniform(0.1, 3, 2048)
    Forest = ForestClassifier if n_classes else ForestRegressor
    forest = Forest(1, bootstrap=False, max_features=None, min_samples_leaf=leaf, max_depth=1, random_state=seed)
    root = forest.fit(X, y, weights)._predictor.nodes[0]
    best = max(reference.best_gain(column, y, weights, leaf) for column in X.T)
    assert reference.gain(X[:, (root["feature"] >> 1)], y, weights, root["threshold"]) == pytest.approx(best, rel=1e-3)


@pytest.mark.parametrize("n_classes", [256, 300])
def test_hundreds_of_classes_are_told_apart(n_classes):
    y = np.arange(20 * n_classes) % n_classes
    X = np.column_stack(np.divmod(y, 20)).astype(np.uint8)
    forest = ForestClassifier(1, bootstrap=False, min_samples_leaf=2, random_state=0).fit(X, y)
    np.testing.assert_array_equal(forest.predict(X), y)
