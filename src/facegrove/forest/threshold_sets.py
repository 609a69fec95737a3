"""For a block of rows, the set of those above each of a forest's thresholds. All trees share this one table."""

from typing import NamedTuple

import numpy as np

from facegrove.forest.bitsets import (
    SET_SIZE,
    WORD_BITS,
    WORDS,
    bit_length,
    either,
    load_set,
    make_sets,
    no_samples,
    store_set,
)
from facegrove.forest.jit import inlined_by_numba
from facegrove.forest.table import Table

# A sort key of 63 bits holds a feature, a threshold and a node.
MOST_FEATURES, MOST_NODES = 2**7, 2**24 - 1


class Thresholds(NamedTuple):
    values: np.ndarray
    """Feature after feature, its distinct thresholds in rising order, ending with infinity."""
    starts: np.ndarray
    """Where each feature starts in `values`, and then the end."""
    numbers: np.ndarray
    """Where each branch's threshold is in `values`, by node."""


class ThresholdSets(NamedTuple):
    above: np.ndarray
    """Thresholds with no row between them share a set, so the table is no larger than the block needs."""
    set_numbers: np.ndarray
    """Each threshold's set in `above`."""
    missing: np.ndarray
    """For each `feature` of a node, the rows that go right because they lack a value."""
    column: np.ndarray
    """One feature of the rows."""
    bins: np.ndarray
    """For each of those values, the first threshold that it does not exceed."""


def sort_thresholds(nodes: np.ndarray, n_features: int) -> Thresholds:
    """Sorting keys that carry their nodes takes half as long as `np.unique` does to give its inverse."""
    places = np.flatnonzero(nodes["jump"] > 0)
    features = np.concatenate([nodes["feature"][places] >> 1, np.arange(n_features)])
    values = np.concatenate([nodes["threshold"][places], np.full(n_features, np.inf, np.float32)])
    keys = ((features << 32) + _in_order(values.view(np.int32))) << MOST_NODES.bit_length()
    keys |= np.concatenate([places, np.full(n_features, len(nodes))])
    keys.sort()
    places, keys = keys & MOST_NODES, keys >> MOST_NODES.bit_length()
    is_new, numbers = np.concatenate([[True], keys[1:] != keys[:-1]]), np.empty(len(nodes) + 1, np.uint32)
    numbers[places], keys = np.cumsum(is_new, dtype=np.uint32) - 1, keys[is_new]
    starts = np.searchsorted(keys, (np.arange(n_features + 1) << 32) - 2**31).astype(np.uint32)
    return Thresholds(_in_order(keys.astype(np.int32)).view(np.float32), starts, numbers)


def _in_order(bits: np.ndarray) -> np.ndarray:
    """Turn the bits of floats into integers that sort as the floats do, or back."""
    return bits ^ (bits >> 31 & 0x7FFFFFFF)


def make_threshold_sets(thresholds: Thresholds) -> ThresholdSets:
    n_sets = np.minimum(np.diff(thresholds.starts), SET_SIZE) + 1
    return ThresholdSets(
        make_sets(int(n_sets.sum())),
        np.empty(len(thresholds.values), np.uint32),
        make_sets(2 * len(n_sets), fill=0),
        np.empty(SET_SIZE, np.float32),
        np.empty(SET_SIZE, np.uint32),
    )


@inlined_by_numba
def fill_threshold_sets(table: Table, first_row: int, n_rows: int, thresholds: Thresholds, sets: ThresholdSets) -> None:
    """The last row also fills the rest of the block."""
    above, numbers, missing, column, bins = sets
    last_set = np.uint32(0)
    for feature in range(len(table.columns)):
        start, stop, first_set = thresholds.starts[feature], thresholds.starts[feature + 1], last_set
        offset = first_row * table.row_stride + table.patches[0] + table.columns[feature]
        for row in range(SET_SIZE):
            column[row], bins[row] = table.values[np.uint64(offset + min(row, n_rows - 1) * table.row_stride)], start
        # A binary search, for all rows in turn so that no step waits for the one before.
        # It shifts each answer into place, because for some CPUs LLVM turns a product or a choice into a branch.
        for level in range(bit_length(stop - start - 1) - 1, -1, -1):
            for row in range(SET_SIZE):
                probe = min(np.uint32(bins[row] + (1 << level) - 1), np.uint32(stop - 1))
                bins[row] += (thresholds.values[probe] < column[row]) << level
        for threshold in range(start, stop):
            numbers[threshold] = 0
        for row in range(SET_SIZE):
            numbers[bins[row]] = 1
        for threshold in range(start, stop):
            numbers[threshold] = last_set = np.uint32(last_set + numbers[threshold])
        for number in range(first_set, last_set + 1):
            store_set(above, number, no_samples())
        for word in range(WORDS):
            lacking = 0
            for bit in range(WORD_BITS):
                row = bit * WORDS + word
                above[np.uint32(numbers[bins[row]] - 1), word] |= 1 << bit
                lacking |= (column[row] != column[row]) << bit
            missing[2 * feature + 1, word] = lacking
        members = no_samples()
        for number in range(last_set - 1, first_set - 1, -1):
            members = either(members, load_set(above, number))
            store_set(above, number, members)
        last_set = np.uint32(last_set + 1)
