"""The expression model: faces in, probabilities out. It is what is saved, and it needs no scikit-learn."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

import facegrove.features.orientations
import facegrove.features.pixels  # noqa: F401 (with the line above, it makes every source known to the model file)
from facegrove._base.records import Settings
from facegrove._utils import model_file
from facegrove._utils.model_file import stored_as
from facegrove.deep.predictor import DeepForestPredictor
from facegrove.errors import FacegroveError
from facegrove.faces.visibility.scope import Scope
from facegrove.features.reading import Features, FeatureSource, read_features

BUNDLED = "bundled"
BUNDLED_FILE = Path(__file__).with_name("bundled.fgv")


@stored_as("recipe", "name", "sources", "model")
@dataclass(frozen=True, eq=False)
class RecipeRecord:
    """A `Recipe` as plain values."""

    name: str
    sources: tuple[FeatureSource, ...]
    model: Settings


@stored_as("face_model", "sources", "predictor", "classes", "balance", "recipe", "training", "digests", "scope")
@dataclass(frozen=True, eq=False)
class FaceModel:
    sources: tuple[FeatureSource, ...]
    """Those of the recipe's sources that training kept."""
    predictor: DeepForestPredictor
    classes: tuple[str, ...]
    balance: float
    recipe: RecipeRecord
    training: dict[str, Any] = field(default_factory=dict)
    """Counts and settings, to show to users."""
    digests: np.ndarray | None = None
    """Of the training pictures. Models of format 1 have none."""
    scope: Scope = field(default_factory=Scope)
    """The turned or covered faces that it labels, having been trained on such."""

    def predict_proba(self, crops: np.ndarray, landmarks: np.ndarray, n_jobs: int | None = 1) -> np.ndarray:
        """For each aligned face, the probability of each of `classes`."""
        features = read_features(self.sources, crops, landmarks, n_jobs)
        return self.predictor.predict(list(features.values()), n_jobs, self.balance)

    def staged_predict_proba(self, features: Features, n_jobs: int | None = 1) -> Iterator[np.ndarray]:
        """The probabilities after each layer, for faces that have been read already."""
        return self.predictor.stages([features[source] for source in self.sources], n_jobs, self.balance)

    def with_balance(self, balance: float | None) -> "FaceModel":
        """None keeps the model's own."""
        return self if balance is None else replace(self, balance=checked_balance(balance))

    @property
    def layer_scores(self) -> list[float]:
        return self.predictor.cascade.layer_scores.tolist()

    def describe(self) -> dict[str, Any]:
        return {
            "recipe": self.recipe.name,
            "classes": list(self.classes),
            "features": [type(source).__name__.lower() for source in self.sources],
            "layers": len(self.predictor.cascade.layers),
            "layer_scores": self.layer_scores,
            **self.training,
            "balance": self.balance,
        }

    def save(self, path: str | os.PathLike[str]) -> None:
        model_file.save(self, Path(path))

    @staticmethod
    def load(path: str | os.PathLike[str] = BUNDLED) -> "FaceModel":
        return model_file.load(BUNDLED_FILE if str(path) == BUNDLED else Path(path), "face_model")


def checked_balance(balance: float) -> float:
    if not 0 <= balance <= 1:
        raise FacegroveError(f"The balance must be from 0 to 1, not {balance}.")
    return balance
