"""The exact split search for a node with many samples and few features: one pass sums the samples by value.

Each feature has a histogram in each channel. The channels are the weight of each class present or, in a regression,
weight and residual; then the count of samples, if a leaf needs several. A value's cell is the value with its two hex
digits swapped, so that most of a running sum is whole vectors added.
"""

from typing import Any

import numpy as np

from facegrove.forest.criterion import CANDIDATES, LANES, NO_SPLIT, Criterion, Node, gini_gains, variance_gains
from facegrove.forest.jit import inlined
from facegrove.forest.parameters import RANDOM, TreeParameters
from facegrove.forest.simd import argmax, load, prefetch, store, where
from facegrove.forest.table import LOOK_AHEAD, Table, aligned_empty

LEAST_ROWS = 2048
"""Shorter tables gain a few milliseconds a fit, which is not worth the seconds that this search takes to compile."""
_CELLS = 256
_MOST_CLASSES = 256
# What this many samples save over a sweep pays for reading one histogram.
_SAMPLES_A_HISTOGRAM = 4


def make_histograms(n_rows: int, n_classes: int) -> np.ndarray | None:
    """With one vector to spare at the end. For None, Numba leaves this search out of the kernel."""
    if n_rows < LEAST_ROWS:
        return None
    n_channels = min(n_classes or 2, _MOST_CLASSES) + 1
    return aligned_empty(n_channels * LANES * _CELLS + LANES, np.float32)


@inlined
def _channel_count(node: Node, params: TreeParameters) -> int:
    return (node.n_runs or 2) + (params.min_samples_leaf > 1)


@inlined
def histograms_are_quicker(node: Node, params: TreeParameters, histograms: np.ndarray | None) -> bool:
    """Never on a packed table, where a sweep reads 16 features with one load."""
    if histograms is None:
        return False
    is_large = len(node.samples) > _SAMPLES_A_HISTOGRAM * params.max_features * (_channel_count(node, params) + 1)
    return is_large and params.kind == RANDOM and not params.packed and node.n_runs <= _MOST_CLASSES


@inlined
def _swap_digits(value: Any) -> Any:
    return np.uint8((value >> np.uint8(4)) | (value << np.uint8(4)))


@inlined
def _fill(
    table: Table, node: Node, offsets: np.ndarray, params: TreeParameters, criterion: Criterion, sums: np.ndarray
) -> None:
    samples, stride, start = node.samples, np.uint64(len(offsets) * _CELLS), np.uint64(0)
    for place in range(len(sums)):
        sums[place] = 0
    counts = np.uint64(len(sums)) - stride
    for run in range(node.n_runs or 1):
        weights, stop = np.uint64(run) * stride, np.uint64(criterion.runs[run]["stop"] if node.n_runs else len(samples))
        for i in range(start, stop):
            offset, coming = samples[i]["offset"], samples[i + np.uint64(LOOK_AHEAD)]["offset"]
            weight, residual = samples[i]["weight"], np.float32(0) if node.n_runs else criterion.residuals[i]
            for lane in range(len(offsets)):
                prefetch(table.values, coming + offsets[lane])
                cell = np.uint64(lane * _CELLS) + _swap_digits(table.values[np.uint64(offset + offsets[lane])])
                sums[weights + cell] += weight
                if not node.n_runs:
                    sums[stride + cell] += residual
                if params.min_samples_leaf > 1:
                    sums[counts + cell] += np.float32(1)
        start = stop


@inlined
def _accumulate(cells: np.ndarray, before: np.ndarray) -> None:
    """Give each cell the sum up to its value. From the highest value present on, all get exactly the same sum."""
    running = load(cells, 0, LANES)
    for low_digit in range(1, LANES):
        running += load(cells, low_digit * LANES, LANES)
        store(cells, low_digit * LANES, running)
    so_far = np.float32(0)
    for high_digit in range(LANES):
        before[high_digit] = so_far
        so_far += cells[_CELLS - LANES + high_digit]
    for first in range(0, _CELLS, CANDIDATES):
        store(cells, first, load(cells, first, CANDIDATES) + load(before, 0, LANES))


@inlined
def _gains_from(
    first: int, sums: np.ndarray, stride: int, node: Node, params: TreeParameters, criterion: Criterion
) -> Any:
    """The gains of a vector of cells. A split with too little on one side gets `NO_SPLIT`."""
    last = first | (_CELLS - 1)
    left, total = load(sums, first, CANDIDATES), sums[last]
    for run in range(1, node.n_runs):
        left += load(sums, run * stride + first, CANDIDATES)
        total += sums[run * stride + last]
    if node.n_runs:
        gains = gini_gains(left, np.float64(total), sums[first:], stride, criterion.runs[: node.n_runs])
    else:
        gains = variance_gains(left, np.float64(total), load(sums, stride + first, CANDIDATES), sums[stride + last])
    lighter = min(left, total - left)
    usable = (0 < lighter) & (params.min_weight_leaf <= lighter)  # noqa: SIM300 (vectors have only < and <=)
    if params.min_samples_leaf > 1:
        counts = load(sums, len(sums) - stride + first, CANDIDATES)
        usable = usable & (params.min_samples_leaf <= min(counts, len(node.samples) - counts))
    return where(usable, gains, NO_SPLIT)


@inlined
def best_in_histograms(
    table: Table,
    node: Node,
    offsets: np.ndarray,
    params: TreeParameters,
    criterion: Criterion,
    histograms: np.ndarray | None,
    tie_breaker: int,
) -> tuple[int, int, float]:
    """Of the features at these offsets within a row: which one splits best, at what threshold, and its gain."""
    if histograms is None:
        return 0, 0, float(NO_SPLIT)
    stride = len(offsets) * _CELLS
    sums = histograms[: _channel_count(node, params) * stride]
    _fill(table, node, offsets, params, criterion, sums)
    for first in range(0, len(sums), _CELLS):
        _accumulate(sums[first:], histograms[-LANES:])
    best_place, best_gain = 0, NO_SPLIT
    for first in range(0, stride, CANDIDATES):
        candidate, gain = argmax(_gains_from(first, sums, stride, node, params, criterion), tie_breaker)
        if gain > best_gain:
            best_place, best_gain = first + candidate, gain
    return best_place // _CELLS, int(_swap_digits(np.uint8(best_place))), float(best_gain)
