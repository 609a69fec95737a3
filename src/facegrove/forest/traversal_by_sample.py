"""Sending each sample down its own path, in trees of any size. A walk is one sample's way through one tree."""

from typing import NamedTuple

import numpy as np

from facegrove.forest.bagging import Bags
from facegrove.forest.jit import inlined_by_numba, kernel
from facegrove.forest.leaf_sums import LeafSums, add_leaf, average_leaves
from facegrove.forest.nodes import ForestArrays
from facegrove.forest.simd import prefetch
from facegrove.forest.table import Table

_WALKS_AT_ONCE = 1024
_STEPS_AT_ONCE = 4
_CACHED_ROW_BYTES = 256


class WalkBuffers(NamedTuple):
    """A batch of walks. The first three arrays hold the unfinished ones, and the rest are indexed by `numbers`."""

    offsets: np.ndarray
    """Where the sample starts in the table's values."""
    places: np.ndarray
    """The node that it has reached."""
    numbers: np.ndarray
    leaves: np.ndarray
    outputs: np.ndarray
    first_values: np.ndarray


def make_walk_buffers(n_patches: int) -> WalkBuffers:
    room = _WALKS_AT_ONCE + n_patches
    return WalkBuffers(np.empty(room, np.int64), *np.empty((5, room), np.uint32))


@inlined_by_numba
def _walk_to_leaves(table: Table, nodes: np.ndarray, walks: WalkBuffers, n_unfinished: int, is_plain: bool) -> None:
    """Step all walks a level at a time. Nothing branches on the data, and their cache misses overlap.

    A plain table, whose features are its columns in order, takes quicker steps until a walk meets a NaN.
    """
    offsets, places, numbers = walks.offsets, walks.places, walks.numbers
    rows_miss_cache = len(table.patches) == 1 and table.row_stride * table.values.itemsize > _CACHED_ROW_BYTES
    while n_unfinished:
        for _ in range(_STEPS_AT_ONCE):
            if rows_miss_cache:
                for i in range(n_unfinished):
                    prefetch(table.values, offsets[i] + table.columns[nodes[places[i]]["feature"] >> 1])
            for i in range(n_unfinished if is_plain else 0):
                node = nodes[places[i]]
                value = table.values[np.uint64(offsets[i] + (node["feature"] >> 1))]
                threshold = node["threshold"]
                if (value != value) | (threshold != threshold):  # Asking of both lets the next comparison answer this.
                    is_plain = False
                    break
                places[i] += max(node["jump"], 0) + (value > threshold)
                prefetch(nodes, places[i])
            for i in range(0 if is_plain else n_unfinished):
                node = nodes[places[i]]
                value = table.values[np.uint64(offsets[i] + table.columns[node["feature"] >> 1])]
                goes_right = (value > node["threshold"]) | ((value != value) & node["feature"])
                places[i] += max(node["jump"], 0) + goes_right
                prefetch(nodes, places[i])
        n_kept = np.uint64(0)
        for i in range(n_unfinished):
            offset, place, number = offsets[i], places[i], numbers[i]
            jump = nodes[place]["jump"]
            walks.leaves[number] = -jump
            offsets[n_kept], places[n_kept], numbers[n_kept] = offset, place, number
            n_kept += np.uint64(jump > 0)
        n_unfinished = int(np.int64(n_kept))


@kernel
def traverse_by_sample(table: Table, forest: ForestArrays, bags: Bags, walks: WalkBuffers, sums: LeafSums) -> None:
    """With bags, a tree leaves out the rows whose group it saw."""
    n_trees, n_patches = len(forest.node_counts), len(table.patches)
    is_plain = True
    for feature in range(len(table.columns)):
        is_plain &= table.columns[feature] == feature
    tree, row, root, first_value = 0, 0, 0, 0
    while tree < n_trees:
        n_walks = np.uint64(0)
        while tree < n_trees and n_walks < _WALKS_AT_ONCE:
            is_wanted = len(bags.groups) == 0 or not bags.in_bag[tree, bags.groups[sums.first_row + row]]
            for patch in range(n_patches):
                walks.offsets[n_walks] = (sums.first_row + row) * table.row_stride + table.patches[patch]
                walks.places[n_walks], walks.numbers[n_walks], walks.first_values[n_walks] = root, n_walks, first_value
                walks.outputs[n_walks] = (row * n_patches + patch) * sums.n_outputs + min(tree, sums.n_outputs - 1)
                n_walks += np.uint64(is_wanted)
            row += 1
            if row == sums.n_rows:
                root += forest.node_counts[tree]
                first_value += forest.leaf_value_counts[tree]
                tree, row = tree + 1, 0
        _walk_to_leaves(table, forest.nodes, walks, np.int64(n_walks), is_plain)
        for i in range(n_walks):
            add_leaf(sums, walks.outputs[i], walks.leaves[i], forest.leaf_values, walks.first_values[i])
    average_leaves(sums, forest.is_regression)
