"""A fitted logistic regression, as arrays."""

from dataclasses import dataclass

import numpy as np

from facegrove._utils.model_file import stored_as
from facegrove.deep.linear.centring import centred, product_by_row


@stored_as("logistic", "means", "coefficients", "intercept", "importances")
@dataclass(frozen=True, eq=False)
class LogisticPredictor:
    means: np.ndarray
    coefficients: np.ndarray
    intercept: np.ndarray
    feature_importances: np.ndarray
    """The sizes of the standardised coefficients, as shares of the largest in half precision."""

    def predict(self, X: np.ndarray) -> np.ndarray:
        return softmax(product_by_row(centred(X, self.means), self.coefficients) + self.intercept)


def softmax(scores: np.ndarray) -> np.ndarray:
    """Of each row. Importing SciPy's would take longer than labelling a photo."""
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
