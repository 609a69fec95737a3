"""Named settings for the one pipeline."""

from dataclasses import dataclass, replace
from itertools import cycle, islice

import numpy as np
from sklearn.base import clone

from facegrove.deep import CascadeForestClassifier, DeepForestClassifier, MultiGrainedScanner
from facegrove.errors import FacegroveError
from facegrove.faces.channels import equalised
from facegrove.storage import storable


@storable
@dataclass(frozen=True)
class Recipe:
    name: str
    size: int
    model: DeepForestClassifier

    def features(self, crops: np.ndarray, landmarks: np.ndarray, n_jobs: int | None = -1) -> np.ndarray:
        """Bytes for each aligned face. Nothing here is fitted, so one call serves every fold."""
        return np.stack([equalised(crop, self.size) for crop in crops])

    def flat_features(self, features: np.ndarray) -> np.ndarray:
        return features.reshape(len(features), -1)

    def with_learners(self, count: int) -> "Recipe":
        """The same recipe with `count` learners a layer, repeating its own in turn."""
        learners = tuple(islice(cycle(self.model.get_params()["cascade__learners"]), count))
        return replace(self, model=clone(self.model).set_params(cascade__learners=learners))

    def build(self, seed: int, n_jobs: int | None = -1) -> DeepForestClassifier:
        return clone(self.model).set_params(random_state=seed, n_jobs=n_jobs)


PAPER = Recipe(
    "paper",
    48,
    DeepForestClassifier(
        MultiGrainedScanner((12, 17, 24), stride=2, pool_size=2, n_estimators=30, min_samples_leaf=10),
        CascadeForestClassifier(("random", "random", "extra", "logistic"), n_estimators=500, cv=5),
    ),
)

RECIPES = {"default": replace(PAPER, name="default"), "paper": PAPER}


def get_recipe(recipe: str | Recipe) -> Recipe:
    if isinstance(recipe, Recipe):
        return recipe
    if recipe not in RECIPES:
        raise FacegroveError(f"There is no recipe called {recipe!r}. Choose {' or '.join(RECIPES)}.")
    return RECIPES[recipe]
