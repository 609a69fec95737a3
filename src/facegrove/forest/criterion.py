"""A node's impurity, and the gain (the decrease in impurity) at each threshold: Gini impurity or variance.

A node's samples are sorted by target. So a class's weight left of every threshold is a running sum in registers,
with no sort, and a regression needs two such sums.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import overload

from facegrove.forest.jit import INLINED, inlined, inlined_by_numba
from facegrove.forest.parameters import COMPLETELY_RANDOM, TreeParameters
from facegrove.forest.simd import full_like, load, store, where
from facegrove.forest.table import aligned_empty

LANES = 16
"""The features that one vector holds."""
THRESHOLDS = 8
"""The thresholds that are scored at once for each of them."""
CANDIDATES = LANES * THRESHOLDS
NO_SPLIT = np.float32(-1)

SAMPLE = np.dtype([("offset", np.int64), ("weight", np.float32), ("target", np.float32)], align=True)
"""A row or a patch in a tree's bag. `offset` is where it starts in the table's values."""
_RUN = np.dtype([("stop", np.int64), ("weight", np.float64)], align=True)


class Node(NamedTuple):
    samples: np.ndarray
    n_runs: int
    """How many classes it holds, each as one run of samples; none in a regression."""
    weight: float


class Criterion(NamedTuple):
    """Working arrays for the sums over one node."""

    runs: np.ndarray
    """Where each class present ends among the samples, and what it weighs."""
    left_by_class: np.ndarray
    residuals: np.ndarray


def make_criterion(n_samples: int, n_classes: int) -> Criterion:
    return Criterion(
        runs=np.empty(n_classes, _RUN),
        left_by_class=aligned_empty(n_classes * CANDIDATES, np.float32),
        residuals=np.empty(0 if n_classes else n_samples, np.float32),
    )


def sample_values(tile: np.ndarray, sample: Any) -> Any:
    """In a kernel: from a tile of bytes, the sample's vector of features, and from one of floats, its one value."""


@overload(sample_values, jit_options=INLINED, strict=False)
def _sample_values(tile: Any, sample: Any) -> Any:
    if tile.dtype == types.uint8:
        return lambda tile, sample: load(tile, sample * LANES, LANES)
    return lambda tile, sample: tile[np.uint64(sample)]


@inlined
def _gini_impurity(samples: np.ndarray, runs: np.ndarray) -> tuple[int, float, float]:
    """Fill `runs`. Returns how many there are, the node's weight, and its Gini impurity times that weight."""
    run, label, so_far = 0, samples[0]["target"], 0.0
    for i in range(len(samples)):
        run += samples[i]["target"] > label
        label = samples[i]["target"]
        so_far += samples[i]["weight"]
        runs[np.uint64(run)]["stop"] = i + 1
        runs[np.uint64(run)]["weight"] = so_far
    total, unlike_pairs = 0.0, 0.0
    for i in range(run + 1):
        weight = runs[i]["weight"] - total
        unlike_pairs += total * weight
        total, runs[i]["weight"] = runs[i]["weight"], weight
    return run + 1, total, 2 * unlike_pairs / total


@inlined
def _squared_error(samples: np.ndarray, residuals: np.ndarray) -> tuple[float, float, float]:
    """Fill `residuals`, weighted and as shares of the node's range.

    Returns the mean, the node's weight, and its variance times that weight.
    """
    total, moment, squares = 0.0, 0.0, 0.0
    for i in range(len(samples)):
        total += samples[i]["weight"]
        moment += np.float64(samples[i]["weight"]) * samples[i]["target"]
    mean, per_range = moment / total, 1 / (np.float64(samples[-1]["target"]) - samples[0]["target"])
    for i in range(len(samples)):
        error = samples[i]["target"] - mean
        residuals[i] = samples[i]["weight"] * error * per_range
        squares += samples[i]["weight"] * error * error
    return mean, total, squares


@inlined
def is_pure(samples: np.ndarray) -> bool:
    return samples[0]["target"] == samples[-1]["target"]


@inlined_by_numba
def summarise_node(samples: np.ndarray, criterion: Criterion) -> tuple[Node, float, float]:
    """Make `criterion` ready to score this node's splits.

    Returns the node, its impurity times its weight, and in a regression its mean target.
    """
    n_runs, weight, impurity, mean = 0, 0.0, 0.0, samples[0]["target"]
    if len(criterion.runs):
        n_runs, weight, impurity = _gini_impurity(samples, criterion.runs)
    elif not is_pure(samples):
        mean, weight, impurity = _squared_error(samples, criterion.residuals)
    return Node(samples, n_runs, weight), impurity, mean


@inlined
def write_leaf_value(node: Node, mean: float, runs: np.ndarray, value: np.ndarray) -> None:
    """The class shares of the node that was summarised last or, in a regression, its mean."""
    for label in range(len(value)):
        value[label] = 0 if node.n_runs else mean
    for run in range(node.n_runs):
        value[int(node.samples[runs[run]["stop"] - 1]["target"])] = runs[run]["weight"] / node.weight


@inlined
def _divided_by_sides(squares: Any, left: Any, total: float) -> Any:
    """`squares` over the product of both sides' weights, or 0 where a side is empty."""
    product = left * (total - left)
    return where(full_like(left, 0) < product, squares / product, 0)


@inlined
def gini_gains(left: Any, total: float, by_class: np.ndarray, stride: int, runs: np.ndarray) -> Any:
    """The decrease in Gini impurity at each threshold, from the weight left of it: in all, and in each class."""
    squares = full_like(left, 0)
    # Squaring each class's surplus, not its weight, keeps a rare class's gain above float32's rounding.
    for run in range(len(runs)):
        surplus = load(by_class, run * stride, left) - left * (runs[run]["weight"] / total)
        squares += surplus * surplus
    return _divided_by_sides(squares, left, total)


@inlined
def variance_gains(left: Any, total: float, left_residuals: Any, all_residuals: float) -> Any:
    """The decrease in variance at each threshold.

    Sum the totals as the left sums are, so that rounding cancels where the right is small.
    """
    surplus = left_residuals - left * (all_residuals / total)
    return _divided_by_sides(surplus * surplus, left, total)


@inlined
def _gains_at(thresholds: Any, tile: np.ndarray, node: Node, criterion: Criterion) -> Any:
    """The decrease in impurity at each threshold, for the feature values in the tile."""
    samples = node.samples
    zeros = left = full_like(thresholds, 0)
    if node.n_runs:
        runs, start = criterion.runs[: node.n_runs], np.uint64(0)
        for run in range(node.n_runs):
            class_left, stop = zeros, np.uint64(runs[run]["stop"])
            for i in range(start, stop):
                goes_left = sample_values(tile, np.int64(i)) <= thresholds
                class_left = where(goes_left, class_left + samples[i]["weight"], class_left)
            store(criterion.left_by_class, run * CANDIDATES, class_left)
            left += class_left
            start = stop
        return gini_gains(left, node.weight, criterion.left_by_class, np.int64(CANDIDATES), runs)
    surplus, all_residuals, all_weight = zeros, np.float32(0), np.float32(0)
    for i in range(len(samples)):
        goes_left = sample_values(tile, i) <= thresholds
        weight, residual = samples[i]["weight"], criterion.residuals[i]
        left, surplus = where(goes_left, left + weight, left), where(goes_left, surplus + residual, surplus)
        all_weight += weight
        all_residuals += residual
    return variance_gains(left, np.float64(all_weight), surplus, all_residuals)


@inlined
def allowed_gains(
    thresholds: Any, usable: Any, tile: np.ndarray, node: Node, params: TreeParameters, criterion: Criterion
) -> Any:
    """The gains, with `NO_SPLIT` at each threshold that is not usable or leaves too little on a side."""
    if params.kind == COMPLETELY_RANDOM:
        gains = full_like(thresholds, 0)
    else:
        gains = _gains_at(thresholds, tile, node, criterion)
    for by_weight in range(0 if params.min_samples_leaf > 1 else 1, 2 if params.min_weight_leaf > 0 else 1):
        least, total = (
            (params.min_weight_leaf, node.weight) if by_weight else (params.min_samples_leaf, len(node.samples))
        )
        left = full_like(thresholds, 0)
        for i in range(len(node.samples)):
            amount = node.samples[i]["weight"] if by_weight else np.float32(1)
            left = where(sample_values(tile, i) <= thresholds, left + amount, left)
        gains = where((least <= left) & (left <= total - least), gains, NO_SPLIT)
    return where(usable, gains, NO_SPLIT)


@inlined
def perfect_gain(node: Node, criterion: Criterion) -> float:
    """With two classes, a search can stop at the gain of a split that parts them."""
    if node.n_runs != 2:
        return np.inf
    share = criterion.runs[0]["weight"] / node.weight
    return 1.9999 * share * (1 - share)
