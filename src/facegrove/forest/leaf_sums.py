"""Averaging the leaves that samples reach. They are added in tree order, so the sums never depend on the batch."""

from typing import NamedTuple

import numpy as np

from facegrove.forest.jit import inlined


class LeafSums(NamedTuple):
    """The outputs of some rows' samples. A sample has one output for the whole forest, or one for each tree."""

    first_row: int
    n_rows: int
    n_outputs: int
    fill_value: float
    """What an output holds if no tree adds to it."""
    totals: np.ndarray
    """Shaped (samples times `n_outputs`, classes or 1)."""
    n_values: np.ndarray
    """How many rows of `leaf_values` went into each output. In a regression, that is one for each tree."""


@inlined
def add_leaf(sums: LeafSums, output: int, leaf: int, leaf_values: np.ndarray, first_value: int) -> None:
    """`leaf` is the node's `-jump`, and `first_value` is where its tree starts in `leaf_values`."""
    place, n_classes = np.uint64(output), sums.totals.shape[1]
    if leaf < n_classes:
        sums.totals[place, np.uint64(leaf)] += 1
        return
    row = np.uint64(first_value + leaf - n_classes)
    sums.n_values[place] += 1
    if n_classes == 1:  # Spares a regression the start of a vectorised loop.
        sums.totals[place, 0] += leaf_values[row, 0]
        return
    for label in range(n_classes):
        sums.totals[place, label] += leaf_values[row, label]


@inlined
def average_leaves(sums: LeafSums, is_regression: bool) -> None:
    totals = sums.totals
    for output in range(len(totals)):
        # The leaves' class shares are rounded, so they are divided by their own sum.
        divisor = 0.0
        for label in range(totals.shape[1]):
            divisor += totals[output, label]
        divisor = sums.n_values[output] if is_regression else divisor
        for label in range(totals.shape[1]):
            totals[output, label] = totals[output, label] / divisor if divisor > 0 else sums.fill_value
