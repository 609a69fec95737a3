"""The search for a node's split among the float values themselves, so that it can fall between any two of them.

Features take turns. One sweep scores a vector of thresholds, which are the samples' own values: all of them in a small
node, and an even choice in a large one. The winning feature is then swept again among the values nearest its best
threshold, until none there is untried.
"""

from typing import Any, NamedTuple

import numpy as np

from facegrove.forest.criterion import NO_SPLIT, Criterion, Node, allowed_gains, perfect_gain
from facegrove.forest.jit import inlined, inlined_by_numba
from facegrove.forest.parameters import RANDOM, TreeParameters
from facegrove.forest.randomness import draw_column, random_below
from facegrove.forest.simd import argmax, full_like, load, prefetch, store
from facegrove.forest.table import LOOK_AHEAD, Table, aligned_empty

_FEW, _MANY = 16, 32
"""The thresholds of one sweep."""
_AT_THE_ENDS = 4
_LARGEST, _INFINITY = np.finfo(np.float32).max, np.float32(np.inf)
# Numba would compile `random_below` again for each plain constant.
_N_TIE_BREAKERS, _N_FRACTIONS = np.int64(_MANY), np.int64(2**24)


class ExactSplitter(NamedTuple):
    """Working arrays for the split search."""

    random_state: np.ndarray
    column_order: np.ndarray
    criterion: Criterion
    values: np.ndarray
    """Two rows: the node's values of the best feature so far, and of the one being tried."""
    thresholds: np.ndarray
    """The thresholds that were tried for each of those."""


def make_exact_splitter(
    random_state: np.ndarray, column_order: np.ndarray, criterion: Criterion, n_samples: int
) -> ExactSplitter:
    values = aligned_empty(2 * (n_samples + _MANY), np.float32).reshape(2, -1)
    thresholds = aligned_empty(2 * _MANY, np.float32).reshape(2, -1)
    return ExactSplitter(random_state, column_order, criterion, values, thresholds)


@inlined
def _gather(table: Table, samples: np.ndarray, offset: int, values: np.ndarray) -> tuple[Any, Any, bool]:
    """Copy one feature's values. Returns the least, the most, and whether any is missing."""
    low, high, has_missing = _INFINITY, -_INFINITY, False
    for i in range(len(samples)):
        prefetch(table.values, samples[i + LOOK_AHEAD]["offset"] + offset)
        value = values[i] = table.values[np.uint64(samples[i]["offset"] + offset)]
        low, high = value if value < low else low, value if value > high else high
        has_missing |= value != value
    return low, high, has_missing


@inlined
def _choose_thresholds(
    values: np.ndarray, n: int, low: Any, high: Any, kind: int, random_state: np.ndarray, thresholds: np.ndarray
) -> None:
    lanes = load(thresholds, 0, _MANY)
    if kind != RANDOM:
        share = random_below(random_state, _N_FRACTIONS) / _N_FRACTIONS
        threshold = np.float32(low * (1 - share) + high * share)
        store(thresholds, 0, full_like(lanes, threshold if threshold < high else low))
    elif n <= _MANY:
        store(values, n, full_like(lanes, low))
        store(thresholds, 0, load(values, 0, _MANY))
    else:
        # The samples are sorted by target, so an even step draws from every class, or every part of the range.
        phase = random_below(random_state, n)
        for k in range(_MANY - _AT_THE_ENDS):
            thresholds[k] = values[np.uint64(k * n + phase) // np.uint64(_MANY - _AT_THE_ENDS)]
        thresholds[-4], thresholds[-3] = low, np.nextafter(high, -_INFINITY)
        thresholds[-2], thresholds[-1] = 0.5 * low + 0.5 * high, high


@inlined
def _sweep(
    candidates: Any, limit: Any, values: np.ndarray, node: Node, params: TreeParameters, splitter: ExactSplitter
) -> tuple[int, float]:
    """The place and gain of the best candidate under `limit`."""
    gains = allowed_gains(candidates, candidates < limit, values, node, params, splitter.criterion)
    return argmax(gains, random_below(splitter.random_state, _N_TIE_BREAKERS))


@inlined
def _nearest_untried(values: np.ndarray, best: Any, thresholds: np.ndarray, bounds: Any, room: np.ndarray) -> Any:
    """Copy to `room` the values between the tried thresholds nearest `best`. Returns their count and bounds."""
    below, above = bounds
    for threshold in thresholds:
        below = threshold if below < threshold < best else below
        above = threshold if best < threshold < above else above
    count = np.uint64(0)
    for i in range(len(values)):
        room[count] = value = values[i]
        count += np.uint64((below < value) & (value < above) & (value != best))
    return np.int64(count), (below, above)


@inlined_by_numba
def _find_split(
    table: Table, node: Node, params: TreeParameters, splitter: ExactSplitter
) -> tuple[int, Any, np.ndarray]:
    """The best of `max_features` random features, or of more if none of those splits the node.

    Returns its column (or -1), a threshold and its values. Missing ones are NaN if they go right, or else -inf.
    """
    n, enough = len(node.samples), perfect_gain(node, splitter.criterion) if len(node.samples) > 2 else 0.0
    best_gain, column, threshold, best_limit, missing_goes_left = NO_SPLIT / 2, -1, _INFINITY, _INFINITY, False
    n_tried, slot = 0, 0
    while n_tried < len(table.columns) and (column < 0 or (n_tried < params.max_features and best_gain < enough)):
        tried = draw_column(splitter.column_order, n_tried, splitter.random_state)
        values, thresholds = splitter.values[slot], splitter.thresholds[slot]
        low, high, has_missing = _gather(table, node.samples, table.columns[tried], values)
        n_tried += 1
        if not (low < high or (has_missing and low == high)):
            continue
        _choose_thresholds(values, n, low, high, params.kind, splitter.random_state, thresholds)
        # NaN fails every test, so it goes right. Then even the highest value splits the node.
        limit = _INFINITY if has_missing else high
        for goes_left in range(1 + has_missing):
            if goes_left:
                _replace_missing(values[:n], -_INFINITY)
                limit = high
            if n <= _FEW or params.kind != RANDOM:
                place, gain = _sweep(load(thresholds, 0, _FEW), limit, values, node, params, splitter)
            else:
                place, gain = _sweep(load(thresholds, 0, _MANY), limit, values, node, params, splitter)
            if gain > best_gain:
                best_gain, column, threshold, best_limit = gain, tried, thresholds[place], limit
                missing_goes_left = goes_left == 1
        if column == tried:
            if has_missing and not missing_goes_left:
                _replace_missing(values[:n], np.float32(np.nan))
            slot = 1 - slot

    values, thresholds, room = splitter.values[1 - slot][:n], splitter.thresholds[1 - slot], splitter.values[slot]
    n_untried, bounds = n if column >= 0 and params.kind == RANDOM else 0, (-_INFINITY, best_limit)
    while n_untried > _MANY:
        n_untried, bounds = _nearest_untried(values, threshold, thresholds, bounds, room)
        if n_untried:
            for k in range(_MANY):
                thresholds[k] = room[np.uint64(k * n_untried) // np.uint64(_MANY)]
            place, gain = _sweep(load(thresholds, 0, _MANY), best_limit, values, node, params, splitter)
            if gain > best_gain:
                best_gain, threshold = gain, thresholds[place]
    return column, threshold, values


@inlined
def _replace_missing(values: np.ndarray, marker: Any) -> None:
    for i in range(len(values)):
        values[i] = values[i] if values[i] > -_INFINITY else marker


@inlined
def _partition(samples: np.ndarray, values: np.ndarray, threshold: Any, children: np.ndarray) -> tuple[Any, Any, Any]:
    """Copy the samples to `children`, left side first, and stably, so that both sides stay sorted by target.

    Returns the size of the left side, the threshold in the middle of the gap between the sides' values, and whether
    missing values go right: where these samples have none, to the larger side.
    """
    n_left = np.uint64(0)
    for i in range(len(values)):
        n_left += np.uint64(values[i] <= threshold)
    left, right, below, above, lowest, missing_right = np.uint64(0), n_left, -_INFINITY, _INFINITY, _INFINITY, False
    for i in range(len(values)):
        value = values[i]
        goes_left = np.uint64(value <= threshold)
        children[right + (left - right) * goes_left] = samples[i]
        left, right = left + goes_left, right + (goes_left ^ np.uint64(1))
        on_left, on_right = value if value <= threshold else -_INFINITY, value if value > threshold else _INFINITY
        below, above = on_left if on_left > below else below, on_right if on_right < above else above
        lowest, missing_right = value if value < lowest else lowest, missing_right | (value != value)
    middle = np.float32(0.5 * below + 0.5 * above)
    middle = _LARGEST if above == _INFINITY else middle if middle < above else below
    return np.int64(n_left), middle, missing_right or (lowest > -_INFINITY and 2 * n_left < len(values))


def split_exactly(
    table: Table, node: Node, first_column: int, params: TreeParameters, splitter: ExactSplitter, children: np.ndarray
) -> tuple[int, int, float, bool]:
    """The grower's `split_node` for floats."""
    column, threshold, values = _find_split(table, node, params, splitter)
    if column < 0:
        return column, 0, 0.0, False
    n_left, mid_gap, missing_goes_right = _partition(node.samples, values, threshold, children)
    return column, n_left, np.float64(mid_gap if params.kind == RANDOM else threshold), missing_goes_right
