"""What is known of each training row."""

from typing import NamedTuple

import numpy as np


class Targets(NamedTuple):
    """Labels and groups are numbered from 0. In a regression there are no classes, and the labels are the values."""

    labels: np.ndarray
    n_classes: int
    weights: np.ndarray
    groups: np.ndarray

    def take(self, rows: np.ndarray) -> "Targets":
        groups = np.unique(self.groups[rows], return_inverse=True)[1]
        return Targets(self.labels[rows], self.n_classes, self.weights[rows], groups)
