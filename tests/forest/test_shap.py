import itertools
import math
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import shap
from forest import reference
from scipy import sparse
from sklearn.exceptions import NotFittedError

from facegrove import (
    CascadeForestClassifier,
    ForestClassifier,
    ForestRegressor,
    load_model,
    save_model,
    tree_explainer,
)
from facegrove.forest import predictor


def assert_adds_up(forest, X, new, tolerance=1e-9):
    predict = getattr(forest, "predict_proba", forest.predict)
    explainer = tree_explainer(forest, X)
    explanation = explainer(new)
    assert isinstance(explainer, shap.TreeExplainer)
    np.testing.assert_allclose(explanation.values.sum(axis=1) + explanation.base_values, predict(new), atol=tolerance)
    np.testing.assert_allclose(explainer.expected_value, predict(X).mean(axis=0), atol=max(tolerance, 1e-6))
    return explanation


def table_with_gaps(n_rows=300):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, 4))
    y = X[:, 0] + X[:, 1] * X[:, 2]
    X[(X[:, 0] > 0) & (rng.random(n_rows) < 0.5), 0] = np.nan
    X[(X[:, 1] < 0) & (rng.random(n_rows) < 0.5), 1] = np.nan
    return X, y


@pytest.mark.parametrize("kind", ["random", "extra", "completely_random"])
@pytest.mark.parametrize("task", ["two classes", "mixed leaves", "regression", "two targets"])
def test_values_add_up_with_missing_values_also_when_loaded(kind, task, tmp_path):
    X, y = table_with_gaps()
    forest, y, tolerance = {
        "two classes": (ForestClassifier(), np.where(y > 0, "high", "low"), 1e-4),
        "mixed leaves": (ForestClassifier(min_samples_leaf=7), np.digitize(y, [-1, 1]), 1e-4),
        "regression": (ForestRegressor(), 1000 + 50 * y, 1e-9),
        "two targets": (ForestRegressor(), np.column_stack([y, -(y**2)]), 1e-9),
    }[task]
    forest.set_params(n_estimators=10, kind=kind, random_state=0).fit(X[:200], y[:200])
    new = X[200:].copy()
    new[:3, 2:] = [[np.nan], [np.inf], [-np.inf]]
    save_model(forest, tmp_path / "forest.fgv")
    fitted, loaded = (
        assert_adds_up(each, X[:200], new, tolerance) for each in (forest, load_model(tmp_path / "forest.fgv"))
    )
    np.testing.assert_array_equal(fitted.values, loaded.values)


def test_values_on_and_just_beside_a_threshold_go_the_way_they_do_in_predict():
    X, y = table_with_gaps()
    forest = ForestRegressor(3, random_state=0).fit(X[:, 2:3], y)
    thresholds = forest._predictor.nodes["threshold"][forest._predictor.nodes["jump"] > 0]
    near = [thresholds, np.nextafter(thresholds.astype(float), np.inf), np.nextafter(thresholds, np.float32(np.inf))]
    assert_adds_up(forest, X[:, 2:3], np.concatenate(near)[:, None])


def test_values_are_those_of_the_definition():
    X, y = table_with_gaps(60)
    forest = ForestRegressor(1, max_depth=4, random_state=0).fit(X, y)
    nodes, predictions = forest._predictor.nodes, forest.predict(X)
    members, row = reference.rows_by_node(nodes, X.astype("f4")), X[0].astype("f4")

    def expected(known, place=0):
        if nodes[place]["jump"] <= 0:
            return predictions[members[place][0]]
        if nodes[place]["feature"] // 2 in known:
            return expected(known, place + reference.path(nodes[place:], row)[1])
        children = place + nodes[place]["jump"] + np.arange(2)
        return sum(expected(known, child) * len(members[child]) for child in children) / len(members[place])

    shapley = np.zeros(4)
    for order in itertools.permutations(range(4)):
        shapley[list(order)] += np.diff([expected(order[:size]) for size in range(5)]) / math.factorial(4)
    np.testing.assert_allclose(tree_explainer(forest, X).shap_values(X[0]), shapley, atol=1e-7)


def test_a_frame_keeps_its_names_and_categories():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "colour": pd.Categorical(rng.choice(["red", "green", None], 200)),
            "town": rng.choice(["Ayr", "Bude"], 200),
            "size": rng.normal(size=200),
        }
    )
    forest = ForestRegressor(10, random_state=0).fit(frame, 5 * (frame.colour == "red") + frame["size"])
    new = frame[:20].assign(town=["Ayr", "Crewe"] * 10)
    explanation = assert_adds_up(forest, frame, new)
    assert explanation.feature_names == ["colour", "town", "size"]
    assert list(explanation.data[:2, 1]) == ["Ayr", "Crewe"]
    assert list(np.abs(explanation.values).mean(axis=0).argsort()) == [1, 2, 0]
    explainer = tree_explainer(forest, frame)
    np.testing.assert_array_equal(explainer.shap_values(new.iloc[3]), explanation.values[3])
    np.testing.assert_allclose(explainer.shap_interaction_values(new).sum(axis=2), explanation.values, atol=1e-9)
    with pytest.raises(ValueError, match="same order"):
        explainer(new[["size", "town", "colour"]])


def test_a_few_rows_to_compare_with_are_enough():
    X, y = table_with_gaps()
    assert_adds_up(ForestRegressor(10, random_state=0).fit(X, y), X[:2], X)


def test_a_sparse_matrix_is_explained_as_its_dense_form():
    X = sparse.random(200, 12, density=0.2, format="csr", random_state=0)
    forest = ForestRegressor(5, random_state=0).fit(X, X @ np.arange(12))
    dense = assert_adds_up(forest, X.toarray(), X[:9].toarray())
    np.testing.assert_array_equal(tree_explainer(forest, X)(X[:9]).values, dense.values)


def test_a_large_loaded_forest_of_bytes_adds_up(tmp_path, monkeypatch):
    monkeypatch.setattr(predictor, "_MANY_NODES", 0)
    X = np.random.default_rng(0).integers(0, 256, (200, 30), np.uint8)
    save_model(ForestClassifier(5, random_state=0).fit(X, X[:, 0] % 3), tmp_path / "forest.fgv")
    assert_adds_up(load_model(tmp_path / "forest.fgv"), X, X[:40] + 0.25)


def test_trees_of_one_leaf_credit_no_feature():
    X = np.ones((4, 2))
    assert not assert_adds_up(ForestClassifier(3, bootstrap=False).fit(X, [0, 1, 1, 1]), X, X).values.any()


def test_very_deep_trees_give_exact_values():
    rng = np.random.default_rng(0)
    X, y = (rng.random((2000, 800)) < 0.02).astype("f4"), 1e-30 * rng.normal(size=2000)
    assert_adds_up(ForestRegressor(2, max_features="sqrt", max_depth=40, random_state=0).fit(X, y), X, X[:5], 1e-35)
    assert_adds_up(ForestRegressor(2, max_features="sqrt", random_state=0).fit(X, y), X, X[:5], 1e-35)


def test_other_models_and_wrong_tables_are_refused():
    X, y = table_with_gaps(20)
    with pytest.raises(TypeError, match="not a CascadeForestClassifier"):
        tree_explainer(CascadeForestClassifier(), X)
    with pytest.raises(NotFittedError):
        tree_explainer(ForestRegressor(), X)
    with pytest.raises(ValueError, match="4 features"):
        tree_explainer(ForestRegressor(2).fit(X, y), X).shap_values(X[:, :2])


def test_without_shap_the_message_names_the_extra():
    program = (
        "import sys; sys.modules['shap'] = None; from facegrove import ForestRegressor, tree_explainer; "
        "tree_explainer(ForestRegressor(1).fit([[0], [1]], [0, 1]), [[0]])"
    )
    assert "facegrove[shap]" in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
