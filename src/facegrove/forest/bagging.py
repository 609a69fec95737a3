"""Drawing the samples that one tree is grown on. Rows enter or miss a bag by group."""

from typing import NamedTuple

import numpy as np

from facegrove.forest.jit import inlined
from facegrove.forest.randomness import random_below
from facegrove.forest.table import Table


class Bags(NamedTuple):
    in_bag: np.ndarray
    """Whether each tree saw each group."""
    groups: np.ndarray
    """The group of each row."""


class TrainingRows(NamedTuple):
    """The rows that bags are drawn from, sorted by target."""

    rows: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    groups: np.ndarray
    bootstrap: bool
    patches_per_row: int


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
        for i in range(len(training.rows)):
            weight = training.weights[i] * draws[training.groups[i]]
            for k in range(training.patches_per_row):
                patch = k
                if training.patches_per_row < n_patches:
                    patch = (k * n_patches + random_below(random_state, n_patches)) // training.patches_per_row
                sample = samples[n_samples]
                sample["offset"] = training.rows[i] * table.row_stride + table.patches[patch]
                sample["weight"], sample["target"] = weight, training.targets[i]
                n_samples += weight > 0
    return n_samples
