"""A learner that weighs earlier scores. Unlike a forest, it reaches values as extreme as the scores are."""

from typing import Any, Self

import numpy as np
from scipy.optimize import nnls
from sklearn.base import RegressorMixin

from facegrove._base.estimator import Estimator, saved_as
from facegrove.deep.regression.predictor import LinearPredictor

_PRIOR_ROWS = 100.0  # The plain mean of the scores counts as this many rows.
_UNITS_A_LEVEL = 2 / 255  # Scores are bytes, and a target's range spans half of them.


@saved_as("WeightedScores")
class WeightedScores(RegressorMixin, Estimator):
    """A linear regression on the `columns` that hold held-out scores of its target.

    No weight is negative. Free to subtract held-out scores, it would recover the values that they were trained on.
    """

    def __init__(self, columns: np.ndarray) -> None:
        self.columns = columns

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        means, count = X[:, self.columns].mean(axis=0), len(self.columns)
        scores = X[:, self.columns] - means
        prior = np.sqrt(_PRIOR_ROWS * max(1, np.mean(scores**2))) * np.eye(count)
        weights = nnls(np.vstack([scores, prior]), np.r_[y - y.mean(), prior.diagonal() * _UNITS_A_LEVEL / count])[0]
        coefficients = np.zeros((X.shape[1], 1))
        coefficients[self.columns, 0] = weights
        self._predictor = LinearPredictor(coefficients, np.array([y.mean() - means @ weights]))
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self._fitted().predict(X)[:, 0]
