"""Drawing the samples that one tree is grown on. Rows enter or miss a bag by group."""

from typing import NamedTuple

import numpy as np

from facegrove._base.targets import Targets
from facegrove.forest.jit import inlined
from facegrove.forest.randomness import random_below, random_share
from facegrove.forest.table import Table

_N_KEYS = np.int64(2**32)


class Bags(NamedTuple):
    in_bag: np.ndarray
    """Whether each tree saw each group."""
    groups: np.ndarray
    """The group of each row."""


class TrainingRows(NamedTuple):
    """The rows that bags are drawn from, sorted by target. A row with shares of several classes is listed for each."""

    rows: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    groups: np.ndarray
    intervals: np.ndarray
    """Each tree draws a number from 0 to 1 for a row, and takes the listing whose interval holds it, if any.

    It is empty where every listing is always taken.
    """
    bootstrap: bool
    patches_per_row: int


def training_rows(
    targets: Targets, values: np.ndarray, bootstrap: bool, by_weight: bool, out_of_bag: bool, patches_per_row: int
) -> TrainingRows:
    """A pure leaf ignores weights, so they act by how often a row is taken: as often as in a bag drawn by weight."""
    weights = targets.weights / targets.weights.mean()
    chances, positive = None, weights[weights > 0]
    if by_weight and positive.min() < positive.max():
        chances = -np.expm1(-weights * len(positive) / len(weights))
        if bootstrap and not out_of_bag and targets.groups.max() + 1 == len(weights):
            bootstrap = False  # These chances alone give such a bag.
        else:
            chances /= chances.max()
        weights = np.divide(weights, chances, out=np.zeros_like(weights), where=chances > 0)
    if targets.shares is None:
        # NumPy sorts small integers in linear time.
        keys = targets.labels.astype(np.min_scalar_type(targets.n_classes)) if targets.n_classes else values
        rows = np.argsort(keys, kind="stable")
        values, intervals = values[rows], np.tile([0.0, 1.0], (0 if chances is None else len(rows), 1))
    else:
        values, rows = np.nonzero(targets.shares.T)
        ends = np.cumsum(np.c_[np.zeros(len(weights)), targets.shares], axis=1)
        intervals = np.c_[ends[rows, values], ends[rows, values + 1]] / ends[rows, -1:]
    if chances is not None:
        intervals *= chances[rows, None]
    rows, values, weights = np.ascontiguousarray(rows), values.astype(np.float32), weights[rows].astype(np.float32)
    return TrainingRows(rows, values, weights, targets.groups[rows], intervals, bool(bootstrap), int(patches_per_row))


@inlined
def draw_bag(
    table: Table, training: TrainingRows, random_state: np.ndarray, draws: np.ndarray, samples: np.ndarray
) -> int:
    """Fill `draws` with how often each group is drawn, and `samples` with the bag. Returns how many samples it has.

    A group drawn twice counts double rather than appearing twice.
    """
    n_patches, n_samples = len(table.patches), 0
    while n_samples == 0:  # A bag may hold only rows of no weight.
        for group in range(len(draws)):
            draws[group] = not training.bootstrap
        for _ in range(len(draws) * training.bootstrap):
            draws[random_below(random_state, len(draws))] += 1
        key = random_below(random_state, _N_KEYS) if len(training.intervals) else 0
        for i in range(len(training.rows)):
            weight = training.weights[i] * draws[training.groups[i]]
            if len(training.intervals):
                share = random_share(key, training.rows[i])
                weight *= (training.intervals[i, 0] <= share) & (share < training.intervals[i, 1])
            for k in range(training.patches_per_row):
                patch = k
                if training.patches_per_row < n_patches:
                    patch = (k * n_patches + random_below(random_state, n_patches)) // training.patches_per_row
                sample = samples[n_samples]
                sample["offset"] = training.rows[i] * table.row_stride + table.patches[patch]
                sample["weight"], sample["target"] = weight, training.targets[i]
                n_samples += weight > 0
    return n_samples
