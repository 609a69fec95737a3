"""Slow, plainly right versions of what the kernels compute."""

import numpy as np


def impurity(targets, weights):
    """The variance of floats, or the Gini impurity of labels, times their weight."""
    columns = targets[:, None] if targets.dtype == float else np.eye(targets.max() + 1)[targets]
    return np.sum(weights @ (columns - np.average(columns, axis=0, weights=weights)) ** 2)


def gain(values, targets, weights, threshold):
    sides = (values <= threshold, values > threshold)
    left_over = sum(impurity(targets[side], weights[side]) for side in sides if side.any())
    return (impurity(targets, weights) - left_over) / weights.sum()


def best_gain(values, targets, weights, min_samples_leaf=1):
    allowed = [t for t in np.unique(values) if min((values <= t).sum(), (values > t).sum()) >= min_samples_leaf]
    return max((gain(values, targets, weights, threshold) for threshold in allowed), default=0)


def split_trees(trees):
    nodes = np.split(trees.nodes, np.cumsum(trees.node_counts)[:-1])
    leaf_values = np.split(trees.leaf_values, np.cumsum(trees.leaf_value_counts)[:-1])
    return list(zip(nodes, leaf_values, strict=True))


def path(nodes, row):
    visited = [0]
    while (node := nodes[visited[-1]])["jump"] > 0:
        feature, missing_goes_right = divmod(node["feature"], 2)
        goes_right = missing_goes_right if np.isnan(row[feature]) else row[feature] > node["threshold"]
        visited.append(visited[-1] + int(node["jump"]) + int(goes_right))
    return visited


def rows_by_node(nodes, X):
    members = [[] for _ in nodes]
    for number, row in enumerate(X):
        for node in path(nodes, row):
            members[node].append(number)
    return [np.array(rows, int) for rows in members]


def tree_votes(trees, X):
    """Shaped (trees, rows, classes)."""
    one_hot = np.eye(trees.n_classes)
    return np.array(
        [
            [np.vstack([one_hot, leaf_values])[-nodes[path(nodes, row)[-1]]["jump"]] for row in X]
            for nodes, leaf_values in split_trees(trees)
        ]
    )


def shares(votes):
    return votes / votes.sum(axis=-1, keepdims=True)
