"""Sending a block of a narrow table's rows down a tree as sets of bits, so that a branch parts them all at once.

Only the nodes that some row reaches are visited, a level at a time. The sets at the leaves are then turned into a leaf
number for each row.
"""

from typing import NamedTuple

import numpy as np

from facegrove.forest.bitsets import (
    SET_SIZE,
    WORD_BITS,
    append_bit,
    bit_length,
    both,
    either,
    has_any,
    just_one,
    load_set,
    make_sets,
    no_samples,
    store_set,
    trailing_zeros,
)
from facegrove.forest.jit import inlined_by_numba, kernel
from facegrove.forest.leaf_sums import LeafSums, add_leaf, average_leaves
from facegrove.forest.nodes import ForestArrays
from facegrove.forest.table import Table
from facegrove.forest.threshold_sets import Thresholds, ThresholdSets, fill_threshold_sets, make_threshold_sets

_VISIT = np.dtype([("node", np.uint32), ("set", np.uint32)])
_END = np.dtype([("leaf", np.uint32), ("set", np.uint32)])


class SetBuffers(NamedTuple):
    threshold_sets: ThresholdSets
    members: np.ndarray
    """The rows at the root, and then at both children of each branch visited."""
    children: np.ndarray
    """One level's nodes, counted from 1, with 0 for those that no row reaches."""
    visits: np.ndarray
    """The branches among them, with their sets in `members`."""
    ends: np.ndarray
    """The `-jump` of the leaves reached so far, with their sets."""
    digits: np.ndarray
    end_numbers: np.ndarray
    """Each row's place in `ends`."""


def make_set_buffers(thresholds: Thresholds, most_nodes: int) -> SetBuffers:
    members = make_sets(most_nodes)
    members[0] = 2**WORD_BITS - 1
    return SetBuffers(
        make_threshold_sets(thresholds),
        members,
        np.empty(2 * SET_SIZE, np.uint32),
        np.empty(SET_SIZE + 1, _VISIT),
        np.empty(SET_SIZE + 1, _END),
        make_sets(SET_SIZE.bit_length(), fill=0),
        make_sets(WORD_BITS).reshape(-1),
    )


@inlined_by_numba
def _descend(nodes: np.ndarray, root: int, thresholds: Thresholds, buffers: SetBuffers) -> int:
    """Fill `ends`, and return their number. Nothing branches on the data."""
    table, members, children, visits, ends, _, _ = buffers
    children[0], n_children, first_set, n_ends = root + 1, 1, 0, np.uint64(0)
    while n_children:
        n_visits = np.uint64(0)
        for i in range(n_children):
            is_reached = children[i] > 0
            place = np.uint32(children[i] - is_reached)
            jump, visit, end = nodes[place]["jump"], visits[n_visits], ends[n_ends]
            visit["node"], end["leaf"] = place, -jump
            visit["set"] = end["set"] = first_set + i
            n_visits += np.uint64(is_reached & (jump > 0))
            n_ends += np.uint64(is_reached & (jump <= 0))
        first_set, n_children = first_set + n_children, 2 * int(np.int64(n_visits))
        for i in range(np.int64(n_visits)):
            place, rows = visits[i]["node"], load_set(members, visits[i]["set"])
            above = load_set(table.above, table.set_numbers[thresholds.numbers[place]])
            right = both(rows, either(above, load_set(table.missing, nodes[place]["feature"])))
            left, child = just_one(rows, right), place + nodes[place]["jump"] + 1
            store_set(members, first_set + 2 * i, left)
            store_set(members, first_set + 2 * i + 1, right)
            children[2 * i], children[2 * i + 1] = child * has_any(left), (child + 1) * has_any(right)
    return int(np.int64(n_ends))


@inlined_by_numba
def _number_rows(n_ends: int, buffers: SetBuffers) -> None:
    """Fill `end_numbers`, and leave `digits` empty again.

    Counting up in Gray code flips one digit a step. So each end flips one, for the rows of that end and of later ones.
    """
    digits, later = buffers.digits, no_samples()
    for number in range(n_ends - 1, 0, -1):
        later = either(later, load_set(buffers.members, buffers.ends[np.uint64(number)]["set"]))
        position = trailing_zeros(number)
        store_set(digits, position, just_one(load_set(digits, position), later))
    for bit in range(WORD_BITS):
        store_set(buffers.end_numbers, bit, no_samples())
    binary_digit = no_samples()  # It is the sum, modulo 2, of the Gray digits from the highest down to its own.
    for position in range(bit_length(n_ends - 1) - 1, -1, -1):
        binary_digit = just_one(binary_digit, load_set(digits, position))
        store_set(digits, position, no_samples())
        for bit in range(WORD_BITS):
            store_set(buffers.end_numbers, bit, append_bit(load_set(buffers.end_numbers, bit), binary_digit, bit))


@kernel
def traverse_by_set(
    table: Table, forest: ForestArrays, thresholds: Thresholds, buffers: SetBuffers, sums: LeafSums
) -> None:
    """For tables with one patch a row."""
    for first in range(0, sums.n_rows, SET_SIZE):
        n_rows, root, first_value = min(SET_SIZE, sums.n_rows - first), 0, 0
        fill_threshold_sets(table, sums.first_row + first, n_rows, thresholds, buffers.threshold_sets)
        for tree in range(len(forest.node_counts)):
            _number_rows(_descend(forest.nodes, root, thresholds, buffers), buffers)
            output = first * sums.n_outputs + min(tree, sums.n_outputs - 1)
            for row in range(n_rows):
                leaf = buffers.ends[buffers.end_numbers[row]]["leaf"]
                add_leaf(sums, output + row * sums.n_outputs, leaf, forest.leaf_values, first_value)
            root += forest.node_counts[tree]
            first_value += forest.leaf_value_counts[tree]
    average_leaves(sums, forest.is_regression)
