"""The search for a node's split among the float values themselves, so that it can fall between any two of them.

Features take turns. One sweep scores a vector of thresholds, which are the samples' own values: all of them in a small
node, and an even choice in a large one. The winning feature is then swept again among the values nearest its best
threshold, until none there is untried.
"""

from typing import Any, NamedTuple

import numpy as np

from facegrove.forest.criterion import NO_SPLIT, Criterion, Node, allowed_gains, perfect_gain
from facegrove.forest.jit import inlined
from facegrove.forest.parameters import RANDOM, TreeParameters
from facegrove.forest.randomness import draw_column, random_below
from facegrove.forest.simd import argmax, count, full_like, least, load, most, prefetch, store, where
from facegrove.forest.table import LOOK_AHEAD, Table, aligned_empty

_FEW, _MANY = 16, 32
"""The thresholds of one sweep."""
_SAMPLED = _MANY - 4
"""The rest lie at the ends and in the middle of the range, where a rare class or a long tail has its split."""
_NONE_MISSING, _GOES_RIGHT, _GOES_LEFT = range(3)
_SPARE_ROOM, _CACHED_VALUES = 2048, 200_000
_LARGEST, _INFINITY, _NAN = np.finfo(np.float32).max, np.float32(np.inf), np.float32(np.nan)
# Numba would compile `random_below` again for each plain constant.
_N_TIE_BREAKERS, _N_FRACTIONS = np.int64(_MANY), np.int64(2**24)


class ExactSplitter(NamedTuple):
    """Working arrays for the split search."""

    random_state: np.ndarray
    column_order: np.ndarray
    criterion: Criterion
    slots: np.ndarray
    """Room for several features in turn. Each has its thresholds, then the node's values, then a vector of NaN."""


def make_exact_splitter(
    random_state: np.ndarray, column_order: np.ndarray, criterion: Criterion, n_samples: int
) -> ExactSplitter:
    slots = aligned_empty(2 * (n_samples + 3 * _MANY) + _SPARE_ROOM, np.float32)
    return ExactSplitter(random_state, column_order, criterion, slots)


@inlined
def _gather(table: Table, samples: np.ndarray, offset: int, slot: np.ndarray) -> tuple[Any, Any, bool]:
    """Copy one feature's values. Returns the least, the most, and whether any is missing."""
    values, n = slot[_MANY:], len(samples)
    lanes = load(values, 0, _FEW)
    store(values, n, full_like(load(values, 0, _MANY), _NAN))
    if len(table.values) > _CACHED_VALUES:
        for i in range(n):
            prefetch(table.values, samples[i + LOOK_AHEAD]["offset"] + offset)
            values[i] = table.values[np.uint64(samples[i]["offset"] + offset)]
    else:
        for i in range(n):
            values[i] = table.values[np.uint64(samples[i]["offset"] + offset)]
    low, high, n_present = full_like(lanes, _INFINITY), full_like(lanes, -_INFINITY), 0
    for first in range(0, n, _FEW):
        lanes = load(values, first, _FEW)
        low, high, n_present = min(lanes, low), max(lanes, high), n_present + count(lanes == lanes)
    return least(low), most(high), n_present < n


@inlined
def _choose_thresholds(slot: np.ndarray, n: int, low: Any, high: Any, kind: int, random_state: np.ndarray) -> None:
    values = slot[_MANY:]
    if kind != RANDOM:
        share = random_below(random_state, _N_FRACTIONS) / _N_FRACTIONS
        threshold = np.float32(low * (1 - share) + high * share)
        store(slot, 0, full_like(load(slot, 0, _FEW), threshold if threshold < high else low))
    elif n <= _MANY:
        store(slot, 0, load(values, 0, _MANY))
    else:
        # The samples are sorted by target, so an even step draws from every class, or every part of the range.
        phase = random_below(random_state, n)
        for k in range(_SAMPLED):
            slot[k] = values[np.uint64(k * n + phase) // np.uint64(_SAMPLED)]
        slot[_SAMPLED], slot[_SAMPLED + 1] = low, 0.5 * low + 0.5 * high
        slot[_SAMPLED + 2], slot[_SAMPLED + 3] = np.nextafter(high, -_INFINITY), high


@inlined
def _sweep(
    thresholds: Any, limit: Any, slot: np.ndarray, node: Node, params: TreeParameters, criterion: Criterion, tie: int
) -> tuple[Any, float]:
    """The best of the slot's thresholds under `limit`, and its gain."""
    place, gain = argmax(allowed_gains(thresholds, thresholds < limit, slot[_MANY:], node, params, criterion), tie)
    return slot[np.uint64(place)], gain


@inlined
def _replace_missing(values: np.ndarray, marker: Any) -> None:
    for i in range(len(values)):
        values[i] = values[i] if values[i] > -_INFINITY else marker


@inlined
def _copy_between(values: np.ndarray, below: Any, above: Any, best: Any, room: np.ndarray) -> int:
    n_copied = np.uint64(0)
    for i in range(len(values)):
        room[n_copied] = value = values[i]
        n_copied += np.uint64((below < value) & (value < above) & (value != best))
    return int(np.int64(n_copied))


@inlined
def _refine(
    best: Any,
    best_gain: Any,
    limit: Any,
    slot: np.ndarray,
    room: np.ndarray,
    node: Node,
    params: TreeParameters,
    criterion: Criterion,
    tie: int,
) -> Any:
    """Sweep the values between the tried thresholds nearest the best one, until none there is untried."""
    below, above = -_INFINITY, limit
    while True:
        swept = load(slot, 0, _MANY)
        below = most(where((below < swept) & (swept < best), swept, below))
        above = least(where((best < swept) & (swept < above), swept, above))
        n_untried = _copy_between(slot[_MANY : _MANY + len(node.samples)], below, above, best, room)
        if n_untried == 0:
            return best
        for k in range(_MANY):
            slot[k] = room[np.uint64(k * n_untried) // np.uint64(_MANY)]
        candidate, gain = _sweep(load(slot, 0, _MANY), limit, slot, node, params, criterion, tie)
        if gain > best_gain:
            best_gain, best = gain, candidate
        if n_untried <= _MANY:
            return best


@inlined
def _partition(samples: np.ndarray, values: np.ndarray, threshold: Any, children: np.ndarray) -> tuple[int, Any]:
    """Copy the samples to `children`, left side first, and stably, so that both sides stay sorted by target.

    Returns the size of the left side, and the threshold in the middle of the gap between the sides' values.
    """
    lanes, n_left = load(values, 0, _FEW), 0
    lefts, rights = full_like(lanes, -_INFINITY), full_like(lanes, _INFINITY)
    for first in range(0, len(samples), _FEW):
        lanes = load(values, first, _FEW)
        lefts = where(lanes <= threshold, max(lanes, lefts), lefts)
        rights = where(threshold < lanes, min(lanes, rights), rights)
        n_left += count(lanes <= threshold)
    left, right = np.uint64(0), np.uint64(n_left)
    for i in range(len(samples)):
        goes_left = np.uint64(values[i] <= threshold)
        children[right + (left - right) * goes_left] = samples[i]
        left, right = left + goes_left, right + (goes_left ^ np.uint64(1))
    below, above = most(lefts), least(rights)
    middle = np.float32(0.5 * below + 0.5 * above)
    return n_left, _LARGEST if above == _INFINITY else middle if middle < above else below


def split_exactly(
    table: Table, node: Node, first_column: int, params: TreeParameters, splitter: ExactSplitter, children: np.ndarray
) -> tuple[int, int, float, bool]:
    """The grower's `split_node` for floats. It tries `max_features` features, or more if none of those splits."""
    n, criterion, random_state = len(node.samples), splitter.criterion, splitter.random_state
    enough, tie = perfect_gain(node, criterion) if n > 2 else 0.0, random_below(random_state, _N_TIE_BREAKERS)
    best_gain, column, threshold, limit, missing = NO_SPLIT / 2, -1, _INFINITY, _INFINITY, _NONE_MISSING
    n_tried, start, best_start, slot_size = 0, 0, -1, (n // _FEW + 1) * _FEW + 2 * _MANY
    while n_tried < len(table.columns) and (column < 0 or (n_tried < params.max_features and best_gain < enough)):
        tried, slot = draw_column(splitter.column_order, n_tried, random_state), splitter.slots[start:]
        low, high, has_missing = _gather(table, node.samples, table.columns[tried], slot)
        n_tried += 1
        if not (low < high or (has_missing and low == high)):
            continue
        _choose_thresholds(slot, n, low, high, params.kind, random_state)
        for way in range(_GOES_RIGHT if has_missing else _NONE_MISSING, _GOES_LEFT + 1 if has_missing else _GOES_RIGHT):
            # NaN fails every test, so it goes right, and then even the highest value splits the node.
            under = _INFINITY if way == _GOES_RIGHT else high
            if way == _GOES_LEFT:
                _replace_missing(slot[_MANY : _MANY + n], -_INFINITY)
            if n <= _FEW or params.kind != RANDOM:
                candidate, gain = _sweep(load(slot, 0, _FEW), under, slot, node, params, criterion, tie)
            else:
                candidate, gain = _sweep(load(slot, 0, _MANY), under, slot, node, params, criterion, tie)
            if gain > best_gain:
                best_gain, column, threshold, limit, missing, best_start = gain, tried, candidate, under, way, start
        start = _next_slot(start, best_start, slot_size, len(splitter.slots))
    if column < 0:
        return column, 0, 0.0, False

    slot, room = splitter.slots[best_start:], splitter.slots[start:]
    values = slot[_MANY : _MANY + n]
    if missing == _GOES_RIGHT:
        _replace_missing(values, _NAN)
    if n > _MANY and params.kind == RANDOM:
        threshold = _refine(threshold, best_gain, limit, slot, room, node, params, criterion, tie)
    n_left, mid_gap = _partition(node.samples, values, threshold, children)
    missing_goes_right = 2 * n_left < n if missing == _NONE_MISSING else missing == _GOES_RIGHT
    return column, n_left, np.float64(mid_gap if params.kind == RANDOM else threshold), missing_goes_right


@inlined
def _next_slot(start: int, best_start: int, size: int, room: int) -> int:
    """A fresh slot lets the CPU start on the next feature before it knows whether this one was the best."""
    start = start + size if start + 2 * size <= room else 0
    if start == best_start:
        start = start + size if start + 2 * size <= room else 0
    return start
