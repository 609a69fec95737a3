"""Named settings for the one pipeline."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from typing import cast

import numpy as np
from sklearn.base import clone

from facegrove._base.estimator import restored, to_settings
from facegrove._utils.parallel import single_threaded_blas
from facegrove.datasets.groups import is_in_lone_group
from facegrove.deep.cascade.classifier import CascadeForestClassifier
from facegrove.deep.cascade.learners import is_our_forest
from facegrove.deep.deep_forest import DeepForestClassifier
from facegrove.deep.linear.logistic import LogisticLearner
from facegrove.deep.scanning.scanner import MultiGrainedScanner
from facegrove.errors import FacegroveError
from facegrove.features.orientations import Asymmetry, Orientations
from facegrove.features.pixels import Pixels
from facegrove.features.reading import Features, FeatureSource, read_features
from facegrove.features.sides import classes_differ_by_side
from facegrove.forest.classifier import ForestClassifier
from facegrove.model import FaceModel, RecipeRecord


@dataclass(frozen=True)
class Recipe:
    """What is read from each face, and the deep forest that learns from it.

    Attributes
    ----------
    name : str
    sources : tuple
        Feature sources. Each gets a copy of the model's scanner, and one cascade reads them all.
    model : DeepForestClassifier
        Unfitted.
    """

    name: str
    sources: tuple[FeatureSource, ...]
    model: DeepForestClassifier

    def with_settings(self, **settings: object) -> "Recipe":
        """Give the same recipe with other settings, and a name that says which.

        Parameters
        ----------
        **settings
            `sources`, or the model's parameters as `set_params` takes them, such as `cascade__n_estimators`,
            which sets the trees in each of a layer's forests.

        Returns
        -------
        Recipe
        """
        present = self.model.get_params() | {"sources": self.sources}
        changes = [f"{key}={value!r}" for key, value in settings.items() if repr(value) != repr(present.get(key))]
        name = " ".join(", ".join([self.name, *changes]).split())
        sources = tuple(cast(Sequence[FeatureSource], settings.pop("sources", self.sources)))
        model = clone(self.model).set_params(**settings)
        if "cascade__n_estimators" in settings and "cascade__learners" not in settings:
            for forest in filter(is_our_forest, model.cascade.learners):
                forest.n_estimators = model.cascade.n_estimators
        return Recipe(name, sources, model)

    def with_learners(self, count: int) -> "Recipe":
        """Give the same recipe with `count` learners a layer, repeating its own in turn."""
        learners = tuple(islice(cycle(self.model.get_params()["cascade__learners"]), count))
        changed = self.with_settings(cascade__learners=learners)
        return changed if changed.name == self.name else replace(changed, name=f"{self.name}, {count} learners")

    def features(self, crops: np.ndarray, landmarks: np.ndarray, n_jobs: int | None = -1) -> Features:
        """Read the aligned faces. Nothing here is fitted, so one call serves every fold."""
        return read_features(self.sources, crops, landmarks, n_jobs)

    @single_threaded_blas
    def train(
        self,
        features: Features,
        labels: np.ndarray,
        classes: Sequence[str],
        groups: np.ndarray,
        seed: int,
        n_jobs: int | None = -1,
    ) -> FaceModel:
        """Fit a model. `labels` are places in `classes`, and the model has only the classes that they show."""
        # Held out whole, a class's only group could never be recognised, and the cascade would learn to avoid it.
        groups = np.unique(groups, return_inverse=True)[1]
        groups = np.where(is_in_lone_group(labels, groups), -1 - np.arange(len(groups)), groups)
        first, *others = self.sources
        sources = [first] + [
            source
            for source in others
            if not isinstance(source, Asymmetry)
            or classes_differ_by_side(features[first], features[source], labels, groups, seed)
        ]
        forest = clone(self.model).set_params(random_state=seed, n_jobs=n_jobs)
        forest._fit_views([features[source] for source in sources], labels, None, groups)
        record = RecipeRecord(self.name, self.sources, to_settings(self.model))
        trained = tuple(classes[label] for label in forest.classes_)
        return FaceModel(tuple(sources), forest._predictor, trained, forest._balance(), record)

    @classmethod
    def of(cls, model: FaceModel) -> "Recipe":
        return cls(model.recipe.name, model.recipe.sources, restored(model.recipe.model))


# scikit-learn's default penalty, on the cascade's 4,860 features.
_USUAL_LOGISTIC = LogisticLearner(C=4860)

# Faces of different people differ in many ways, so out-of-fold scores are sound, and no groups need be held out.
PAPER = Recipe(
    "paper",
    (Pixels(48),),
    DeepForestClassifier(
        MultiGrainedScanner((12, 17, 24), stride=2, pool_size=2, n_estimators=30, min_samples_leaf=10),
        CascadeForestClassifier(
            ("random", "random", "extra", _USUAL_LOGISTIC),
            n_estimators=500,
            cv=5,
            out_of_bag=False,
            validation_fraction=None,
        ),
    ),
)

DEFAULT = Recipe(
    "default",
    (Orientations(), Asymmetry()),
    DeepForestClassifier(
        MultiGrainedScanner((7, 11, 27), stride=4, kinds=("linear",), max_components=100, local_scores_until=4000),
        CascadeForestClassifier(
            (
                ForestClassifier(250, kind="random", class_weight="balanced"),
                ForestClassifier(250, kind="extra", class_weight="balanced"),
                LogisticLearner(C=10, class_weight="balanced"),
            ),
            n_estimators=250,
            out_of_bag=True,
            calibrated=True,
            validation_fraction=None,
            tol=0.005,
            patience=1,
        ),
        join_images=False,
    ),
)

RECIPES = {"default": DEFAULT, "paper": PAPER}


def get_recipe(recipe: str | Recipe) -> Recipe:
    """Look up a recipe.

    Parameters
    ----------
    recipe : {"default", "paper"} or Recipe

    Returns
    -------
    Recipe
    """
    if isinstance(recipe, Recipe):
        return recipe
    if recipe not in RECIPES:
        raise FacegroveError(f"There is no recipe called {recipe!r}. Choose {' or '.join(RECIPES)}.")
    return RECIPES[recipe]
