"""The search for a node's split in a table of bytes.

A sweep scores 16 features at 8 thresholds each in one pass over the node's samples.
The winning feature is then swept again at 128 thresholds, to place the split exactly.
Where histograms are quicker, they take the place of both sweeps.
"""

from typing import Any, NamedTuple

import numpy as np

from facegrove.forest.criterion import (
    CANDIDATES,
    LANES,
    NO_SPLIT,
    THRESHOLDS,
    Criterion,
    Node,
    allowed_gains,
    perfect_gain,
)
from facegrove.forest.histogram import best_in_histograms, histograms_are_quicker, make_histograms
from facegrove.forest.jit import inlined, inlined_by_numba
from facegrove.forest.parameters import RANDOM, TreeParameters
from facegrove.forest.randomness import draw_column, random_below
from facegrove.forest.simd import argmax, full_like, load, prefetch, store
from facegrove.forest.table import LOOK_AHEAD, Table, aligned_empty

_LANE_NUMBERS = np.arange(CANDIDATES, dtype=np.float32)
# Numba would compile `random_below` again for each plain constant.
_N_TIE_BREAKERS, _N_FRACTIONS = np.int64(CANDIDATES), np.int64(1024)
_FRACTIONS = ((np.random.RandomState(0).permutation(_N_FRACTIONS + LANES) + 0.5) / (_N_FRACTIONS + LANES)).astype("f4")


class Splitter(NamedTuple):
    """Working arrays for the split search."""

    random_state: np.ndarray
    column_order: np.ndarray
    """Shuffled as columns are drawn, so that a node tries none twice."""
    lane_offsets: np.ndarray
    """Where the columns being tried lie within a row."""
    tile: np.ndarray
    """The node's values in those columns, shaped (samples, LANES) and flattened."""
    thresholds: np.ndarray
    criterion: Criterion
    histograms: np.ndarray | None


def make_splitter(
    random_state: np.ndarray, column_order: np.ndarray, criterion: Criterion, n_samples: int, n_rows: int
) -> Splitter:
    return Splitter(
        random_state=random_state,
        column_order=column_order,
        lane_offsets=np.empty(LANES, np.int64),
        tile=aligned_empty(n_samples * LANES, np.uint8),
        thresholds=aligned_empty(CANDIDATES, np.float32),
        criterion=criterion,
        histograms=make_histograms(n_rows, len(criterion.runs)),
    )


@inlined
def _draw_columns(table: Table, first: int, lanes: int, splitter: Splitter) -> None:
    """Shuffle `lanes` untried columns to place `first` in the column order, and set the lanes' offsets."""
    for lane in range(lanes):
        splitter.lane_offsets[lane] = table.columns[
            draw_column(splitter.column_order, first + lane, splitter.random_state)
        ]


@inlined
def _fill_tile(
    table: Table, samples: np.ndarray, first: int, lanes: int, params: TreeParameters, splitter: Splitter
) -> None:
    """Copy the samples' values into the tile, for `lanes` columns from place `first` in the column order."""
    tile = splitter.tile
    if params.packed:
        offset = table.columns[first]
        for i in range(len(samples)):
            store(tile, i * LANES, load(table.values, samples[i]["offset"] + offset, LANES))
        return
    for i in range(len(samples)):
        offset, coming = samples[i]["offset"], samples[i + LOOK_AHEAD]["offset"]
        for lane in range(lanes):
            prefetch(table.values, coming + splitter.lane_offsets[lane])
            tile[np.uint64(i * LANES + lane)] = table.values[np.uint64(offset + splitter.lane_offsets[lane])]


@inlined
def _value_range(tile: np.ndarray, n_samples: int) -> tuple[Any, Any]:
    low = high = load(tile, 0, LANES)
    for i in range(1, n_samples):
        values = load(tile, i * LANES, LANES)
        low, high = min(low, values), max(high, values)
    return low, high


@inlined
def _best_candidate(
    thresholds: Any, usable: Any, node: Node, params: TreeParameters, splitter: Splitter
) -> tuple[int, int, float]:
    """The lane, threshold and gain of the best candidate."""
    gains = allowed_gains(thresholds, usable, splitter.tile, node, params, splitter.criterion)
    candidate, gain = argmax(gains, random_below(splitter.random_state, _N_TIE_BREAKERS))
    store(splitter.thresholds, 0, thresholds)
    return candidate % LANES, int(splitter.thresholds[candidate]), gain


@inlined
def _best_in_tile(node: Node, lanes: int, params: TreeParameters, splitter: Splitter) -> tuple[int, int, float]:
    """One sweep. A random forest tries some samples' own values, and other kinds one random threshold a feature."""
    n = len(node.samples)
    low, high = _value_range(splitter.tile, n)
    usable = (low < high) & (load(_LANE_NUMBERS, 0, LANES) < lanes)
    fractions = load(_FRACTIONS, random_below(splitter.random_state, _N_FRACTIONS), LANES)
    if params.kind != RANDOM:
        return _best_candidate(low + (high - low) * fractions, usable, node, params, splitter)
    n_drawn = THRESHOLDS if n <= THRESHOLDS else THRESHOLDS // 2
    phase = random_below(splitter.random_state, n)
    for k in range(n_drawn):
        values = load(splitter.tile, (k * n + phase) // n_drawn * LANES, LANES)
        store(splitter.thresholds, k * LANES, min(values, high - 1))
    # An exact search cuts noise near its ends, which keeps nodes large until a real feature is drawn. So must this.
    margin = (high - low - 1) * fractions * 0.08
    for k in range(n_drawn, THRESHOLDS, 2):
        store(splitter.thresholds, k * LANES, low + margin)
        store(splitter.thresholds, (k + 1) * LANES, high - 0.5 - margin)
        margin = margin * 0.2
    return _best_candidate(load(splitter.thresholds, 0, CANDIDATES), usable, node, params, splitter)


@inlined_by_numba
def _best_column(
    table: Table, node: Node, first_column: int, by_histogram: bool, params: TreeParameters, splitter: Splitter
) -> tuple[int, int]:
    """The best of `max_features` random columns and a threshold. Tries on until one splits; -1 if none does."""
    n_columns = len(table.columns)
    best_gain, column, threshold = NO_SPLIT / 2, -1, 0
    enough = perfect_gain(node, splitter.criterion)
    n_tried, first = 0, first_column
    while n_tried < n_columns and (column < 0 or (n_tried < params.max_features and best_gain < enough)):
        lanes = min(LANES, (params.max_features if n_tried < params.max_features else n_columns) - n_tried)
        if params.packed and column < 0:
            lanes = LANES  # Packed columns come in whole loads: any left out now would never be tried.
        if not params.packed:
            _draw_columns(table, first, lanes, splitter)
        if by_histogram:
            offsets, tie_breaker = splitter.lane_offsets[:lanes], random_below(splitter.random_state, _N_TIE_BREAKERS)
            best = best_in_histograms(
                table, node, offsets, params, splitter.criterion, splitter.histograms, tie_breaker
            )
        else:
            _fill_tile(table, node.samples, first, lanes, params, splitter)
            best = _best_in_tile(node, lanes, params, splitter)
        lane, candidate, gain = best
        if gain > best_gain:
            best_gain, column, threshold = gain, splitter.column_order[first + lane], candidate
        n_tried += lanes
        first = first_column + n_tried - (n_columns if first_column + n_tried >= n_columns else 0)
    return column, threshold


@inlined_by_numba
def _refine_threshold(node: Node, rough: int, params: TreeParameters, splitter: Splitter) -> int:
    """The best threshold near `rough`, for the one feature that fills every lane of the tile."""
    low, high = _value_range(splitter.tile, len(node.samples))
    lowest = max(low, min(high - CANDIDATES, rough - CANDIDATES // 2))
    thresholds = min(lowest + load(_LANE_NUMBERS, 0, CANDIDATES), high - 1)
    return _best_candidate(thresholds, low < high, node, params, splitter)[1]


@inlined
def _split_pair(
    table: Table, samples: np.ndarray, first_column: int, params: TreeParameters, splitter: Splitter
) -> tuple[int, int]:
    """A random column and threshold between two samples, or -1 if they agree there. No other could gain more."""
    column = first_column + random_below(splitter.random_state, LANES if params.packed else len(table.columns))
    first: Any = np.int64(table.values[samples[0]["offset"] + table.columns[column]])
    second: Any = np.int64(table.values[samples[1]["offset"] + table.columns[column]])
    threshold = min(first, second) + random_below(splitter.random_state, abs(first - second))
    return column if first != second else -1, threshold


@inlined_by_numba
def _find_split(
    table: Table, node: Node, first_column: int, params: TreeParameters, splitter: Splitter
) -> tuple[int, int]:
    """The column (or -1) and threshold that split a node of two or more targets.

    A packed table is read from column `first_column` on.
    """
    if len(node.samples) == 2 and params.min_weight_leaf == 0:
        column, threshold = _split_pair(table, node.samples, first_column, params, splitter)
        if column >= 0:
            return column, threshold
    by_histogram = histograms_are_quicker(node, params, splitter.histograms)
    column, threshold = _best_column(table, node, first_column, by_histogram, params, splitter)
    if column < 0 or by_histogram or params.kind != RANDOM or len(node.samples) <= THRESHOLDS:
        return column, threshold
    samples, offset, any_lanes = node.samples, table.columns[column], load(_LANE_NUMBERS, 0, LANES)
    for i in range(len(samples)):
        store(splitter.tile, i * LANES, full_like(any_lanes, table.values[np.uint64(samples[i]["offset"] + offset)]))
    return column, _refine_threshold(node, threshold, params, splitter)


@inlined
def _partition(
    samples: np.ndarray, values: np.ndarray, threshold: int, shifted: np.ndarray, children: np.ndarray
) -> tuple[int, int]:
    """Copy the samples to `children`, left side first, and stably, so that both sides stay sorted by target.

    Returns the size of the left side, and the threshold in the middle of the gap between the sides' values.
    """
    # Values are shifted so that the right side starts at 0, and the left side wraps round to end at 255. So the
    # least and the most of them are the gap's two ends.
    shift, n_left = np.uint8(255 - threshold), np.uint64(0)
    for i in range(len(samples)):
        shifted[i] = values[np.uint64(samples[i]["offset"])] + shift
        n_left += np.uint64(shifted[i] >= shift)
    left, right, least, most = np.uint64(0), n_left, 255, 0
    for i in range(len(samples)):
        value: Any = np.int64(shifted[i])
        goes_right = np.uint64(value < shift)
        children[left + (right - left) * goes_right] = samples[i]
        left, right = left + (goes_right ^ np.uint64(1)), right + goes_right
        least, most = min(least, value), max(most, value)
    return int(np.int64(n_left)), threshold + (least + most - 255) // 2


def split_bytes(
    table: Table, node: Node, first_column: int, params: TreeParameters, splitter: Splitter, children: np.ndarray
) -> tuple[int, int, float, bool]:
    """The grower's `split_node` for bytes. None of them is missing, so a missing value goes to the larger side."""
    column, threshold = _find_split(table, node, first_column, params, splitter)
    if column < 0:
        return column, 0, 0.0, False
    n_left, mid_gap = _partition(
        node.samples, table.values[table.columns[column] :], threshold, splitter.tile, children
    )
    return column, n_left, (mid_gap if params.kind == RANDOM else threshold) + 0.5, 2 * n_left < len(node.samples)
