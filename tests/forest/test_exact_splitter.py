import numpy as np
import pytest
from forest import reference
from hypothesis import given, settings
from hypothesis import strategies as st

from facegrove import ForestClassifier, ForestRegressor, load_model, save_model
from facegrove.forest.ensemble import KINDS

seeded = settings(max_examples=60, deadline=None, derandomize=True, database=None)
each_forest = pytest.mark.parametrize("Forest", [ForestClassifier, ForestRegressor])


def filled(values, missing_goes_right):
    return np.where(np.isnan(values), np.inf if missing_goes_right else -np.inf, values)


@seeded
@given(
    seed=st.integers(0, 10_000),
    n=st.integers(2, 32),
    n_classes=st.sampled_from([0, 2, 5]),
    leaf=st.integers(1, 3),
    missing=st.sampled_from([0, 0.3]),
    decimals=st.sampled_from([0, 6]),
)
def test_a_small_node_gets_the_best_split_of_all(seed, n, n_classes, leaf, missing, decimals):
    rng = np.random.default_rng(seed)
    X = np.where(rng.random((n, 4)) < missing, np.nan, rng.normal(size=(n, 4)).round(decimals)).astype("f4")
    y, weights = np.arange(n) % n_classes if n_classes else rng.normal(size=n), rng.uniform(0.1, 3, n)
    Forest = ForestClassifier if n_classes else ForestRegressor
    forest = Forest(1, bootstrap=False, max_features=None, min_samples_leaf=leaf, max_depth=1, random_state=seed)
    root = forest.fit(X, y, weights)._predictor.nodes[0]
    best = max(reference.best_gain(filled(column, way), y, weights, leaf) for column in X.T for way in (0, 1))
    found = reference.gain(filled(X[:, root["feature"] >> 1], root["feature"] & 1), y, weights, root["threshold"])
    assert found == pytest.approx(best, rel=1e-3, abs=1e-6)


@each_forest
@pytest.mark.parametrize("n_above", [1, 7, 5000, 99_999])
def test_a_stump_finds_the_gap_between_two_values_among_many(Forest, n_above):
    values = np.unique(np.random.default_rng(0).lognormal(0, 2, 200_000).astype("f4"))[:100_000]
    X = np.random.default_rng(1).permutation(values)[:, None]
    forest = Forest(1, bootstrap=False, max_depth=1, random_state=0).fit(X, X[:, 0] >= values[-n_above])
    assert values[-n_above - 1] <= forest._predictor.nodes[0]["threshold"] < values[-n_above]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("values", [[0, 1e-45], [1, np.nextafter(np.float32(1), 2)], [-3e38, 3e38], [np.nan, 3e38]])
@pytest.mark.parametrize("copies", [1, 50])
def test_any_two_floats_are_told_apart(kind, values, copies):
    X, y = np.tile(np.array(values, "f4"), copies)[:, None], np.tile([0, 1], copies)
    assert ForestClassifier(5, kind=kind, bootstrap=False, random_state=0).fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("kind", KINDS)
@each_forest
def test_every_row_reaches_the_leaf_that_it_was_grown_into(kind, Forest):
    rng = np.random.default_rng(0)
    X = np.where(rng.random((3000, 6)) < [0, 0.05, 0.5, 0.95, 1, 0], np.nan, rng.normal(size=(3000, 6)).round(2))
    X[:, 0], y = rng.permutation(3000), rng.integers(0, 3, 3000)
    forest = Forest(2, kind=kind, bootstrap=False, random_state=0).fit(X, y)
    np.testing.assert_allclose(forest.predict(X), y, atol=1e-5)


@pytest.mark.parametrize("n_features", [1, 200])
@pytest.mark.parametrize("missing_class", [0, 1])
def test_missing_values_go_the_way_that_training_found_best(n_features, missing_class, tmp_path):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, n_features))
    y = X[:, 0] > 0.5
    X[(y == missing_class) & (rng.random(600) < 0.4), 0] = np.nan
    forest = ForestClassifier(1, max_depth=1, max_features=None, bootstrap=False, random_state=0).fit(X, y)
    save_model(forest, tmp_path / "a.fgv")
    assert forest.score(X, y) == load_model(tmp_path / "a.fgv").score(X, y) == 1


@pytest.mark.parametrize(("dtype", "n_features"), [("f4", 1), ("u1", 1), ("f4", 200)])
@pytest.mark.parametrize("edge", [40, 160])
def test_a_value_that_was_never_missing_goes_to_the_larger_side(dtype, n_features, edge):
    X = np.tile(np.arange(200, dtype=dtype)[:, None], n_features)
    forest = ForestClassifier(5, random_state=0).fit(X, X[:, 0] > edge)
    assert forest.predict(np.full((70, n_features), np.nan)).tolist() == [edge < 100] * 70
