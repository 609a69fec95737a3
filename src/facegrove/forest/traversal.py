"""Predicting a table in threads, by sample, by block or by set, whichever is quickest."""

import math

import numpy as np

from facegrove._utils.parallel import run_in_slices, thread_count
from facegrove.forest.bagging import Bags
from facegrove.forest.bitsets import SET_SIZE
from facegrove.forest.leaf_sums import LeafSums
from facegrove.forest.nodes import ForestArrays
from facegrove.forest.table import Table
from facegrove.forest.threshold_sets import MOST_FEATURES, MOST_NODES, sort_thresholds
from facegrove.forest.traversal_by_block import BLOCK, make_block_buffers, traverse_by_block
from facegrove.forest.traversal_by_sample import make_walk_buffers, traverse_by_sample
from facegrove.forest.traversal_by_set import make_set_buffers, traverse_by_set

_NO_BAGS = Bags(np.empty((0, 0), bool), np.empty(0, np.int64))
_WALK_COST = 8
_LARGE_TREE, _MANY_WALKS = 8192, 4_000_000
_FEWEST_SET_ROWS = 4 * SET_SIZE
_SET_COST = 200
"""For one row. It makes tasks of a few blocks, which share their buffers."""


def traverse(
    forest: ForestArrays, table: Table, n_jobs: int | None, bags: Bags | None, n_outputs: int, fill_value: float
) -> np.ndarray:
    """The mean leaf values, shaped (rows, patches times `n_outputs`, classes or 1). See `LeafSums`."""
    n_patches, n_classes, n_features = len(table.patches), forest.leaf_values.shape[1], len(table.columns)
    means = np.zeros((table.n_rows, n_patches * n_outputs, n_classes))
    by_set = bags is None and n_patches == 1 and _sets_are_quickest(forest, n_features, table.n_rows, n_jobs)
    thresholds = sort_thresholds(forest.nodes, n_features) if by_set else None
    by_block = bags is None and _blocks_are_quicker(forest, n_features, table.n_rows * n_patches)

    def traverse_rows(rows: slice) -> None:
        out, n_rows = means[rows].reshape(-1, n_classes), rows.stop - rows.start
        sums = LeafSums(rows.start, n_rows, n_outputs, fill_value, out, np.zeros(len(out), np.uint32))
        if thresholds:
            traverse_by_set(table, forest, thresholds, make_set_buffers(thresholds, forest.node_counts.max()), sums)
        elif by_block:
            buffers = make_block_buffers(n_rows * n_patches, n_features, forest.node_counts.max())
            traverse_by_block(table, forest, buffers, sums)
        else:
            traverse_by_sample(table, forest, bags or _NO_BAGS, make_walk_buffers(n_patches), sums)

    if table.n_rows == 1:  # Planning tasks would take longer than the trees do.
        traverse_rows(slice(0, 1))
        return means
    if by_set:
        cost, multiple = _SET_COST, SET_SIZE
    elif by_block:
        cost = (2 * len(forest.node_counts) + n_features + len(forest.nodes) // 10) * n_patches
        multiple = BLOCK if n_patches == 1 else 1
    else:
        cost, multiple = _cost_by_sample(forest, table), 1
    run_in_slices(traverse_rows, table.n_rows, cost, n_jobs, multiple)
    return means


def _cost_by_sample(forest: ForestArrays, table: Table) -> int:
    """For one row. It sets how many rows a task takes through all the trees."""
    walks = len(forest.node_counts) * len(table.patches)
    # Each task fetches large trees anew, so where there is work for every thread, tasks are longer.
    is_large = len(forest.nodes) > _LARGE_TREE * len(forest.node_counts) and table.n_rows * walks > _MANY_WALKS
    # Long rows cost time to fetch, and few of them fit in the cache while the trees take turns.
    return max(_WALK_COST * walks // (4 if is_large else 1), table.row_stride * table.values.itemsize // 2)


def _blocks_are_quicker(forest: ForestArrays, n_features: int, n_samples: int) -> bool:
    return _time_by_block(forest, n_features, n_samples) < _time_by_sample(forest)


def _sets_are_quickest(forest: ForestArrays, n_features: int, n_rows: int, n_jobs: int | None) -> bool:
    if n_rows < _FEWEST_SET_ROWS or n_features > MOST_FEATURES or len(forest.nodes) > MOST_NODES:
        return False
    others = min(_time_by_block(forest, n_features, n_rows), _time_by_sample(forest))
    # The thresholds are sorted once, while the other threads wait.
    sorting = 12 * len(forest.nodes) * thread_count(n_jobs) / n_rows
    return _time_by_set(forest, n_features, n_rows) + sorting < others


def _time_by_sample(forest: ForestArrays) -> float:
    """Like the next two, about nanoseconds for one sample, without the adding of leaves that all three share."""
    return 1.4 * len(forest.node_counts) * math.log2(len(forest.nodes) / len(forest.node_counts))


def _time_by_block(forest: ForestArrays, n_features: int, n_samples: int) -> float:
    n_nodes, lanes_each = len(forest.nodes), -(-n_samples // BLOCK) * BLOCK / n_samples
    return lanes_each * (0.6 * n_features + 0.04 * n_nodes) + 1.5 * n_nodes / n_samples


def _time_by_set(forest: ForestArrays, n_features: int, n_rows: int) -> float:
    n_nodes, lanes_each = len(forest.nodes), -(-n_rows // SET_SIZE) * SET_SIZE / n_rows
    n_reached = n_nodes / (1 + n_nodes / len(forest.node_counts) / (32 * SET_SIZE))
    return lanes_each * (3.5 * n_features + 0.0016 * n_reached)
