"""The expression model: faces in, probabilities out. It is what is saved, and it needs no scikit-learn."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

import facegrove.features.activations
import facegrove.features.orientations
import facegrove.features.pixels  # noqa: F401 (with the lines above, it makes every source known to the model file)
from facegrove._base.records import Settings
from facegrove._utils import model_file
from facegrove._utils.model_file import stored_as
from facegrove.deep.cascade.predictor import log_probabilities
from facegrove.deep.predictor import DeepForestPredictor
from facegrove.errors import FacegroveError
from facegrove.faces.visibility.scope import Scope
from facegrove.features.reading import Features, FeatureSource, read_features

BUNDLED = "bundled"
BUNDLED_FILE = Path(__file__).with_name("bundled.fgv")
BASE_OUTPUTS = "base"
LEVELS_A_NAT = 50


@stored_as("recipe", "name", "sources", "model")
@dataclass(frozen=True, eq=False)
class RecipeRecord:
    """A `Recipe` as plain values."""

    name: str
    sources: tuple[FeatureSource, ...]
    model: Settings


@stored_as("face_model", "sources", "predictor", "classes", "balance", "recipe", "training", "digests", "scope", "base")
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
    base: "FaceModel | None" = None
    """The model that it started from, and whose outputs it reads."""

    def predict_proba(self, crops: np.ndarray, landmarks: np.ndarray, n_jobs: int | None = 1) -> np.ndarray:
        """For each aligned face, the probability of each of `classes`."""
        return self.predictor.predict(self._views(self.features(crops, landmarks, n_jobs)), n_jobs, self.balance)

    def features(self, crops: np.ndarray, landmarks: np.ndarray, n_jobs: int | None = 1) -> Features:
        return read_with_base(self.sources, self.base, crops, landmarks, n_jobs)

    def staged_predict_proba(self, features: Features, n_jobs: int | None = 1) -> Iterator[np.ndarray]:
        """The probabilities after each layer, for faces that have been read already."""
        return self.predictor.stages(self._views(features), n_jobs, self.balance)

    def _views(self, features: Features) -> list[np.ndarray]:
        return [features[source] for source in self.sources] + ([features[BASE_OUTPUTS]] if self.base else [])

    def _all_sources(self) -> tuple[FeatureSource, ...]:
        return self.sources + (self.base._all_sources() if self.base else ())

    def _outputs(self, features: Features, n_jobs: int | None) -> np.ndarray:
        """For each face, bytes: the negative logarithm of each class's probability, then learned features."""
        if self.base:
            features = features | {BASE_OUTPUTS: self.base._outputs(features, n_jobs)}
        probabilities, learned = self.predictor.summary(self._views(features), n_jobs)
        surprises = np.rint(-LEVELS_A_NAT * log_probabilities(probabilities)).clip(0, 255)
        return np.hstack([surprises.astype(np.uint8), learned])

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


def read_with_base(
    sources: Sequence[FeatureSource],
    base: FaceModel | None,
    crops: np.ndarray,
    landmarks: np.ndarray,
    n_jobs: int | None,
) -> Features:
    """A source that both read is read once."""
    if base is None:
        return read_features(sources, crops, landmarks, n_jobs)
    features = read_features(list(dict.fromkeys([*sources, *base._all_sources()])), crops, landmarks, n_jobs)
    return {**{source: features[source] for source in sources}, BASE_OUTPUTS: base._outputs(features, n_jobs)}


def checked_balance(balance: float) -> float:
    if not 0 <= balance <= 1:
        raise FacegroveError(f"The balance must be from 0 to 1, not {balance}.")
    return balance
