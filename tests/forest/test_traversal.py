import numpy as np
import pytest
from forest import reference

from facegrove import ForestClassifier, ForestRegressor
from facegrove._base.validation import encode_targets
from facegrove.forest import traversal
from facegrove.forest.bitsets import SET_SIZE
from facegrove.forest.ensemble import GrowthSettings, grow_forest
from facegrove.forest.table import table_of
from facegrove.forest.threshold_sets import MOST_FEATURES


@pytest.fixture(params=["by sample", "by block", "by set"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(traversal, "_blocks_are_quicker", lambda *_: request.param == "by block")
    monkeypatch.setattr(
        traversal, "_sets_are_quickest", lambda trees, width, *_: request.param == "by set" and width <= MOST_FEATURES
    )


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
@pytest.mark.parametrize(("n_trees", "n_rows"), [(1, 1), (3, 700), (40, 30)])
@pytest.mark.parametrize("n_features", [9, MOST_FEATURES, 300])
def test_probabilities_match_a_plain_walk(dtype, n_trees, n_rows, n_features):
    rng = np.random.default_rng(0)
    X, new = (rng.uniform(0, 255, (n, n_features)).astype(dtype) for n in (200, n_rows))
    forest = ForestClassifier(n_trees, min_samples_leaf=2, n_jobs=2, random_state=0).fit(X, rng.integers(0, 3, 200))
    expected = reference.shares(reference.tree_votes(forest._predictor, new).sum(axis=0))
    np.testing.assert_allclose(forest.predict_proba(new), expected)
    by_tree = reference.shares(reference.tree_votes(forest._predictor, new)).swapaxes(0, 1)
    np.testing.assert_allclose(forest.tree_outputs(new), by_tree)


@pytest.mark.usefixtures("either_way")
def test_patches_with_missing_and_infinite_values_match_a_plain_walk():
    rng = np.random.default_rng(0)
    X, new = rng.normal(size=(60, 3)).astype("f4"), rng.normal(size=(23, 9)).astype("f4")
    X[:9, 0] = np.nan
    new[rng.random(new.shape) < 0.2] = np.nan
    new[0], new[1] = np.inf, -np.inf
    trees = ForestClassifier(9, min_samples_leaf=2, random_state=0).fit(X, rng.integers(0, 3, 60))._predictor
    patches, columns = np.arange(5), np.array([0, 2, 4])
    expected = reference.tree_votes(trees, new[:, patches[:, None] + columns].reshape(-1, 3)).sum(axis=0)
    found = trees.class_vectors(table_of(new, patches, columns), 2)
    np.testing.assert_allclose(found.reshape(-1, 3), reference.shares(expected))


@pytest.mark.usefixtures("either_way")
def test_a_tree_of_one_leaf_votes_for_it():
    forest = ForestClassifier(3, bootstrap=False).fit(np.ones((4, 2)), [0, 1, 1, 1])
    np.testing.assert_array_equal(forest.predict_proba(np.zeros((70, 2))), [[0.25, 0.75]] * 70)


def test_a_row_gets_the_same_bits_alone_and_in_a_block():
    X = np.random.default_rng(0).normal(size=(300, 4))
    forest = ForestRegressor(20, max_depth=4, random_state=0).fit(X, X[:, 0] * X[:, 1])
    assert [traversal._blocks_are_quicker(forest._predictor, 4, rows) for rows in (len(X), 1)] == [True, False]
    np.testing.assert_array_equal(forest.predict(X), [forest.predict(row[None])[0] for row in X])


@pytest.mark.parametrize("kind", ["random", "completely_random"])
@pytest.mark.parametrize("n_classes", [0, 2, 40])
def test_sets_give_the_same_bits_as_walks(kind, n_classes, monkeypatch):
    rng = np.random.default_rng(0)
    X, new = (rng.normal(size=(n, 5)).astype("f4") for n in (3000, 5 * SET_SIZE + 77))
    for table in X, new:
        table[:, 0], table[:, 1] = table[:, 0].round(), 1
        table[:, 2:][rng.random((len(table), 3)) < 0.2] = np.nan
    forest = (ForestClassifier if n_classes else ForestRegressor)(6, kind=kind, random_state=0)
    trees = forest.fit(X, rng.integers(0, n_classes, 3000) if n_classes else rng.normal(size=3000))._predictor
    new[:500] = rng.choice(trees.nodes["threshold"][trees.nodes["jump"] > 0], (500, 5))
    new[-5:] = [[np.inf], [-np.inf], [np.nan], [0.0], [-0.0]]
    results = []
    for by_set in False, True:
        monkeypatch.setattr(traversal, "_sets_are_quickest", lambda *_, by_set=by_set: by_set)
        results.append(np.hstack([trees.class_vectors(table_of(new), 2), trees.tree_outputs(table_of(new), 1)]))
    np.testing.assert_array_equal(*results)


def test_every_row_of_a_set_can_reach_a_leaf_of_its_own(monkeypatch):
    monkeypatch.setattr(traversal, "_sets_are_quickest", lambda *_: True)
    y = np.random.default_rng(0).permutation(2 * SET_SIZE).astype(float)
    forest = ForestRegressor(1, bootstrap=False).fit(y[:, None], y)
    np.testing.assert_allclose(forest.predict(y[:, None]), y, atol=0.01)


def test_sets_are_for_many_rows_of_a_narrow_table():
    rng = np.random.default_rng(0)
    trees = ForestClassifier(50, random_state=0).fit(rng.normal(size=(500, 6)), rng.integers(0, 2, 500))._predictor
    shapes = (6, 10_000), (6, 1), (2304, 10_000)
    assert [traversal._sets_are_quickest(trees, *shape, 1) for shape in shapes] == [True, False, False]


def test_out_of_bag_votes_come_from_trees_that_missed_the_group():
    rng = np.random.default_rng(0)
    X, groups = rng.integers(0, 256, (90, 6), np.uint8), np.arange(90) // 3
    _, targets = encode_targets(rng.integers(0, 3, 90), groups=groups)
    trees, bags = grow_forest(table_of(X), targets, GrowthSettings(25, "random", 2, 1, None, True), rng, 1)
    votes, seen = reference.tree_votes(trees, X), bags.in_bag[:, groups]
    assert np.all(votes.argmax(axis=2)[seen] == np.tile(targets.labels, (25, 1))[seen])
    assert seen.mean() == pytest.approx(0.63, abs=0.05)
    expected = reference.shares((votes * ~seen[..., None]).sum(axis=0))
    np.testing.assert_allclose(trees.class_vectors(table_of(X), 1, bags)[:, 0], expected)
    unseen_votes = np.where(seen[..., None], np.nan, votes).swapaxes(0, 1)
    np.testing.assert_array_equal(trees.tree_outputs(table_of(X), 1, bags), unseen_votes)
