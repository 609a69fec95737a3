"""What is known of each training row."""

from typing import NamedTuple

import numpy as np


class Targets(NamedTuple):
    """Labels and groups are numbered from 0. In a regression there are no classes, and the labels are the values."""

    labels: np.ndarray
    n_classes: int
    weights: np.ndarray
    groups: np.ndarray
    shares: np.ndarray | None = None
    """Each row's share of each class, where the classes are given so. `labels` then holds the largest."""

    def class_shares(self) -> np.ndarray:
        """Shaped (rows, classes). A label is a share of 1."""
        return np.eye(self.n_classes)[self.labels] if self.shares is None else self.shares

    def take(self, rows: np.ndarray) -> Targets:
        groups = np.unique(self.groups[rows], return_inverse=True)[1]
        shares = None if self.shares is None else self.shares[rows]
        return Targets(self.labels[rows], self.n_classes, self.weights[rows], groups, shares)
