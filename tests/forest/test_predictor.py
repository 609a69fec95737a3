from unittest.mock import patch

import numpy as np
import pytest
from forest import reference
from hypothesis import given, settings
from hypothesis import strategies as st

from facegrove import ForestClassifier, ForestRegressor
from facegrove._utils.model_file import TYPES
from facegrove.forest import predictor
from facegrove.forest.nodes import SMALL_NODE
from facegrove.forest.predictor import ForestPredictor


def stored(trees):
    return dict(zip(TYPES[ForestPredictor][1], trees.to_stored(), strict=True))


def grown(dtype):
    rng = np.random.default_rng(0)
    X = rng.uniform(0, 255, (40, 5)).astype(dtype)
    return ForestClassifier(3, min_samples_leaf=2, random_state=0).fit(X, rng.integers(0, 3, 40))._predictor


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_the_compact_form_loses_nothing(dtype):
    trees = grown(dtype)
    restored = ForestPredictor.from_stored(**stored(trees))
    for name, value in vars(trees).items():
        np.testing.assert_array_equal(getattr(restored, name), value)


@pytest.mark.parametrize("Forest", [ForestClassifier, ForestRegressor])
@pytest.mark.parametrize("n_rows", [1, 600])
def test_small_nodes_predict_and_are_stored_as_usual_ones_are(Forest, n_rows, monkeypatch):
    monkeypatch.setattr(predictor, "_MANY_NODES", 0)
    rng = np.random.default_rng(0)
    X, new = (rng.choice(np.uint8([0, 1, 2, 128, 254, 255]), (n, 5)) for n in (60, n_rows))
    trees = Forest(9, min_samples_leaf=2, random_state=0).fit(X, rng.integers(0, 3, 60))._predictor
    small = ForestPredictor.from_stored(**stored(trees))
    assert small.nodes.dtype == SMALL_NODE
    for rows in new, new + np.float32(0.25), new + np.float32(0.75), new + np.float32(np.inf):
        np.testing.assert_array_equal(small.predict(rows), trees.predict(rows))
    np.testing.assert_equal(stored(small), stored(trees))


@pytest.mark.parametrize("shape", [(60_000, 4), (20, 70_000)], ids=["long jumps", "many features"])
def test_trees_that_small_nodes_cannot_hold_keep_the_usual_ones(shape, monkeypatch):
    monkeypatch.setattr(predictor, "_MANY_NODES", 0)
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 256, shape, np.uint8), rng.random(shape[0])
    trees = ForestRegressor(1, random_state=0).fit(X, y)._predictor
    np.testing.assert_array_equal(ForestPredictor.from_stored(**stored(trees)).nodes, trees.nodes)


@pytest.mark.parametrize("Forest", [ForestClassifier, ForestRegressor])
def test_trees_whose_large_nodes_were_deferred_are_complete_and_in_order(Forest):
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 20, (30_000, 3), np.uint8), rng.integers(0, 2, 30_000)
    forest = Forest(2, bootstrap=False, random_state=0).fit(X, y)
    np.testing.assert_array_equal(
        ForestPredictor.from_stored(**stored(forest._predictor)).nodes, forest._predictor.nodes
    )
    cells = np.unique(X, axis=0, return_inverse=True)[1]
    means = np.bincount(cells, y) / np.bincount(cells)
    np.testing.assert_allclose(forest.tree_outputs(X)[:, 1, -1], means[cells], atol=1e-3)


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(
    part=st.sampled_from(["node_counts", "is_leaf", "features", "leaves"]),
    place=st.integers(0, 99),
    value=st.integers(0, 255),
    many_nodes=st.sampled_from([0, 10**6]),
)
def test_altered_trees_are_refused_or_stay_in_bounds(part, place, value, many_nodes):
    state = stored(grown(np.uint8))
    state[part][place % len(state[part])] = value
    try:
        with patch.object(predictor, "_MANY_NODES", many_nodes):
            trees = ForestPredictor.from_stored(**state)
    except ValueError:
        return
    for nodes, leaf_values in reference.split_trees(trees):
        assert np.all(np.arange(len(nodes)) + nodes["jump"] + (nodes["jump"] > 0) < len(nodes))
        assert np.all(-nodes["jump"] < trees.n_classes + len(leaf_values))
        assert np.all((nodes["feature"] >> 1) < trees.n_features)
