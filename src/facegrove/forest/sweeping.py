"""Sending a block of samples through a small tree together: every branch is tested on all of them, in vectors.

A sample's place is the leftmost leaf below the node that it has reached. So it moves only by turning right, and it
stands at a branch just when its place is that branch's leftmost leaf.
"""

from typing import NamedTuple

import numpy as np

from facegrove.forest.counting import Urn, Voters, average_votes, cast_vote
from facegrove.forest.jit import inlined, kernel
from facegrove.forest.simd import full_like, load, store, where
from facegrove.forest.table import CACHE_LINE, Table, aligned_empty

BLOCK = 64
_LINE = CACHE_LINE // 4

_TURN = np.dtype(
    [("column", np.uint32), *((name, np.float32) for name in ("threshold", "before", "after"))], align=True
)


class Sweep(NamedTuple):
    blocks: np.ndarray
    """The samples' values, shaped (blocks, features, BLOCK)."""
    starts: np.ndarray
    leftmost: np.ndarray
    turns: np.ndarray
    """One tree's branches, with the place before and after turning right at each."""
    places: np.ndarray


def make_sweep(n_samples: int, n_features: int, most_nodes: int) -> Sweep:
    n_blocks = -(-n_samples // BLOCK)
    return Sweep(
        aligned_empty(n_blocks * n_features * BLOCK, np.float32).reshape(n_blocks, n_features, BLOCK),
        np.empty(_LINE, np.int64),
        np.zeros(most_nodes + 1, np.float32),
        np.empty(most_nodes, _TURN),
        aligned_empty(BLOCK, np.float32),
    )


@inlined
def _fill_blocks(table: Table, urn: Urn, sweep: Sweep) -> None:
    """A cache line's samples at a time. The last row also fills the lanes that are left over."""
    for first in range(0, len(sweep.blocks) * BLOCK, _LINE):
        for lane in range(_LINE):
            row, patch = divmod(first + lane, len(table.patches))
            sweep.starts[lane] = (urn.first_row + min(row, urn.n_rows - 1)) * table.row_stride + table.patches[patch]
        block, place = sweep.blocks[first // BLOCK], first % BLOCK
        for feature in range(len(table.columns)):
            column = table.columns[feature]
            for lane in range(_LINE):
                block[feature, np.uint64(place + lane)] = table.values[np.uint64(sweep.starts[lane] + column)]


@inlined
def _list_turns(nodes: np.ndarray, sweep: Sweep) -> int:
    """Fill `turns` from the last branch to the root. Returns how many there are."""
    n_turns = np.uint64(0)
    for index in range(len(nodes) - 1, -1, -1):
        node, turn = nodes[np.uint64(index)], sweep.turns[n_turns]
        left = np.uint64(index + max(node["jump"], 0))
        sweep.leftmost[np.uint64(index)] = index  # A leaf reads this back, so that nothing branches.
        sweep.leftmost[np.uint64(index)] = turn["before"] = sweep.leftmost[left]
        turn["after"] = sweep.leftmost[left + np.uint64(1)]
        turn["column"], turn["threshold"] = node["feature"] * BLOCK, node["threshold"]
        n_turns += np.uint64(node["jump"] > 0)
    return int(np.int64(n_turns))


@kernel
def sweep_trees(table: Table, voters: Voters, sweep: Sweep, urn: Urn) -> None:
    _fill_blocks(table, urn, sweep)
    root, first_mix, n_samples = 0, 0, urn.n_rows * len(table.patches)
    for tree in range(len(voters.node_counts)):
        nodes = voters.nodes[root : root + voters.node_counts[tree]]
        n_turns, ballot = _list_turns(nodes, sweep), min(tree, urn.n_ballots - 1)
        for number in range(len(sweep.blocks)):
            block = sweep.blocks[number]
            places = full_like(load(block, 0, BLOCK), sweep.leftmost[0])
            for index in range(n_turns - 1, -1, -1):
                turn = sweep.turns[np.uint64(index)]
                turning = (turn["threshold"] < load(block, turn["column"], BLOCK)) & (places == turn["before"])
                places = where(turning, turn["after"], places)
            store(sweep.places, 0, places)
            for lane in range(min(BLOCK, n_samples - number * BLOCK)):
                leaf = -nodes[np.uint32(sweep.places[lane])]["jump"]
                cast_vote(urn, ballot, leaf, voters.mixes, first_mix)
                ballot += urn.n_ballots
        root += voters.node_counts[tree]
        first_mix += voters.mix_counts[tree]
    average_votes(urn, voters.is_regression)
