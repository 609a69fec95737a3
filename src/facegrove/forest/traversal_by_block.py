"""Sending a block of samples through a small tree together: every branch is tested on all of them, in vectors.

A sample's place is the leftmost leaf below the node that it has reached. So it moves only by turning right, and it
stands at a branch just when its place is that branch's leftmost leaf.
"""

from typing import NamedTuple

import numpy as np

from facegrove.forest.jit import inlined, kernel
from facegrove.forest.leaf_sums import LeafSums, add_leaf, average_leaves
from facegrove.forest.nodes import ForestArrays
from facegrove.forest.simd import full_like, load, store, where
from facegrove.forest.table import CACHE_LINE, Table, aligned_empty

BLOCK = 64
_FLOATS_PER_LINE = CACHE_LINE // 4

_BRANCH = np.dtype(
    [("column", np.uint32), *((name, np.float32) for name in ("threshold", "if_missing", "before", "after"))],
    align=True,
)


class BlockBuffers(NamedTuple):
    blocks: np.ndarray
    """The samples' values, shaped (blocks, features, BLOCK)."""
    starts: np.ndarray
    leftmost: np.ndarray
    """The leftmost leaf below each node of one tree."""
    branches: np.ndarray
    """One tree's branches, with the place before and after turning right at each."""
    places: np.ndarray


def make_block_buffers(n_samples: int, n_features: int, most_nodes: int) -> BlockBuffers:
    n_blocks = -(-n_samples // BLOCK)
    return BlockBuffers(
        aligned_empty(n_blocks * n_features * BLOCK, np.float32).reshape(n_blocks, n_features, BLOCK),
        np.empty(_FLOATS_PER_LINE, np.int64),
        np.zeros(most_nodes + 1, np.float32),
        np.empty(most_nodes, _BRANCH),
        aligned_empty(BLOCK, np.float32),
    )


@inlined
def _fill_blocks(table: Table, sums: LeafSums, buffers: BlockBuffers) -> bool:
    """A cache line's samples at a time. The last row also fills the lanes left over. Returns whether any is NaN."""
    has_missing = False
    for first in range(0, len(buffers.blocks) * BLOCK, _FLOATS_PER_LINE):
        for lane in range(_FLOATS_PER_LINE):
            row, patch = divmod(first + lane, len(table.patches))
            row = sums.first_row + min(row, sums.n_rows - 1)
            buffers.starts[lane] = row * table.row_stride + table.patches[patch]
        block, place = buffers.blocks[first // BLOCK], first % BLOCK
        for feature in range(len(table.columns)):
            column = table.columns[feature]
            for lane in range(_FLOATS_PER_LINE):
                value = table.values[np.uint64(buffers.starts[lane] + column)]
                block[feature, np.uint64(place + lane)] = value
                has_missing |= value != value
    return has_missing


@inlined
def _list_branches(nodes: np.ndarray, buffers: BlockBuffers) -> int:
    """Fill `branches` from the last branch to the root. Returns how many there are."""
    n_branches = np.uint64(0)
    for index in range(len(nodes) - 1, -1, -1):
        node, branch = nodes[np.uint64(index)], buffers.branches[n_branches]
        left = np.uint64(index + max(node["jump"], 0))
        buffers.leftmost[np.uint64(index)] = index  # A leaf reads this back, so that nothing branches.
        buffers.leftmost[np.uint64(index)] = branch["before"] = buffers.leftmost[left]
        branch["after"] = buffers.leftmost[left + np.uint64(1)]
        branch["column"], branch["threshold"] = (node["feature"] >> 1) * BLOCK, node["threshold"]
        branch["if_missing"] = np.inf if node["feature"] & 1 else -np.inf
        n_branches += np.uint64(node["jump"] > 0)
    return int(np.int64(n_branches))


@kernel
def traverse_by_block(table: Table, forest: ForestArrays, buffers: BlockBuffers, sums: LeafSums) -> None:
    has_missing = _fill_blocks(table, sums, buffers)
    root, first_value, n_samples = 0, 0, sums.n_rows * len(table.patches)
    for tree in range(len(forest.node_counts)):
        nodes = forest.nodes[root : root + forest.node_counts[tree]]
        n_branches, output = _list_branches(nodes, buffers), min(tree, sums.n_outputs - 1)
        for number in range(len(buffers.blocks)):
            block = buffers.blocks[number]
            places = full_like(load(block, 0, BLOCK), buffers.leftmost[0])
            for index in range(n_branches - 1, -1, -1):
                branch = buffers.branches[np.uint64(index)]
                values = load(block, branch["column"], BLOCK)
                if has_missing:
                    values = where(values == values, values, branch["if_missing"])
                goes_right = (branch["threshold"] < values) & (places == branch["before"])
                places = where(goes_right, branch["after"], places)
            store(buffers.places, 0, places)
            for lane in range(min(BLOCK, n_samples - number * BLOCK)):
                leaf = -nodes[np.uint32(buffers.places[lane])]["jump"]
                add_leaf(sums, output, leaf, forest.leaf_values, first_value)
                output += sums.n_outputs
        root += forest.node_counts[tree]
        first_value += forest.leaf_value_counts[tree]
    average_leaves(sums, forest.is_regression)
