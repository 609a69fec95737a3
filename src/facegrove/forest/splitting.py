"""The search for a node's split.

A sweep scores 16 features at 8 thresholds each in one pass over the node's samples. The samples are sorted by
class, so a class's weight left of every threshold is a running sum in registers, with no histogram and no sort.
The winning feature is then swept again at 128 thresholds, to place the split exactly.
"""

from typing import Any, NamedTuple

import numpy as np

from facegrove.forest.compiling import inlined
from facegrove.forest.randomness import random_below
from facegrove.forest.table import Table, aligned_empty
from facegrove.forest.vectors import argmax, full_like, load, store, where

RANDOM, EXTRA, COMPLETELY_RANDOM = range(3)
LANES = 16
THRESHOLDS = 8
CANDIDATES = LANES * THRESHOLDS
NO_SPLIT = np.float32(-1)

SAMPLE = np.dtype([("offset", np.int64), ("weight", np.float32), ("label", np.int32)], align=True)
RUN = np.dtype([("stop", np.int64), ("weight", np.float64)], align=True)

_COUNTING = np.arange(CANDIDATES, dtype=np.float32)
_N_FRACTIONS = 1024
_FRACTIONS = ((np.random.RandomState(0).permutation(_N_FRACTIONS + LANES) + 0.5) / (_N_FRACTIONS + LANES)).astype("f4")


class Rules(NamedTuple):
    kind: int
    max_features: int
    min_samples_leaf: int
    max_depth: int
    packed: bool
    """Whether adjacent columns are adjacent in memory and already a random subset."""


class Scratch(NamedTuple):
    random_state: np.ndarray
    column_order: np.ndarray
    lane_offsets: np.ndarray
    tile: np.ndarray
    runs: np.ndarray
    thresholds: np.ndarray
    left_by_class: np.ndarray


def make_scratch(n_samples: int, n_columns: int, n_classes: int) -> Scratch:
    return Scratch(
        random_state=np.empty(1, np.uint64),
        column_order=np.empty(n_columns, np.int64),
        lane_offsets=np.empty(LANES, np.int64),
        tile=aligned_empty(n_samples * LANES, np.uint8),
        runs=np.empty(n_classes, RUN),
        thresholds=aligned_empty(CANDIDATES, np.float32),
        left_by_class=aligned_empty(n_classes * CANDIDATES, np.float32),
    )


@inlined
def find_runs(samples: np.ndarray, runs: np.ndarray) -> int:
    """Note where each class present ends among the sorted samples, and what it weighs. Returns how many."""
    run, label, weight = 0, samples[0]["label"], 0.0
    for i in range(len(samples)):
        is_new = samples[i]["label"] != label
        run += is_new
        label = samples[i]["label"]
        weight = weight * (not is_new) + samples[i]["weight"]
        runs[np.uint64(run)]["stop"] = i + 1
        runs[np.uint64(run)]["weight"] = weight
    return run + 1


@inlined
def _gini_gains(samples: np.ndarray, runs: np.ndarray, thresholds: Any, scratch: Scratch) -> Any:
    """The fall in Gini impurity at each threshold, for the feature values in the tile."""
    left, total, start = full_like(thresholds, 0), 0.0, 0
    for run in range(len(runs)):
        class_left = full_like(thresholds, 0)
        for i in range(np.uint64(start), np.uint64(runs[run]["stop"])):
            goes_left = load(scratch.tile, np.int64(i) * LANES, LANES) <= thresholds
            class_left = where(goes_left, class_left + samples[i]["weight"], class_left)
        store(scratch.left_by_class, run * CANDIDATES, class_left)
        left += class_left
        total += runs[run]["weight"]
        start = runs[run]["stop"]
    # Squaring each class's surplus, not its weight, keeps a rare class's gain above float32's rounding.
    squares = full_like(thresholds, 0)
    for run in range(len(runs)):
        surplus = load(scratch.left_by_class, run * CANDIDATES, thresholds) - left * (runs[run]["weight"] / total)
        squares += surplus * surplus
    balance = left * (total - left)
    return where(full_like(balance, 0) < balance, squares / balance, 0)


@inlined
def _leaving_enough(gains: Any, thresholds: Any, n_samples: int, min_samples_leaf: int, tile: np.ndarray) -> Any:
    if min_samples_leaf == 1:
        return gains
    n_left = full_like(thresholds, 0)
    for i in range(n_samples):
        n_left = where(load(tile, i * LANES, LANES) <= thresholds, n_left + 1, n_left)
    return where((min_samples_leaf <= n_left) & (n_left <= n_samples - min_samples_leaf), gains, NO_SPLIT)


@inlined
def _fill_tile(table: Table, samples: np.ndarray, first: int, lanes: int, rules: Rules, scratch: Scratch) -> None:
    """Copy the samples' values into the tile, for `lanes` columns from place `first` in the column order."""
    order, tile = scratch.column_order, scratch.tile
    if rules.packed:
        offset = table.columns[first]
        for i in range(len(samples)):
            store(tile, i * LANES, load(table.values, samples[i]["offset"] + offset, LANES))
        return
    for lane in range(lanes):
        place = first + lane
        other = place + random_below(scratch.random_state, len(order) - place)
        order[place], order[other] = order[other], order[place]
        scratch.lane_offsets[lane] = table.columns[order[place]]
    for i in range(len(samples)):
        offset = samples[i]["offset"]
        for lane in range(lanes):
            tile[np.uint64(i * LANES + lane)] = table.values[np.uint64(offset + scratch.lane_offsets[lane])]


@inlined
def _value_range(tile: np.ndarray, n_samples: int) -> tuple[Any, Any]:
    low = high = load(tile, 0, LANES)
    for i in range(1, n_samples):
        values = load(tile, i * LANES, LANES)
        low, high = min(low, values), max(high, values)
    return low, high


@inlined
def _best_of(
    thresholds: Any, usable: Any, samples: np.ndarray, runs: np.ndarray, rules: Rules, scratch: Scratch
) -> tuple[int, int, float]:
    """The lane, threshold and gain of the best candidate."""
    if rules.kind == COMPLETELY_RANDOM:
        gains = full_like(thresholds, 0)
    else:
        gains = _gini_gains(samples, runs, thresholds, scratch)
    gains = _leaving_enough(gains, thresholds, len(samples), rules.min_samples_leaf, scratch.tile)
    candidate, gain = argmax(where(usable, gains, NO_SPLIT), random_below(scratch.random_state, CANDIDATES))
    store(scratch.thresholds, 0, thresholds)
    return candidate % LANES, int(scratch.thresholds[candidate]), gain


@inlined
def _best_in_tile(
    samples: np.ndarray, runs: np.ndarray, lanes: int, rules: Rules, scratch: Scratch
) -> tuple[int, int, float]:
    n = len(samples)
    low, high = _value_range(scratch.tile, n)
    usable = (low < high) & (load(_COUNTING, 0, LANES) < lanes)
    fractions = load(_FRACTIONS, random_below(scratch.random_state, _N_FRACTIONS), LANES)
    if rules.kind != RANDOM:
        return _best_of(low + (high - low) * fractions, usable, samples, runs, rules, scratch)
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
    return _best_of(load(scratch.thresholds, 0, CANDIDATES), usable, samples, runs, rules, scratch)


@inlined
def _screen(
    table: Table, samples: np.ndarray, runs: np.ndarray, origin: int, rules: Rules, scratch: Scratch
) -> tuple[int, int]:
    """The best of `max_features` random columns and a threshold. Tries on until one splits; -1 if none does."""
    n_columns = len(table.columns)
    best_gain, column, threshold = NO_SPLIT / 2, -1, 0
    share = runs[0]["weight"] / (runs[0]["weight"] + runs[1]["weight"])
    unbeatable = 1.9999 * share * (1 - share) if len(runs) == 2 else np.inf
    n_tried, first = 0, origin
    while n_tried < n_columns and (column < 0 or (n_tried < rules.max_features and best_gain < unbeatable)):
        lanes = min(LANES, (rules.max_features if n_tried < rules.max_features else n_columns) - n_tried)
        if rules.packed and column < 0:
            lanes = LANES  # Packed columns come in whole loads: any left out now would never be tried.
        _fill_tile(table, samples, first, lanes, rules, scratch)
        lane, candidate, gain = _best_in_tile(samples, runs, lanes, rules, scratch)
        if gain > best_gain:
            best_gain, column, threshold = gain, scratch.column_order[first + lane], candidate
        n_tried += lanes
        first = origin + n_tried - (n_columns if origin + n_tried >= n_columns else 0)
    return column, threshold


@inlined
def _refine(samples: np.ndarray, runs: np.ndarray, rough: int, rules: Rules, scratch: Scratch) -> int:
    """The best threshold near `rough`, for the one feature that fills every lane of the tile."""
    low, high = _value_range(scratch.tile, len(samples))
    lowest = max(low, min(high - CANDIDATES, rough - CANDIDATES // 2))
    thresholds = lowest + load(_COUNTING, 0, CANDIDATES)
    return _best_of(thresholds, thresholds < high, samples, runs, rules, scratch)[1]


@inlined
def find_split(
    table: Table, samples: np.ndarray, runs: np.ndarray, origin: int, rules: Rules, scratch: Scratch
) -> tuple[int, int]:
    """The column (or -1) and threshold that split a node of two or more classes.

    Leaves the column's values in the first lane of the tile. A packed table is read from column `origin` on.
    """
    column, threshold = _screen(table, samples, runs, origin, rules, scratch)
    if column < 0:
        return -1, 0
    offset, any_lanes = table.columns[column], load(_COUNTING, 0, LANES)
    for i in range(len(samples)):
        store(scratch.tile, i * LANES, full_like(any_lanes, table.values[np.uint64(samples[i]["offset"] + offset)]))
    if rules.kind == RANDOM and len(samples) > THRESHOLDS:
        threshold = _refine(samples, runs, threshold, rules, scratch)
    return column, threshold
