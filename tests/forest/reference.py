"""Slow, plainly right versions of what the kernels compute."""

import numpy as np


def gini_gain(values, labels, weights, threshold):
    def impurity(side):
        shares = np.bincount(labels[side], weights[side]) / weights[side].sum()
        return weights[side].sum() / weights.sum() * (1 - np.sum(shares**2))

    return impurity(np.ones(len(values), bool)) - impurity(values <= threshold) - impurity(values > threshold)


def best_gain(values, labels, weights, min_samples_leaf=1):
    allowed = [t for t in np.unique(values) if min((values <= t).sum(), (values > t).sum()) >= min_samples_leaf]
    return max((gini_gain(values, labels, weights, threshold) for threshold in allowed), default=0)


def split_trees(trees):
    nodes = np.split(trees.nodes, np.cumsum(trees.node_counts)[:-1])
    mixes = np.split(trees.mixes, np.cumsum(trees.mix_counts)[:-1])
    return list(zip(nodes, mixes, strict=True))


def path(nodes, row):
    visited = [0]
    while (node := nodes[visited[-1]])["jump"] > 0:
        visited.append(visited[-1] + int(node["jump"]) + int(row[node["feature"]] > node["threshold"]))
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
            [np.vstack([one_hot, mixes])[-nodes[path(nodes, row)[-1]]["jump"]] for row in X]
            for nodes, mixes in split_trees(trees)
        ]
    )


def shares(votes):
    return votes / votes.sum(axis=-1, keepdims=True)
