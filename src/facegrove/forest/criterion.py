"""How mixed a node's targets are, and how much each threshold would unmix them: Gini impurity or variance.

A node's samples are sorted by target. So a class's weight left of every threshold is a running sum in registers,
with no sort, and a regression needs two such sums.
"""

from typing import Any, NamedTuple

import numpy as np

from facegrove.forest.jit import inlined
from facegrove.forest.simd import full_like, load, store, where
from facegrove.forest.table import aligned_empty

LANES = 16
THRESHOLDS = 8
CANDIDATES = LANES * THRESHOLDS
NO_SPLIT = np.float32(-1)

SAMPLE = np.dtype([("offset", np.int64), ("weight", np.float32), ("target", np.float32)], align=True)
_RUN = np.dtype([("stop", np.int64), ("weight", np.float64)], align=True)


class Node(NamedTuple):
    samples: np.ndarray
    n_runs: int
    """How many classes it holds; none in a regression."""
    weight: float


class Tally(NamedTuple):
    """Room for the sums over one node."""

    runs: np.ndarray
    """Where each class present ends among the samples, and what it weighs."""
    left_by_class: np.ndarray
    residuals: np.ndarray


def make_tally(n_samples: int, n_classes: int) -> Tally:
    return Tally(
        runs=np.empty(n_classes, _RUN),
        left_by_class=aligned_empty(n_classes * CANDIDATES, np.float32),
        residuals=np.empty(0 if n_classes else n_samples, np.float32),
    )


@inlined
def tally_classes(samples: np.ndarray, runs: np.ndarray) -> tuple[int, float, float]:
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
def tally_values(samples: np.ndarray, residuals: np.ndarray) -> tuple[float, float, float]:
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
def _per_balance(squares: Any, left: Any, total: float) -> Any:
    balance = left * (total - left)
    return where(full_like(left, 0) < balance, squares / balance, 0)


@inlined
def class_gains(left: Any, total: float, by_class: np.ndarray, stride: int, runs: np.ndarray) -> Any:
    """The fall in Gini impurity at each threshold, from the weight left of it: in all, and in each class."""
    squares = full_like(left, 0)
    # Squaring each class's surplus, not its weight, keeps a rare class's gain above float32's rounding.
    for run in range(len(runs)):
        surplus = load(by_class, run * stride, left) - left * (runs[run]["weight"] / total)
        squares += surplus * surplus
    return _per_balance(squares, left, total)


@inlined
def value_gains(left: Any, total: float, left_residuals: Any, all_residuals: float) -> Any:
    """The fall in variance. Sum the totals as the left sums are, so that rounding cancels where the right is small."""
    surplus = left_residuals - left * (all_residuals / total)
    return _per_balance(surplus * surplus, left, total)


@inlined
def gains_at(thresholds: Any, tile: np.ndarray, node: Node, tally: Tally) -> Any:
    """The fall in impurity at each threshold, for the feature values in the tile."""
    samples = node.samples
    zeros = left = full_like(thresholds, 0)
    if node.n_runs:
        runs, start = tally.runs[: node.n_runs], np.uint64(0)
        for run in range(node.n_runs):
            class_left, stop = zeros, np.uint64(runs[run]["stop"])
            for i in range(start, stop):
                goes_left = load(tile, np.int64(i) * LANES, LANES) <= thresholds
                class_left = where(goes_left, class_left + samples[i]["weight"], class_left)
            store(tally.left_by_class, run * CANDIDATES, class_left)
            left += class_left
            start = stop
        return class_gains(left, node.weight, tally.left_by_class, np.int64(CANDIDATES), runs)
    surplus, all_residuals, all_weight = zeros, np.float32(0), np.float32(0)
    for i in range(len(samples)):
        goes_left = load(tile, i * LANES, LANES) <= thresholds
        weight, residual = samples[i]["weight"], tally.residuals[i]
        left, surplus = where(goes_left, left + weight, left), where(goes_left, surplus + residual, surplus)
        all_weight += weight
        all_residuals += residual
    return value_gains(left, np.float64(all_weight), surplus, all_residuals)
