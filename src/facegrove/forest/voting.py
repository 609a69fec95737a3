"""Sending samples down the trees and averaging the leaves they reach."""

from typing import NamedTuple

import numpy as np

from facegrove.forest.compiling import inlined, kernel
from facegrove.forest.table import Table, read_only
from facegrove.forest.trees import Trees
from facegrove.parallel import run_in_slices

_WALK = np.dtype([("offset", np.int64), ("node", np.uint32), ("sample", np.uint32)], align=True)
_WALKS_AT_ONCE = 1024
_WALK_COST = 8


class Bags(NamedTuple):
    in_bag: np.ndarray
    """Whether each tree saw each group."""
    groups: np.ndarray
    """The group of each row."""


_NO_BAGS = Bags(np.empty((0, 0), bool), np.empty(0, np.int64))


@inlined
def _walk_to_leaves(table: Table, nodes: np.ndarray, walks: np.ndarray, unfinished: np.ndarray) -> None:
    """Step all walks a level at a time. Nothing branches on the data, and the CPU overlaps their cache misses."""
    n_unfinished = len(walks)
    for i in range(n_unfinished):
        unfinished[i] = i
    while n_unfinished:
        n_kept = 0
        for i in range(n_unfinished):
            index = unfinished[i]
            walk = walks[index]
            node = nodes[walk["node"]]
            jump = node["jump"]
            value = table.values[np.uint64(walk["offset"] + table.columns[node["feature"]])]
            walk["node"] += max(jump, 0) + (value > node["threshold"])
            unfinished[np.uint64(n_kept)] = index
            n_kept += jump > 0
        n_unfinished = n_kept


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
    walks: np.ndarray,
    unfinished: np.ndarray,
    first_mixes: np.ndarray,
    votes: np.ndarray,
    n_voters: np.ndarray,
) -> None:
    """Each sample's votes are added in tree order, so the sums do not depend on how rows are shared out.

    A sample has one row of `votes`, or with more `n_ballots` one for each tree.
    """
    n_patches, n_classes = len(table.patches), votes.shape[1]
    tree, row, root, first_mix = 0, 0, 0, 0
    while tree < len(node_counts):
        n_walks = 0
        while tree < len(node_counts) and n_walks < _WALKS_AT_ONCE:
            votes_here = len(bags.groups) == 0 or not bags.in_bag[tree, bags.groups[first_row + row]]
            for patch in range(n_patches):
                walk = walks[n_walks]
                walk["offset"] = (first_row + row) * table.row_stride + table.patches[patch]
                walk["node"], walk["sample"] = root, (row * n_patches + patch) * n_ballots + min(tree, n_ballots - 1)
                first_mixes[n_walks] = first_mix
                n_walks += votes_here
            row += 1
            if row == n_rows:
                root += node_counts[tree]
                first_mix += mix_counts[tree]
                tree, row = tree + 1, 0
        _walk_to_leaves(table, nodes, walks[:n_walks], unfinished)
        for i in range(n_walks):
            sample, leaf = walks[i]["sample"], -nodes[walks[i]["node"]]["jump"]
            n_voters[sample] += 1
            if leaf < n_classes:
                votes[sample, np.uint64(leaf)] += 1
            else:
                mix = np.uint64(first_mixes[i] + leaf - n_classes)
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
        buffers = np.empty(room, _WALK), np.empty(room, np.uint32), np.empty(room, np.int64)
        out = votes[rows].reshape(-1, trees.n_classes)
        counting = n_ballots, bool(trees.scale), abstention
        n_rows, n_voters = rows.stop - rows.start, np.zeros(len(out), np.uint32)
        _add_votes(table, *arrays, bags or _NO_BAGS, rows.start, n_rows, *counting, *buffers, out, n_voters)

    run_in_slices(vote, table.n_rows, _WALK_COST * len(trees) * n_patches, n_jobs)
    return trees.offset + trees.scale * votes if trees.scale else votes
