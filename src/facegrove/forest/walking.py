"""Sending samples down trees of any size, many walks at a time."""

from typing import NamedTuple

import numpy as np

from facegrove.forest.counting import Urn, Voters, average_votes, cast_vote
from facegrove.forest.jit import kernel, spliced
from facegrove.forest.simd import prefetch
from facegrove.forest.table import Table

_WALKS_AT_ONCE = 1024
_STEPS_AT_ONCE = 4
_CACHED_ROW_BYTES = 256


class Bags(NamedTuple):
    in_bag: np.ndarray
    """Whether each tree saw each group."""
    groups: np.ndarray
    """The group of each row."""


class Walks(NamedTuple):
    """A batch of samples, each on its way down one tree."""

    offsets: np.ndarray
    places: np.ndarray
    numbers: np.ndarray
    """Which walk each of the unfinished ones is. The rest are by that number."""
    leaves: np.ndarray
    ballots: np.ndarray
    first_mixes: np.ndarray


def make_walks(n_patches: int) -> Walks:
    room = _WALKS_AT_ONCE + n_patches
    return Walks(np.empty(room, np.int64), *np.empty((5, room), np.uint32))


@spliced
def _walk_to_leaves(table: Table, nodes: np.ndarray, walks: Walks, n_unfinished: int) -> None:
    """Step all walks a level at a time. Nothing branches on the data, and their cache misses overlap."""
    offsets, places, numbers = walks.offsets, walks.places, walks.numbers
    rows_miss_cache = len(table.patches) == 1 and table.row_stride * table.values.itemsize > _CACHED_ROW_BYTES
    while n_unfinished:
        for _ in range(_STEPS_AT_ONCE):
            if rows_miss_cache:
                for i in range(n_unfinished):
                    prefetch(table.values, offsets[i] + table.columns[nodes[places[i]]["feature"]])
            for i in range(n_unfinished):
                node = nodes[places[i]]
                value = table.values[np.uint64(offsets[i] + table.columns[node["feature"]])]
                places[i] += max(node["jump"], 0) + (value > node["threshold"])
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
def walk_trees(table: Table, voters: Voters, bags: Bags, walks: Walks, urn: Urn) -> None:
    """With bags, a tree leaves out the rows whose group it saw."""
    n_trees, n_patches = len(voters.node_counts), len(table.patches)
    tree, row, root, first_mix = 0, 0, 0, 0
    while tree < n_trees:
        n_walks = np.uint64(0)
        while tree < n_trees and n_walks < _WALKS_AT_ONCE:
            votes_here = len(bags.groups) == 0 or not bags.in_bag[tree, bags.groups[urn.first_row + row]]
            for patch in range(n_patches):
                walks.offsets[n_walks] = (urn.first_row + row) * table.row_stride + table.patches[patch]
                walks.places[n_walks], walks.numbers[n_walks], walks.first_mixes[n_walks] = root, n_walks, first_mix
                walks.ballots[n_walks] = (row * n_patches + patch) * urn.n_ballots + min(tree, urn.n_ballots - 1)
                n_walks += np.uint64(votes_here)
            row += 1
            if row == urn.n_rows:
                root += voters.node_counts[tree]
                first_mix += voters.mix_counts[tree]
                tree, row = tree + 1, 0
        _walk_to_leaves(table, voters.nodes, walks, np.int64(n_walks))
        for i in range(n_walks):
            cast_vote(urn, walks.ballots[i], walks.leaves[i], voters.mixes, walks.first_mixes[i])
    average_votes(urn, voters.is_regression)
