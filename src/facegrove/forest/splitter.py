"""The search for a node's split.

A sweep scores 16 features at 8 thresholds each in one pass over the node's samples.
The winning feature is then swept again at 128 thresholds, to place the split exactly.
Where histograms are quicker, they take the place of both sweeps.
"""

from typing import Any, NamedTuple

import numpy as np

from facegrove.forest.criterion import CANDIDATES, LANES, NO_SPLIT, THRESHOLDS, Node, Tally, gains_at, make_tally
from facegrove.forest.histogram import best_in_histograms, histograms_are_quicker, make_histograms
from facegrove.forest.jit import inlined, spliced
from facegrove.forest.randomness import random_below
from facegrove.forest.rules import COMPLETELY_RANDOM, RANDOM, Rules
from facegrove.forest.simd import argmax, full_like, load, prefetch, store, where
from facegrove.forest.table import LOOK_AHEAD, Table, aligned_empty

_COUNTING = np.arange(CANDIDATES, dtype=np.float32)
# Numba would compile `random_below` again for each plain constant.
_N_SALTS, _N_FRACTIONS = np.int64(CANDIDATES), np.int64(1024)
_FRACTIONS = ((np.random.RandomState(0).permutation(_N_FRACTIONS + LANES) + 0.5) / (_N_FRACTIONS + LANES)).astype("f4")


class Scratch(NamedTuple):
    random_state: np.ndarray
    column_order: np.ndarray
    lane_offsets: np.ndarray
    tile: np.ndarray
    thresholds: np.ndarray
    tally: Tally
    histograms: np.ndarray | None


def make_scratch(table: Table, n_samples: int, n_classes: int) -> Scratch:
    return Scratch(
        random_state=np.empty(1, np.uint64),
        column_order=np.empty(len(table.columns), np.int64),
        lane_offsets=np.empty(LANES, np.int64),
        tile=aligned_empty(n_samples * LANES, np.uint8),
        thresholds=aligned_empty(CANDIDATES, np.float32),
        tally=make_tally(n_samples, n_classes),
        histograms=make_histograms(table.n_rows, n_classes),
    )


@inlined
def _leaving_enough(gains: Any, thresholds: Any, node: Node, rules: Rules, tile: np.ndarray) -> Any:
    for by_weight in range(0 if rules.min_samples_leaf > 1 else 1, 2 if rules.min_weight_leaf > 0 else 1):
        least, total = (
            (rules.min_weight_leaf, node.weight) if by_weight else (rules.min_samples_leaf, len(node.samples))
        )
        left = full_like(thresholds, 0)
        for i in range(len(node.samples)):
            amount = node.samples[i]["weight"] if by_weight else np.float32(1)
            left = where(load(tile, i * LANES, LANES) <= thresholds, left + amount, left)
        gains = where((least <= left) & (left <= total - least), gains, NO_SPLIT)
    return gains


@inlined
def _draw_columns(table: Table, first: int, lanes: int, scratch: Scratch) -> None:
    """Shuffle `lanes` untried columns to place `first` in the column order, and set the lanes' offsets."""
    order = scratch.column_order
    for lane in range(lanes):
        place = first + lane
        other = place + random_below(scratch.random_state, len(order) - place)
        order[place], order[other] = order[other], order[place]
        scratch.lane_offsets[lane] = table.columns[order[place]]


@inlined
def _fill_tile(table: Table, samples: np.ndarray, first: int, lanes: int, rules: Rules, scratch: Scratch) -> None:
    """Copy the samples' values into the tile, for `lanes` columns from place `first` in the column order."""
    tile = scratch.tile
    if rules.packed:
        offset = table.columns[first]
        for i in range(len(samples)):
            store(tile, i * LANES, load(table.values, samples[i]["offset"] + offset, LANES))
        return
    for i in range(len(samples)):
        offset, coming = samples[i]["offset"], samples[i + LOOK_AHEAD]["offset"]
        for lane in range(lanes):
            prefetch(table.values, coming + scratch.lane_offsets[lane])
            tile[np.uint64(i * LANES + lane)] = table.values[np.uint64(offset + scratch.lane_offsets[lane])]


@inlined
def _value_range(tile: np.ndarray, n_samples: int) -> tuple[Any, Any]:
    low = high = load(tile, 0, LANES)
    for i in range(1, n_samples):
        values = load(tile, i * LANES, LANES)
        low, high = min(low, values), max(high, values)
    return low, high


@inlined
def _best_of(thresholds: Any, usable: Any, node: Node, rules: Rules, scratch: Scratch) -> tuple[int, int, float]:
    """The lane, threshold and gain of the best candidate."""
    if rules.kind == COMPLETELY_RANDOM:
        gains = full_like(thresholds, 0)
    else:
        gains = gains_at(thresholds, scratch.tile, node, scratch.tally)
    gains = _leaving_enough(gains, thresholds, node, rules, scratch.tile)
    candidate, gain = argmax(where(usable, gains, NO_SPLIT), random_below(scratch.random_state, _N_SALTS))
    store(scratch.thresholds, 0, thresholds)
    return candidate % LANES, int(scratch.thresholds[candidate]), gain


@inlined
def _best_in_tile(node: Node, lanes: int, rules: Rules, scratch: Scratch) -> tuple[int, int, float]:
    n = len(node.samples)
    low, high = _value_range(scratch.tile, n)
    usable = (low < high) & (load(_COUNTING, 0, LANES) < lanes)
    fractions = load(_FRACTIONS, random_below(scratch.random_state, _N_FRACTIONS), LANES)
    if rules.kind != RANDOM:
        return _best_of(low + (high - low) * fractions, usable, node, rules, scratch)
    n_drawn = THRESHOLDS if n <= THRESHOLDS else THRESHOLDS // 2
    phase = random_below(scratch.random_state, n)
    for k in range(n_drawn):
        values = load(scratch.tile, (k * n + phase) // n_drawn * LANES, LANES)
        store(scratch.thresholds, k * LANES, min(values, high - 1))
    # An exact search cuts noise near its ends, which keeps nodes large until a real feature is drawn. So must this.
    margin = (high - low - 1) * fractions * 0.08
    for k in range(n_drawn, THRESHOLDS, 2):
        store(scratch.thresholds, k * LANES, low + margin)
        store(scratch.thresholds, (k + 1) * LANES, high - 0.5 - margin)
        margin = margin * 0.2
    return _best_of(load(scratch.thresholds, 0, CANDIDATES), usable, node, rules, scratch)


@spliced
def _screen(table: Table, node: Node, origin: int, exactly: bool, rules: Rules, scratch: Scratch) -> tuple[int, int]:
    """The best of `max_features` random columns and a threshold. Tries on until one splits; -1 if none does."""
    n_columns = len(table.columns)
    best_gain, column, threshold = NO_SPLIT / 2, -1, 0
    share = scratch.tally.runs[0]["weight"] / node.weight if node.n_runs == 2 else 0
    unbeatable = 1.9999 * share * (1 - share) if node.n_runs == 2 else np.inf
    n_tried, first = 0, origin
    while n_tried < n_columns and (column < 0 or (n_tried < rules.max_features and best_gain < unbeatable)):
        lanes = min(LANES, (rules.max_features if n_tried < rules.max_features else n_columns) - n_tried)
        if rules.packed and column < 0:
            lanes = LANES  # Packed columns come in whole loads: any left out now would never be tried.
        if not rules.packed:
            _draw_columns(table, first, lanes, scratch)
        if exactly:
            offsets, salt = scratch.lane_offsets[:lanes], random_below(scratch.random_state, _N_SALTS)
            best = best_in_histograms(table, node, offsets, rules, scratch.tally, scratch.histograms, salt)
        else:
            _fill_tile(table, node.samples, first, lanes, rules, scratch)
            best = _best_in_tile(node, lanes, rules, scratch)
        lane, candidate, gain = best
        if gain > best_gain:
            best_gain, column, threshold = gain, scratch.column_order[first + lane], candidate
        n_tried += lanes
        first = origin + n_tried - (n_columns if origin + n_tried >= n_columns else 0)
    return column, threshold


@spliced
def _refine(node: Node, rough: int, rules: Rules, scratch: Scratch) -> int:
    """The best threshold near `rough`, for the one feature that fills every lane of the tile."""
    low, high = _value_range(scratch.tile, len(node.samples))
    lowest = max(low, min(high - CANDIDATES, rough - CANDIDATES // 2))
    thresholds = min(lowest + load(_COUNTING, 0, CANDIDATES), high - 1)
    return _best_of(thresholds, low < high, node, rules, scratch)[1]


@inlined
def _part_pair(table: Table, samples: np.ndarray, origin: int, rules: Rules, scratch: Scratch) -> tuple[int, int]:
    """A random column and threshold between two samples, or -1 if they agree there. No other could gain more."""
    column = origin + random_below(scratch.random_state, LANES if rules.packed else len(table.columns))
    first: Any = np.int64(table.values[samples[0]["offset"] + table.columns[column]])
    second: Any = np.int64(table.values[samples[1]["offset"] + table.columns[column]])
    threshold = min(first, second) + random_below(scratch.random_state, abs(first - second))
    return column if first != second else -1, threshold


@spliced
def find_split(table: Table, node: Node, origin: int, rules: Rules, scratch: Scratch) -> tuple[int, int]:
    """The column (or -1) and threshold that split a node of two or more targets.

    A packed table is read from column `origin` on.
    """
    if len(node.samples) == 2 and rules.min_weight_leaf == 0:
        column, threshold = _part_pair(table, node.samples, origin, rules, scratch)
        if column >= 0:
            return column, threshold
    exactly = histograms_are_quicker(node, rules, scratch.histograms)
    column, threshold = _screen(table, node, origin, exactly, rules, scratch)
    if column < 0 or exactly or rules.kind != RANDOM or len(node.samples) <= THRESHOLDS:
        return column, threshold
    samples, offset, any_lanes = node.samples, table.columns[column], load(_COUNTING, 0, LANES)
    for i in range(len(samples)):
        store(scratch.tile, i * LANES, full_like(any_lanes, table.values[np.uint64(samples[i]["offset"] + offset)]))
    return column, _refine(node, threshold, rules, scratch)
