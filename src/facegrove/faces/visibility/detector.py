"""A small network that tells from the landmark network's activations what hides a face's expression."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from facegrove._utils import model_file
from facegrove._utils.model_file import stored_as

DETECTOR_FILE = Path(__file__).with_name("detector.fgv")
CLASSES = ("clear", "profile", "hidden_mouth", "hidden_eyes")


@stored_as("visibility_detector", "weights", "biases")
@dataclass(frozen=True, eq=False)
class Detector:
    """A layer for each grid of activations, which all its cells share, then a hidden layer and the output."""

    weights: list[np.ndarray]
    biases: list[np.ndarray]

    def layers(self, grids: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The cells' units, the hidden units and the probabilities of `CLASSES`, for one face's grids or a batch."""
        cells = [grid @ self.weights[index] + self.biases[index] for index, grid in enumerate(grids)]
        units = np.maximum(np.concatenate(cells, axis=-2), 0).reshape(*grids[0].shape[:-2], -1)
        hidden = np.maximum(units @ self.weights[-2] + self.biases[-2], 0)
        logits = hidden @ self.weights[-1] + self.biases[-1]
        odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
        return units, hidden, odds / odds.sum(axis=-1, keepdims=True)

    def to_stored(self) -> tuple[list[np.ndarray], list[np.ndarray]]:
        return [matrix.astype(np.float16) for matrix in self.weights], self.biases

    @classmethod
    def from_stored(cls, weights: list[np.ndarray], biases: list[np.ndarray]) -> Detector:
        return cls([matrix.astype(np.float32) for matrix in weights], biases)


def face_grids(activations: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Each as cells × channels. Of the finer layer, only the cells that lie on the face."""
    fine, coarse = activations
    return [grid.reshape(-1, grid.shape[-1]) for grid in (fine[2:10, 2:10], coarse)]


@cache
def bundled_detector() -> Detector:
    return model_file.load(DETECTOR_FILE, "visibility_detector")
