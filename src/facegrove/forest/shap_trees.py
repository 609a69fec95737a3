"""Forests in the form that SHAP reads. SHAP is optional, so it is imported only when an explainer is asked for."""

from typing import Any

import numpy as np

from facegrove._base.per_target import each_target
from facegrove._base.sparse_rows import map_dense_rows
from facegrove._base.validation import rows_to_predict
from facegrove.errors import FacegroveError
from facegrove.forest.base import BaseForest
from facegrove.forest.predictor import ForestPredictor

# SHAP divides by the rows in a node, so a leaf that no row reaches counts as a trace of one.
_TRACE = 1e-9


def tree_explainer(forest: Any, X: Any) -> Any:
    """Make SHAP's `TreeExplainer` for a fitted forest. It needs the extra `facegrove[shap]`.

    A row's SHAP values and the explainer's `expected_value` add up to `predict_proba`, or to a regressor's `predict`.
    The explainer takes whatever tables the forest takes, and gives one value for each column.

    Parameters
    ----------
    forest : ForestClassifier or ForestRegressor
    X : array-like or sparse matrix of shape (n_samples, n_features)
        The rows to compare with, usually the training rows. Their mean prediction is the expected value, and their
        counts in each node weigh the branches, as SHAP's "tree_path_dependent" method needs.

    Returns
    -------
    shap.TreeExplainer
    """
    if not isinstance(forest, BaseForest):
        raise TypeError(
            f"tree_explainer needs a ForestClassifier or a ForestRegressor, not a {type(forest).__name__}. "
            "For other models, give shap.Explainer their predict or predict_proba."
        )
    predictors = each_target(forest._fitted())
    try:
        from facegrove.forest.shap_explainer import ForestExplainer
    except ModuleNotFoundError as error:
        raise FacegroveError(
            f"tree_explainer needs {error.name}. Install facegrove with its shap extra, facegrove[shap]."
        ) from error
    rows, trees = rows_to_predict(forest, X), []
    for target, predictor in enumerate(predictors):
        for tree in _trees_of(predictor, rows):
            tree["values"] = np.pad(tree["values"], [(0, 0), (target, len(predictors) - 1 - target)])
            trees.append(tree)
    return ForestExplainer(forest, trees)


def _trees_of(forest: ForestPredictor, rows: Any) -> list[dict[str, np.ndarray]]:
    """Each tree's values are its part of the forest's mean."""
    all_nodes = np.split(forest.nodes_for_floats, np.cumsum(forest.node_counts)[:-1])
    all_values = np.split(forest.leaf_values.astype(np.float64), np.cumsum(forest.leaf_value_counts)[:-1])
    counts = np.zeros(len(forest.nodes))

    def count(dense: np.ndarray, _: slice) -> np.ndarray:
        counts[:] += np.concatenate([_count_rows(nodes, dense) for nodes in all_nodes])
        return np.empty(0)

    map_dense_rows(count, rows)
    trees = []
    for nodes, values, weights in zip(
        all_nodes, all_values, np.split(counts, np.cumsum(forest.node_counts)[:-1]), strict=True
    ):
        is_leaf, left = nodes["jump"] <= 0, np.arange(len(nodes)) + nodes["jump"]
        # Class shares are stored rounded, so they may not quite sum to 1.
        values = forest.offset + forest.scale * values if forest.scale else values / values.sum(axis=1, keepdims=True)
        trees.append(
            {
                "children_left": np.where(is_leaf, -1, left),
                "children_right": np.where(is_leaf, -1, left + 1),
                "children_default": np.where(is_leaf, -1, left + (nodes["feature"] & 1)),
                "features": nodes["feature"] >> 1,
                "thresholds": nodes["threshold"].astype(np.float64),
                "values": np.vstack([np.eye(forest.n_classes), values])[(-nodes["jump"]).clip(0)] / len(forest),
                "node_sample_weight": _summed_upwards(weights + _TRACE, left, np.flatnonzero(~is_leaf)),
            }
        )
    return trees


def _count_rows(nodes: np.ndarray, X: np.ndarray) -> np.ndarray:
    """How many rows end at each node."""
    rows, places = np.arange(len(X)), np.zeros(len(X), np.int64)
    features, missing_goes_right = np.divmod(nodes["feature"], 2)
    while len(rows := rows[nodes["jump"][places[rows]] > 0]):
        at = places[rows]
        values = X[rows, features[at]]
        places[rows] += nodes["jump"][at] + np.where(
            values == values, values > nodes["threshold"][at], missing_goes_right[at]
        )
    return np.bincount(places, minlength=len(nodes))


def _summed_upwards(weights: np.ndarray, left: np.ndarray, branches: np.ndarray) -> np.ndarray:
    """Give each branch the sum of its leaves' weights. Each round settles one more level."""
    children = left[branches]
    while not np.array_equal(sums := weights[children] + weights[children + 1], weights[branches]):
        weights[branches] = sums
    return weights
