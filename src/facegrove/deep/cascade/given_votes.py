"""A learner that learns nothing, so that a layer can weigh another model's votes beside its own learners'."""

from typing import Any, Self

import numpy as np

from facegrove._base.estimator import Learner, saved_as
from facegrove.deep.linear.predictor import LogisticPredictor


@saved_as("GivenVotes")
class GivenVotes(Learner):
    """Its class scores are `X[:, columns] @ coefficients + intercept`."""

    def __init__(self, columns: np.ndarray, coefficients: np.ndarray, intercept: np.ndarray) -> None:
        self.columns = columns
        self.coefficients = coefficients
        self.intercept = intercept

    def fit(self, X: np.ndarray, y: Any, sample_weight: Any = None) -> Self:
        self.n_features_in_, self.classes_ = X.shape[1], np.arange(len(self.intercept))
        table = np.zeros((X.shape[1], len(self.intercept)), np.float32)
        table[self.columns] = self.coefficients
        self._predictor = LogisticPredictor(
            np.zeros(len(table), np.float32), table, self.intercept, np.abs(table).sum(1)
        )
        return self
