"""Sending samples down the trees and averaging the leaves they reach."""

from typing import NamedTuple

import numpy as np

from facegrove.forest.compiling import kernel, spliced
from facegrove.forest.table import Table, read_only
from facegrove.forest.trees import Trees
from facegrove.forest.vectors import prefetch
from facegrove.parallel import run_in_slices

_WALKS_AT_ONCE = 1024
_STEPS_AT_ONCE = 4
_WALK_COST = 8
_CACHED_ROW_BYTES = 256


class Bags(NamedTuple):
    in_bag: np.ndarray
    """Whether each tree saw each group."""
    groups: np.ndarray
    """The group of each row."""


_NO_BAGS = Bags(np.empty((0, 0), bool), np.empty(0, np.int64))


class _Walks(NamedTuple):
    """A batch of samples, each on its way down one tree."""

    offsets: np.ndarray
    places: np.ndarray
    numbers: np.ndarray
    """Which walk each of the unfinished ones is. The rest are by that number."""
    leaves: np.ndarray
    ballots: np.ndarray
    first_mixes: np.ndarray


@spliced
def _walk_to_leaves(table: Table, nodes: np.ndarray, walks: _Walks, n_unfinished: int) -> None:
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
            jump = nodes[places[i]]["jump"]
            walks.leaves[numbers[i]] = -jump
            offsets[n_kept], places[n_kept], numbers[n_kept] = offsets[i], places[i], numbers[i]
            n_kept += np.uint64(jump > 0)
        n_unfinished = int(np.int64(n_kept))


@kernel
def _add_votes(
    table: Table,
    nodes: np.ndarray,
    node_counts: np.ndarray,
    mixes: np.ndarray,
    mix_counts: np.ndarray,
    bags: Bags,
    first_row: int,
    n_rows: int,
    n_ballots: int,
    is_regression: bool,
    abstention: float,
    walks: _Walks,
    votes: np.ndarray,
    n_voters: np.ndarray,
) -> None:
    """Each sample's votes are added in tree order, so the sums do not depend on how rows are shared out.

    A sample has one row of `votes`, or with more `n_ballots` one for each tree.
    """
    n_patches, n_classes = len(table.patches), votes.shape[1]
    tree, row, root, first_mix = 0, 0, 0, 0
    while tree < len(node_counts):
        n_walks = np.uint64(0)
        while tree < len(node_counts) and n_walks < _WALKS_AT_ONCE:
            votes_here = len(bags.groups) == 0 or not bags.in_bag[tree, bags.groups[first_row + row]]
            for patch in range(n_patches):
                walks.offsets[n_walks] = (first_row + row) * table.row_stride + table.patches[patch]
                walks.places[n_walks], walks.numbers[n_walks], walks.first_mixes[n_walks] = root, n_walks, first_mix
                walks.ballots[n_walks] = (row * n_patches + patch) * n_ballots + min(tree, n_ballots - 1)
                n_walks += np.uint64(votes_here)
            row += 1
            if row == n_rows:
                root += node_counts[tree]
                first_mix += mix_counts[tree]
                tree, row = tree + 1, 0
        _walk_to_leaves(table, nodes, walks, np.int64(n_walks))
        for i in range(n_walks):
            sample, leaf = walks.ballots[i], walks.leaves[i]
            n_voters[sample] += 1
            if leaf < n_classes:
                votes[sample, np.uint64(leaf)] += 1
            else:
                mix = np.uint64(walks.first_mixes[i] + leaf - n_classes)
                for label in range(n_classes):
                    votes[sample, label] += mixes[mix, label]
    for sample in range(len(votes)):
        # Mixes are rounded, so class shares are divided by their own sum.
        total = 0.0
        for label in range(n_classes):
            total += votes[sample, label]
        total = n_voters[sample] if is_regression else total
        for label in range(n_classes):
            votes[sample, label] = votes[sample, label] / total if total > 0 else abstention


def class_vectors(trees: Trees, table: Table, n_jobs: int | None, bags: Bags | None = None) -> np.ndarray:
    """The class shares of each row's patches, shaped (rows, patches, classes); for a regression, (rows, patches, 1).

    With `bags`, only trees that never saw a row's group vote on it. If every tree saw it, its shares are equal,
    or its value is the median target.
    """
    return _poll(trees, table, n_jobs, bags, 1, 0.0 if trees.scale else 1 / trees.n_classes)


def tree_outputs(trees: Trees, table: Table, n_jobs: int | None, bags: Bags | None = None) -> np.ndarray:
    """Each tree's own class shares or value, shaped (rows, trees, classes or 1); with patches, trees vary fastest.

    With `bags`, the output of a tree that saw the row's group is NaN.
    """
    return _poll(trees, table, n_jobs, bags, len(trees), np.nan)


def _poll(
    trees: Trees, table: Table, n_jobs: int | None, bags: Bags | None, n_ballots: int, abstention: float
) -> np.ndarray:
    if len(table.columns) != trees.n_features:
        raise ValueError(f"The trees read {trees.n_features} features, but {len(table.columns)} were given.")
    n_patches = len(table.patches)
    votes = np.zeros((table.n_rows, n_patches * n_ballots, trees.n_classes))
    arrays = [read_only(array) for array in (trees.nodes, trees.node_counts, trees.mixes, trees.mix_counts)]
    room = _WALKS_AT_ONCE + n_patches

    def vote(rows: slice) -> None:
        walks = _Walks(np.empty(room, np.int64), *np.empty((5, room), np.uint32))
        out = votes[rows].reshape(-1, trees.n_classes)
        counting = n_ballots, bool(trees.scale), abstention
        n_rows, n_voters = rows.stop - rows.start, np.zeros(len(out), np.uint32)
        _add_votes(table, *arrays, bags or _NO_BAGS, rows.start, n_rows, *counting, walks, out, n_voters)

    # Long rows cost time to fetch, and few of them fit in the cache while the trees take turns.
    cost = max(_WALK_COST * len(trees) * n_patches, table.row_stride * table.values.itemsize // 2)
    run_in_slices(vote, table.n_rows, cost, n_jobs)
    return trees.offset + trees.scale * votes if trees.scale else votes
