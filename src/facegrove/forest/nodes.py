"""How trees lie in memory: one array of nodes, tree after tree, each breadth first.

A branch sends a sample `jump` nodes ahead, or one further if its value is above the threshold. A leaf has an infinite
threshold. If it holds one class, `-jump` is that class. Otherwise `-jump` less the number of classes is its row among
its tree's `leaf_values`. A regression counts as one class, and all its leaves have such a row.

`feature` holds twice the feature's number, plus 1 if a missing value goes right.
"""

from typing import NamedTuple

import numpy as np

from facegrove.forest.jit import kernel

NODE = np.dtype([("feature", np.uint32), ("threshold", np.float32), ("jump", np.int32)], align=True)
SMALL_NODE = np.dtype([("feature", np.uint16), ("threshold", np.uint8), ("jump", np.int16)])
"""For trees grown on bytes. Thresholds are rounded down, and 255 in a leaf, which sends every byte the same way."""


class ForestArrays(NamedTuple):
    """The arrays of `ForestPredictor`, as kernels take them."""

    nodes: np.ndarray
    node_counts: np.ndarray
    leaf_values: np.ndarray
    leaf_value_counts: np.ndarray
    is_regression: bool


@kernel
def link_nodes(
    node_counts: np.ndarray,
    is_leaf: np.ndarray,
    features: np.ndarray,
    thresholds: np.ndarray,
    leaves: np.ndarray,
    leaf_threshold: float,
    n_classes: int,
    nodes: np.ndarray,
    leaf_value_counts: np.ndarray,
) -> bool:
    """Fill `nodes` and `leaf_value_counts` from a model file's arrays, which hold no jumps.

    Returns whether every tree is whole, with each node the child of an earlier one.
    """
    branch, leaf = 0, 0
    for tree in range(len(node_counts)):
        n_reached, n_values = 1, 0
        for index in range(node_counts[tree]):
            node = nodes[branch + leaf]
            if index == n_reached:
                return False
            if is_leaf[branch + leaf]:
                has_values = leaves[leaf] == n_classes
                node["feature"], node["threshold"] = 0, leaf_threshold
                node["jump"] = -(leaves[leaf] + has_values * n_values)
                leaf, n_values = leaf + 1, n_values + has_values
            else:
                node["feature"], node["threshold"] = features[branch], thresholds[branch]
                node["jump"] = n_reached - index
                branch, n_reached = branch + 1, n_reached + 2
        if n_reached != node_counts[tree]:
            return False
        leaf_value_counts[tree] = n_values
    return True
