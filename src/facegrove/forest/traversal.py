"""Asking a forest about a table, by whichever way of reaching the leaves is quicker."""

import math

import numpy as np

from facegrove._utils.parallel import run_in_slices
from facegrove.forest.counting import Urn, Voters
from facegrove.forest.sweeping import BLOCK, make_sweep, sweep_trees
from facegrove.forest.table import Table
from facegrove.forest.walking import Bags, make_walks, walk_trees

_NO_BAGS = Bags(np.empty((0, 0), bool), np.empty(0, np.int64))
_WALK_COST = 8
_LARGE_TREE, _MANY_WALKS = 8192, 4_000_000


def traverse(
    trees: Voters, table: Table, n_jobs: int | None, bags: Bags | None, n_ballots: int, abstention: float
) -> np.ndarray:
    n_patches, n_classes, n_features = len(table.patches), trees.mixes.shape[1], len(table.columns)
    votes = np.zeros((table.n_rows, n_patches * n_ballots, n_classes))
    sweeps = bags is None and _sweeping_is_quicker(trees, n_features, table.n_rows * n_patches)

    def vote(rows: slice) -> None:
        out, n_rows = votes[rows].reshape(-1, n_classes), rows.stop - rows.start
        urn = Urn(rows.start, n_rows, n_ballots, abstention, out, np.zeros(len(out), np.uint32))
        if sweeps:
            sweep_trees(table, trees, make_sweep(n_rows * n_patches, n_features, trees.node_counts.max()), urn)
        else:
            walk_trees(table, trees, bags or _NO_BAGS, make_walks(n_patches), urn)

    if sweeps:
        cost = (2 * len(trees.node_counts) + n_features + len(trees.nodes) // 10) * n_patches
    else:
        cost = _walking_cost(trees, table)
    run_in_slices(vote, table.n_rows, cost, n_jobs, multiple=BLOCK if sweeps and n_patches == 1 else 1)
    return votes


def _walking_cost(trees: Voters, table: Table) -> int:
    """For one row. It sets how many rows a task takes through all the trees."""
    walks = len(trees.node_counts) * len(table.patches)
    # Each task fetches large trees anew, so where there is work for every thread, tasks are longer.
    is_large = len(trees.nodes) > _LARGE_TREE * len(trees.node_counts) and table.n_rows * walks > _MANY_WALKS
    # Long rows cost time to fetch, and few of them fit in the cache while the trees take turns.
    return max(_WALK_COST * walks // (4 if is_large else 1), table.row_stride * table.values.itemsize // 2)


def _sweeping_is_quicker(trees: Voters, n_features: int, n_samples: int) -> bool:
    """Both sides are about nanoseconds for one sample, without the counting that they share."""
    n_nodes, lanes_each = len(trees.nodes), -(-n_samples // BLOCK) * BLOCK / n_samples
    sweeping = lanes_each * (0.6 * n_features + 0.04 * n_nodes) + 1.5 * n_nodes / n_samples
    return sweeping < 1.4 * len(trees.node_counts) * math.log2(n_nodes / len(trees.node_counts))
