"""Growing trees, node by node, until no node can be split.

Nodes are taken in the order in which they were made, except that large ones are deferred until no small one is left.
So a small subtree is finished while its rows are still in the cache. A finished tree is copied out breadth first.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from facegrove.forest.bagging import TrainingRows, draw_bag
from facegrove.forest.criterion import (
    LANES,
    SAMPLE,
    Criterion,
    is_pure,
    make_criterion,
    summarise_node,
    write_leaf_value,
)
from facegrove.forest.exact_splitter import ExactSplitter, split_exactly
from facegrove.forest.jit import INLINED, inlined, inlined_by_numba, kernel
from facegrove.forest.nodes import NODE
from facegrove.forest.parameters import TreeParameters
from facegrove.forest.randomness import random_below
from facegrove.forest.simd import prefetch
from facegrove.forest.splitter import Splitter, split_bytes
from facegrove.forest.table import LOOK_AHEAD, Table

# What is known of a node before it is split: its range in `TreeGrower.samples`, its depth, the column that its parent
# split on, and the column of a packed table at which its search starts, drawn early so that it can be prefetched.
_RECORD = np.dtype(
    [(name, np.int32) for name in ("start", "stop", "depth", "first_column", "parent_column")], align=True
)
# Impurity is counted in whole parts of the root's, so that sums over trees do not depend on their order.
_ROOT_IMPURITY = 2.0**40
_PREFETCHED_NODES, _PREFETCHED_SAMPLES = 3, 32
_LARGE_NODE = 4096
# Numba would compile `_next_node` once more for plain constants.
_ZERO, _ONE = np.int64(0), np.int64(1)


class TreeGrower(NamedTuple):
    """Working arrays for one tree at a time. Nodes and leaf values lie in the order in which they were made."""

    random_state: np.ndarray
    column_order: np.ndarray
    criterion: Criterion
    draws: np.ndarray
    """How often each group was drawn for the bag."""
    samples: np.ndarray
    """Two halves. A node's samples lie in one, and its children's at the same place in the other."""
    records: np.ndarray
    indices: np.ndarray
    """The stack of deferred nodes while the tree grows, then the queue for copying it out."""
    nodes: np.ndarray
    leaf_values: np.ndarray


class GrownTrees(NamedTuple):
    """Room for a batch of finished trees, laid out as in `ForestPredictor`."""

    nodes: np.ndarray
    node_counts: np.ndarray
    leaf_values: np.ndarray
    leaf_value_counts: np.ndarray
    impurity_decreases: np.ndarray
    """By column, over the whole batch."""


def make_grower(
    n_trees: int, n_samples: int, n_groups: int, n_columns: int, n_classes: int, min_samples_leaf: int
) -> tuple[TreeGrower, GrownTrees]:
    """Both have room for the largest trees that the samples allow."""
    most_leaves = max(1, n_samples // min_samples_leaf)
    most_values, width = (min(most_leaves, n_samples // 2), n_classes) if n_classes else (most_leaves, 1)
    grower = TreeGrower(
        random_state=np.empty(1, np.uint64),
        column_order=np.empty(n_columns, np.int64),
        criterion=make_criterion(n_samples, n_classes),
        draws=np.empty(n_groups, np.int32),
        samples=np.empty(2 * (n_samples + LOOK_AHEAD), SAMPLE),
        records=np.empty(2 * most_leaves, _RECORD),
        indices=np.empty(2 * most_leaves, np.int32),
        nodes=np.empty(2 * most_leaves, NODE),
        leaf_values=np.empty((most_values, width), np.float32),
    )
    return grower, GrownTrees(
        nodes=np.empty(n_trees * 2 * most_leaves, NODE),
        node_counts=np.empty(n_trees, np.int64),
        leaf_values=np.empty((n_trees * most_values, width), np.float32),
        leaf_value_counts=np.empty(n_trees, np.int64),
        impurity_decreases=np.zeros(n_columns, np.int64),
    )


def split_node(table: Any, node: Any, first_column: Any, params: Any, splitter: Any, children: Any) -> Any:
    """In a kernel: find the node's split, and copy its samples to `children`, the left side first.

    Returns the column (or -1), the size of the left side, the threshold, and whether missing values go right.
    """


@overload(split_node, jit_options=INLINED, strict=False)
def _split_node(table: Any, node: Any, first_column: Any, params: Any, splitter: Any, children: Any) -> Any:
    return split_exactly if splitter.instance_class is ExactSplitter else split_bytes


@kernel
def grow_trees(
    table: Table,
    training: TrainingRows,
    params: TreeParameters,
    seeds: np.ndarray,
    grower: TreeGrower,
    splitter: Splitter | ExactSplitter,
    trees: GrownTrees,
    in_bag: np.ndarray,
) -> None:
    """Grow a tree from each seed into `trees`, and mark in `in_bag` which groups it saw."""
    n_nodes, n_values = 0, 0
    for tree in range(len(seeds)):
        grower.random_state[0] = seeds[tree]
        for column in range(len(table.columns)):
            grower.column_order[column] = column
        n_samples = draw_bag(table, training, grower.random_state, grower.draws, grower.samples)
        for group in range(len(grower.draws)):
            in_bag[tree, group] = grower.draws[group] > 0
        _grow_tree(table, n_samples, params, grower, splitter, trees.impurity_decreases)
        counts = _copy_breadth_first(grower, trees.nodes[n_nodes:], trees.leaf_values[n_values:])
        trees.node_counts[tree], trees.leaf_value_counts[tree] = counts
        n_nodes += trees.node_counts[tree]
        n_values += trees.leaf_value_counts[tree]


@inlined_by_numba
def _grow_tree(
    table: Table,
    n_samples: int,
    params: TreeParameters,
    grower: TreeGrower,
    splitter: Splitter | ExactSplitter,
    decreases: np.ndarray,
) -> None:
    """Grow one tree on the bag in `grower.samples`, and add its splits' decreases in impurity to their columns."""
    records, criterion = grower.records, grower.criterion
    n_first_columns = len(table.columns) // LANES if params.packed else 1
    root = records[0]
    root["start"], root["stop"], root["depth"] = 0, n_samples, 0
    root["first_column"] = LANES * random_below(grower.random_state, n_first_columns)
    n_nodes, n_seen, n_deferred, n_prefetched, n_values, impurity_unit = _ONE, _ZERO, _ZERO, 0, 0, 0.0

    while n_seen < n_nodes or n_deferred:
        index, n_seen, n_deferred = _next_node(records, grower.indices, n_nodes, n_seen, n_deferred)
        record = records[index]
        samples = grower.samples[record["start"] : record["stop"]]
        if len(criterion.runs) and is_pure(samples):  # One class needs neither sums nor a row of leaf values.
            _make_leaf(grower.nodes[index], int(samples[0]["target"]))
            continue

        node, impurity, mean = summarise_node(samples, criterion)
        column, n_left, threshold, missing_goes_right = -1, 0, 0.0, False
        half = len(grower.samples) // 2
        start = record["start"] + (-half if record["start"] >= half else half)
        if _may_split(samples, node.weight, record, params):
            while params.packed and n_prefetched < min(n_nodes, n_seen + _PREFETCHED_NODES):
                _prefetch_node(table, grower.samples, records[n_prefetched], params.max_features)
                n_prefetched += 1
            first_column, children = np.int64(record["first_column"]), grower.samples[start:]
            column, n_left, threshold, missing_goes_right = split_node(
                table, node, first_column, params, splitter, children
            )

        # A split's decrease is its node's impurity less both children's, which are taken off when their turn comes.
        if index == 0:
            impurity_unit = _ROOT_IMPURITY / impurity if impurity > 0 else 0.0
        else:
            decreases[record["parent_column"]] -= int(impurity * impurity_unit)

        if column < 0:
            write_leaf_value(node, mean, criterion.runs, grower.leaf_values[n_values])
            _make_leaf(grower.nodes[index], grower.leaf_values.shape[1] + n_values)
            n_values += 1
            continue

        decreases[column] += int(impurity * impurity_unit)
        branch = grower.nodes[index]
        branch["feature"], branch["threshold"], branch["jump"] = (
            2 * column + missing_goes_right,
            threshold,
            n_nodes - index,
        )
        _add_children(records[n_nodes:], record, column, start, n_left, n_first_columns, grower.random_state)
        n_nodes += 2


@inlined
def _next_node(
    records: np.ndarray, deferred: np.ndarray, n_nodes: int, n_seen: int, n_deferred: int
) -> tuple[int, int, int]:
    """The next small node or, failing that, the large one deferred last. Also returns the new counts."""
    while n_seen < n_nodes:
        if records[n_seen]["stop"] - records[n_seen]["start"] <= _LARGE_NODE:
            return n_seen, n_seen + 1, n_deferred
        deferred[n_deferred] = n_seen
        n_seen, n_deferred = n_seen + 1, n_deferred + 1
    return deferred[n_deferred - 1], n_seen, n_deferred - 1


@inlined
def _may_split(samples: np.ndarray, weight: float, record: np.void, params: TreeParameters) -> bool:
    fills_two_leaves = len(samples) >= 2 * params.min_samples_leaf and weight >= 2 * params.min_weight_leaf
    return fills_two_leaves and record["depth"] < params.max_depth and not is_pure(samples)


@inlined
def _prefetch_node(table: Table, samples: np.ndarray, record: np.void, max_features: int) -> None:
    """Start fetching the part of a packed table that this node's search will read."""
    first = table.columns[record["first_column"]]
    last = table.columns[min(record["first_column"] + max_features, len(table.columns)) - 1]
    for i in range(record["start"], min(record["stop"], record["start"] + _PREFETCHED_SAMPLES)):
        prefetch(table.values, samples[i]["offset"] + first)
        prefetch(table.values, samples[i]["offset"] + last)


@inlined
def _make_leaf(node: np.void, leaf: int) -> None:
    node["feature"], node["threshold"], node["jump"] = 0, np.inf, -leaf


@inlined
def _add_children(
    children: np.ndarray,
    parent: np.void,
    column: int,
    start: int,
    n_left: int,
    n_first_columns: int,
    random_state: np.ndarray,
) -> None:
    """Write the records of two children, whose samples lie from `start` on."""
    left, right = children[0], children[1]
    left["start"], right["stop"] = start, start + parent["stop"] - parent["start"]
    left["stop"] = right["start"] = start + n_left
    for child in left, right:
        child["depth"], child["parent_column"] = parent["depth"] + 1, column
        child["first_column"] = LANES * random_below(random_state, n_first_columns)


@inlined
def _copy_breadth_first(grower: TreeGrower, nodes: np.ndarray, leaf_values: np.ndarray) -> tuple[int, int]:
    """Copy the tree in the order that `ForestPredictor` keeps. Returns how many nodes and leaf values it has."""
    order, width = grower.indices, leaf_values.shape[1]
    order[0], index, n_nodes, n_values = 0, 0, 1, 0
    while index < n_nodes:
        nodes[index] = grower.nodes[order[index]]
        jump = nodes[index]["jump"]
        if jump > 0:
            order[n_nodes], order[n_nodes + 1] = order[index] + jump, order[index] + jump + 1
            nodes[index]["jump"] = n_nodes - index
            n_nodes += 2
        elif -jump >= width:
            for label in range(width):
                leaf_values[n_values, label] = grower.leaf_values[-jump - width, label]
            nodes[index]["jump"] = -(width + n_values)
            n_values += 1
        index += 1
    return n_nodes, n_values
