"""Asking a forest about a table, by whichever way of reaching the leaves is quicker."""

import math

import numpy as np

from facegrove.forest.counting import Urn, Voters
from facegrove.forest.sweeping import BLOCK, make_sweep, sweep_trees
from facegrove.forest.table import Table, read_only
from facegrove.forest.trees import Trees
from facegrove.forest.walking import Bags, make_walks, walk_trees
from facegrove.parallel import run_in_slices

_NO_BAGS = Bags(np.empty((0, 0), bool), np.empty(0, np.int64))
_WALK_COST = 8
_LARGE_TREE, _MANY_WALKS = 8192, 4_000_000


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
    nodes, counts, mixes, mix_counts = map(read_only, (trees.nodes, trees.node_counts, trees.mixes, trees.mix_counts))
    voters = Voters(nodes, counts, mixes, mix_counts, is_regression=bool(trees.scale))
    sweeps = bags is None and _sweeping_is_quicker(trees, table.n_rows * n_patches)

    def vote(rows: slice) -> None:
        out, n_rows = votes[rows].reshape(-1, trees.n_classes), rows.stop - rows.start
        urn = Urn(rows.start, n_rows, n_ballots, abstention, out, np.zeros(len(out), np.uint32))
        if sweeps:
            sweep_trees(table, voters, make_sweep(n_rows * n_patches, trees.n_features, trees.node_counts.max()), urn)
        else:
            walk_trees(table, voters, bags or _NO_BAGS, make_walks(n_patches), urn)

    if sweeps:
        cost = (2 * len(trees) + trees.n_features + len(trees.nodes) // 10) * n_patches
    else:
        cost = _walking_cost(trees, table)
    run_in_slices(vote, table.n_rows, cost, n_jobs, multiple=BLOCK if sweeps and n_patches == 1 else 1)
    return trees.offset + trees.scale * votes if trees.scale else votes


def _walking_cost(trees: Trees, table: Table) -> int:
    """For one row. It sets how many rows a task takes through all the trees."""
    walks = len(trees) * len(table.patches)
    # Each task fetches large trees anew, so where there is work for every thread, tasks are longer.
    is_large = len(trees.nodes) > _LARGE_TREE * len(trees) and table.n_rows * walks > _MANY_WALKS
    # Long rows cost time to fetch, and few of them fit in the cache while the trees take turns.
    return max(_WALK_COST * walks // (4 if is_large else 1), table.row_stride * table.values.itemsize // 2)


def _sweeping_is_quicker(trees: Trees, n_samples: int) -> bool:
    """Both sides are about nanoseconds for one sample, without the counting that they share."""
    n_nodes, lanes_each = len(trees.nodes), -(-n_samples // BLOCK) * BLOCK / n_samples
    sweeping = lanes_each * (0.6 * trees.n_features + 0.04 * n_nodes) + 1.5 * n_nodes / n_samples
    return sweeping < 1.4 * len(trees) * math.log2(n_nodes / len(trees))
