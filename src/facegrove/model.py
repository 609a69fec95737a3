"""The model: faces in, probabilities or values out. It is what is saved, and it needs no scikit-learn."""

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
from facegrove._utils.options import option
from facegrove.deep.cascade.predictor import log_probabilities
from facegrove.deep.predictor import DeepForestPredictor
from facegrove.deep.regression.predictor import DeepRegressionPredictor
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


@stored_as(
    "face_model",
    "sources",
    "predictor",
    "classes",
    "balance",
    "recipe",
    "training",
    "digests",
    "scope",
    "base",
    "targets",
)
@dataclass(frozen=True, eq=False)
class FaceModel:
    sources: tuple[FeatureSource, ...]
    """Those of the recipe's sources that training kept."""
    predictor: DeepForestPredictor | DeepRegressionPredictor
    classes: tuple[str, ...]
    """Empty in a model of `targets`."""
    balance: float
    recipe: RecipeRecord
    training: dict[str, Any] = field(default_factory=dict)
    """Counts and settings, to show to users."""
    digests: np.ndarray | None = None
    """Of the training pictures. Models of format 1 have none."""
    scope: Scope = field(default_factory=Scope)
    """The turned or covered faces that it labels, having been trained on such."""
    base: FaceModel | None = None
    """The model that it started from, and whose outputs it reads."""
    targets: tuple[str, ...] = ()
    """The names of the numbers that it gives in place of a class."""

    def predict_proba(self, crops: np.ndarray, landmarks: np.ndarray, n_jobs: int | None = 1) -> np.ndarray:
        """For each aligned face, the probability of each of `classes`."""
        return self._classifier.predict(self.views(self.features(crops, landmarks, n_jobs)), n_jobs, self.balance)

    def predict_values(self, features: Features, n_jobs: int | None = 1) -> np.ndarray:
        """For each face that has been read already, a value for each of `targets`."""
        if not isinstance(self.predictor, DeepRegressionPredictor):
            raise FacegroveError("This model gives classes, not numbers.")
        return self.predictor.predict(self.views(features), n_jobs)

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """Each target's lowest and highest value in training, between which it is predicted."""
        if not isinstance(self.predictor, DeepRegressionPredictor):
            return {}
        bounds = zip(self.predictor.lowest.tolist(), self.predictor.highest.tolist(), strict=True)
        return dict(zip(self.targets, bounds, strict=True))

    @property
    def _classifier(self) -> DeepForestPredictor:
        if not isinstance(self.predictor, DeepForestPredictor):
            raise FacegroveError("This model gives numbers, not classes.")
        return self.predictor

    def features(self, crops: np.ndarray, landmarks: np.ndarray, n_jobs: int | None = 1) -> Features:
        return read_with_base(self.sources, self.base, crops, landmarks, n_jobs)

    def staged_predict_proba(self, features: Features, n_jobs: int | None = 1) -> Iterator[np.ndarray]:
        """The probabilities after each layer, for faces that have been read already."""
        return self._classifier.stages(self.views(features), n_jobs, self.balance)

    def views(self, features: Features) -> list[np.ndarray]:
        """Those of the features that its predictor reads, in order."""
        return [features[source] for source in self.sources] + base_views(features, self.base, bool(self.targets))

    def _all_sources(self) -> tuple[FeatureSource, ...]:
        return self.sources + (self.base._all_sources() if self.base else ())

    def _outputs(self, features: Features, n_jobs: int | None) -> np.ndarray:
        """For each face, bytes: the negative logarithm of each class's probability, then learned features.

        A model of targets gives its values in place of the logarithms.
        """
        if self.base:
            features = features | {BASE_OUTPUTS: self.base._outputs(features, n_jobs)}
        if isinstance(self.predictor, DeepRegressionPredictor):
            return self.predictor.summary(self.views(features), n_jobs)
        probabilities, learned = self.predictor.summary(self.views(features), n_jobs)
        surprises = np.rint(-LEVELS_A_NAT * log_probabilities(probabilities)).clip(0, 255)
        return np.hstack([surprises.astype(np.uint8), learned])

    def with_balance(self, balance: float | None) -> FaceModel:
        """None keeps the model's own."""
        if balance is None:
            return self
        self.check_has_classes("balance")
        return replace(self, balance=checked_balance(balance))

    def check_has_classes(self, keyword: str) -> None:
        """Refuse an option that means nothing for numbers."""
        if self.targets:
            raise FacegroveError(f"{option(keyword)} needs classes, and this model gives numbers.")

    @property
    def layer_scores(self) -> list[float]:
        return self._classifier.cascade.layer_scores.tolist()

    def describe(self) -> dict[str, Any]:
        if isinstance(self.predictor, DeepRegressionPredictor):
            cascades, bounds = self.predictor.cascades, self.ranges.items()
            depth = {
                "targets": {name: {"lowest": low, "highest": high} for name, (low, high) in bounds},
                "layers": max(len(cascade.layers) for cascade in cascades),
                "layer_scores": [cascade.layer_scores.tolist() for cascade in cascades],
            }
        else:
            depth = {"layers": len(self.predictor.cascade.layers), "layer_scores": self.layer_scores}
        return {
            "recipe": self.recipe.name,
            "classes": list(self.classes),
            "features": [type(source).__name__.lower() for source in self.sources],
            **depth,
            **self.training,
            "balance": self.balance,
        }

    def save(self, path: str | os.PathLike[str]) -> None:
        model_file.save(self, Path(path))

    @staticmethod
    def load(path: str | os.PathLike[str] = BUNDLED) -> FaceModel:
        return model_file.load(BUNDLED_FILE if str(path) == BUNDLED else Path(path), "face_model")


def base_views(features: Features, base: FaceModel | None, for_targets: bool) -> list[np.ndarray]:
    """For targets, the base's few answers stand apart from its many features, so that each gets its own weight."""
    if base is None:
        return []
    outputs = features[BASE_OUTPUTS]
    return np.hsplit(outputs, [len(base.classes or base.targets)]) if for_targets else [outputs]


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
