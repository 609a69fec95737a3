"""Choosing how many layers a cascade keeps."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from facegrove.deep.cascade.predictor import Layer, Outputs

_LEAST_GAIN = 0.001


class ValidationRows(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    groups: np.ndarray

    def standard_error(self, values: np.ndarray) -> float:
        """Of the weighted mean of a value for each row. The rows of a group are not independent."""
        deviations = (values - np.average(values, weights=self.weights)) * self.weights / self.weights.sum()
        return float(np.linalg.norm(np.bincount(self.groups, deviations)))


class GrownLayer(NamedTuple):
    layer: Layer
    outputs: Outputs
    """On the training rows. They can be large, so they are kept only for a `predictor`."""
    score: float
    row_scores: np.ndarray
    """Of the validation rows, if there are any. Their weighted mean is the score."""


def until_no_gain(
    layers: Iterator[GrownLayer], validation: ValidationRows | None, max_layers: int, patience: int, tol: float | str
) -> tuple[list[GrownLayer], list[float]]:
    """The layers up to the best, and the scores of all that were tried."""
    grown: list[GrownLayer] = []
    best = 0
    while len(grown) < min(max_layers, best + patience + 1):
        grown.append(next(layers))
        noise = validation.standard_error(grown[-1].row_scores - grown[best].row_scores) if validation else 0
        if grown[-1].score > grown[best].score + (max(_LEAST_GAIN, noise) if isinstance(tol, str) else tol):
            best = len(grown) - 1
    return grown[: best + 1], [each.score for each in grown]
