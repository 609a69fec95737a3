"""Predicting a table in threads, by sample or by block, whichever is quicker."""

import math

import numpy as np

from facegrove._utils.parallel import run_in_slices
from facegrove.forest.bagging import Bags
from facegrove.forest.leaf_sums import LeafSums
from facegrove.forest.nodes import ForestArrays
from facegrove.forest.table import Table
from facegrove.forest.traversal_by_block import BLOCK, make_block_buffers, traverse_by_block
from facegrove.forest.traversal_by_sample import make_walk_buffers, traverse_by_sample

_NO_BAGS = Bags(np.empty((0, 0), bool), np.empty(0, np.int64))
_WALK_COST = 8
_LARGE_TREE, _MANY_WALKS = 8192, 4_000_000


def traverse(
    forest: ForestArrays, table: Table, n_jobs: int | None, bags: Bags | None, n_outputs: int, fill_value: float
) -> np.ndarray:
    """The mean leaf values, shaped (rows, patches times `n_outputs`, classes or 1). See `LeafSums`."""
    n_patches, n_classes, n_features = len(table.patches), forest.leaf_values.shape[1], len(table.columns)
    means = np.zeros((table.n_rows, n_patches * n_outputs, n_classes))
    by_block = bags is None and _blocks_are_quicker(forest, n_features, table.n_rows * n_patches)

    def traverse_rows(rows: slice) -> None:
        out, n_rows = means[rows].reshape(-1, n_classes), rows.stop - rows.start
        sums = LeafSums(rows.start, n_rows, n_outputs, fill_value, out, np.zeros(len(out), np.uint32))
        if by_block:
            buffers = make_block_buffers(n_rows * n_patches, n_features, forest.node_counts.max())
            traverse_by_block(table, forest, buffers, sums)
        else:
            traverse_by_sample(table, forest, bags or _NO_BAGS, make_walk_buffers(n_patches), sums)

    if by_block:
        cost = (2 * len(forest.node_counts) + n_features + len(forest.nodes) // 10) * n_patches
    else:
        cost = _cost_by_sample(forest, table)
    run_in_slices(traverse_rows, table.n_rows, cost, n_jobs, multiple=BLOCK if by_block and n_patches == 1 else 1)
    return means


def _cost_by_sample(forest: ForestArrays, table: Table) -> int:
    """For one row. It sets how many rows a task takes through all the trees."""
    walks = len(forest.node_counts) * len(table.patches)
    # Each task fetches large trees anew, so where there is work for every thread, tasks are longer.
    is_large = len(forest.nodes) > _LARGE_TREE * len(forest.node_counts) and table.n_rows * walks > _MANY_WALKS
    # Long rows cost time to fetch, and few of them fit in the cache while the trees take turns.
    return max(_WALK_COST * walks // (4 if is_large else 1), table.row_stride * table.values.itemsize // 2)


def _blocks_are_quicker(forest: ForestArrays, n_features: int, n_samples: int) -> bool:
    """Both sides are about nanoseconds for one sample, without the adding of leaves that they share."""
    n_nodes, lanes_each = len(forest.nodes), -(-n_samples // BLOCK) * BLOCK / n_samples
    by_block = lanes_each * (0.6 * n_features + 0.04 * n_nodes) + 1.5 * n_nodes / n_samples
    return by_block < 1.4 * len(forest.node_counts) * math.log2(n_nodes / len(forest.node_counts))
