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
    walks: np.ndarray,
    unfinished: np.ndarray,
    first_mixes: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Each sample's votes are added in tree order, so the sums do not depend on how rows are shared out."""
    n_patches, n_classes = len(table.patches), votes.shape[1]
    tree, row, root, first_mix = 0, 0, 0, 0
    while tree < len(node_counts):
        n_walks = 0
        while tree < len(node_counts) and n_walks < _WALKS_AT_ONCE:
            votes_here = len(bags.groups) == 0 or not bags.in_bag[tree, bags.groups[first_row + row]]
            for patch in range(n_patches):
                walk = walks[n_walks]
                walk["offset"] = (first_row + row) * table.row_stride + table.patches[patch]
                walk["node"], walk["sample"] = root, row * n_patches + patch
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
            if leaf < n_classes:
                votes[sample, np.uint64(leaf)] += 1
            else:
                mix = np.uint64(first_mixes[i] + leaf - n_classes)
                for label in range(n_classes):
                    votes[sample, label] += mixes[mix, label]
    for sample in range(len(votes)):
        total = 0.0
        for label in range(n_classes):
            total += votes[sample, label]
        for label in range(n_classes):
            votes[sample, label] = votes[sample, label] / total if total > 0 else 1 / n_classes


def class_vectors(trees: Trees, table: Table, n_jobs: int | None, bags: Bags | None = None) -> np.ndarray:
    """The class shares of each row's patches, shaped (rows, patches, classes).

    With `bags`, only trees that never saw a row's group vote on it; if every tree saw it, its shares are equal.
    """
    if len(table.columns) != trees.n_features:
        raise ValueError(f"The trees read {trees.n_features} features, but {len(table.columns)} were given.")
    n_patches = len(table.patches)
    votes = np.zeros((table.n_rows, n_patches, trees.n_classes))
    arrays = [read_only(array) for array in (trees.nodes, trees.node_counts, trees.mixes, trees.mix_counts)]
    room = _WALKS_AT_ONCE + n_patches

    def vote(rows: slice) -> None:
        buffers = np.empty(room, _WALK), np.empty(room, np.uint32), np.empty(room, np.int64)
        out = votes[rows].reshape(-1, trees.n_classes)
        _add_votes(table, *arrays, bags or _NO_BAGS, rows.start, rows.stop - rows.start, *buffers, out)

    run_in_slices(vote, table.n_rows, _WALK_COST * len(trees) * n_patches, n_jobs)
    return votes
