"""A fitted perceptron, as arrays."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from facegrove._utils.model_file import stored_as
from facegrove.deep.linear.centring import centred, product_by_row
from facegrove.deep.linear.predictor import softmax


@stored_as("perceptron", "means", "scales", "hidden_weights", "hidden_biases", "output_weights", "output_biases")
@dataclass(frozen=True, eq=False)
class PerceptronPredictor:
    means: np.ndarray
    scales: np.ndarray
    hidden_weights: np.ndarray
    """Of the standardised features. Half precision holds them exactly."""
    hidden_biases: np.ndarray
    output_weights: np.ndarray
    output_biases: np.ndarray

    def hidden(self, X: np.ndarray) -> np.ndarray:
        rows = centred(X, self.means) * self.scales
        return np.maximum(product_by_row(rows, self.hidden_weights) + self.hidden_biases, 0)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return softmax(product_by_row(self.hidden(X), self.output_weights) + self.output_biases)

    def widened(self, n_features: int) -> Self:
        """The same, for rows with further columns that it does not read."""
        added = 0, n_features - len(self.means)
        weights = np.pad(self.hidden_weights, [added, (0, 0)])
        return replace(self, means=np.pad(self.means, added), scales=np.pad(self.scales, added), hidden_weights=weights)

    @property
    def feature_importances(self) -> np.ndarray:
        return np.abs(self.hidden_weights) @ np.linalg.norm(self.output_weights, axis=1) * (self.scales > 0)

    def to_stored(self) -> tuple[object, ...]:
        halved = self.hidden_weights.astype(np.float16)
        return self.means, self.scales, halved, self.hidden_biases, self.output_weights, self.output_biases

    @classmethod
    def from_stored(cls, *, hidden_weights: Any, **others: Any) -> Self:
        return cls(hidden_weights=hidden_weights.astype(np.float32), **others)
