"""A recipe, and training a model by it."""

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
from facegrove.deep.cascade.regressor import CascadeForestRegressor
from facegrove.deep.deep_forest import DeepForestClassifier
from facegrove.deep.regression.fitting import fit_deep_regression
from facegrove.deep.scanning.scanner import MultiGrainedScanner
from facegrove.deep.shares import as_shares
from facegrove.errors import FacegroveError
from facegrove.features.reading import Features, FeatureSource
from facegrove.model import BASE_OUTPUTS, FaceModel, RecipeRecord, base_views, read_with_base
from facegrove.recipes.learners import regression_cascade, small_set_learners, suited_learners
from facegrove.recipes.sources import FOR_CLASSES, FOR_TARGETS, useful_sources

_FACES_A_CLASS_TO_HOLD_OUT = 4  # With fewer, held-out scores are worse than chance and would mislead the cascade.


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
    base : FaceModel, optional
        A model to start from.
    """

    name: str
    sources: tuple[FeatureSource, ...]
    model: DeepForestClassifier
    base: FaceModel | None = None

    def with_settings(self, **settings: object) -> Recipe:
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
        return Recipe(name, sources, model, self.base)

    def with_learners(self, count: int) -> Recipe:
        """Give the same recipe with `count` learners a layer, repeating its own in turn."""
        learners = tuple(islice(cycle(small_set_learners(self.model.get_params()["cascade__learners"])), count))
        changed = self.with_settings(cascade__learners=learners)
        return changed if changed.name == self.name else replace(changed, name=f"{self.name}, {count} learners")

    def starting_from(self, base: FaceModel) -> Recipe:
        """Give the same recipe, with a cascade that also reads what `base` makes of each face."""
        return replace(self, base=base)

    def features(self, crops: np.ndarray, landmarks: np.ndarray, n_jobs: int | None = -1) -> Features:
        """Read the aligned faces. Nothing here is fitted, so one call serves every fold."""
        return read_with_base(self.sources, self.base, crops, landmarks, n_jobs)

    @single_threaded_blas
    def train(
        self,
        features: Features,
        labels: np.ndarray,
        classes: Sequence[str],
        groups: np.ndarray,
        seed: int,
        n_jobs: int | None = -1,
        shares: np.ndarray | None = None,
    ) -> FaceModel:
        """Fit a model. `labels` are places in `classes`, and the model has only the classes that they show.

        `shares` has each face's share of the votes for each of `classes`, to learn in place of its label.
        """
        # Held out whole, a class's only group could never be recognised, and the cascade would learn to avoid it.
        groups = np.unique(groups, return_inverse=True)[1]
        groups = np.where(is_in_lone_group(labels, groups), -1 - np.arange(len(groups)), groups)
        shown = np.unique(labels)
        trained = tuple(classes[label] for label in shown)
        sources = useful_sources(self.sources, FOR_CLASSES, features, labels, groups, seed)
        forest = clone(self.model).set_params(random_state=seed, n_jobs=n_jobs)
        if forest.cascade:
            forest.cascade.learners = suited_learners(forest.cascade.learners, len(labels), trained, self.base)
        forest._fit_views(
            [features[source] for source in sources],
            labels if shares is None else as_shares(shares[:, shown], axis=1),
            None,
            groups,
            unscanned=[features[BASE_OUTPUTS]] if self.base else [],
            holds_out=len(labels) >= _FACES_A_CLASS_TO_HOLD_OUT * len(shown),
        )
        record = RecipeRecord(self.name, self.sources, to_settings(self.model))
        return FaceModel(sources, forest._predictor, trained, forest._balance(), record, base=self.base)

    @single_threaded_blas
    def train_targets(
        self,
        features: Features,
        values: np.ndarray,
        targets: Sequence[str],
        groups: np.ndarray,
        seed: int,
        n_jobs: int | None = -1,
    ) -> FaceModel:
        """Fit a model that gives numbers. `values` has a row for each face, and a column for each of `targets`."""
        scanner, cascade = self.regression()
        if len(np.unique(groups)) < 2:  # A lone group cannot be held out, so its faces are, one by one.
            groups = np.arange(len(groups))
        sources = useful_sources(self.sources, FOR_TARGETS, features, values, groups, seed)
        views, unscanned = [features[source] for source in sources], base_views(features, self.base, for_targets=True)
        predictor = fit_deep_regression(scanner, cascade, views, unscanned, values, groups, seed, n_jobs)
        record = RecipeRecord(self.name, self.sources, to_settings(self.model))
        return FaceModel(sources, predictor, (), 0.0, record, base=self.base, targets=tuple(targets))

    def regression(self) -> tuple[MultiGrainedScanner, CascadeForestRegressor]:
        """The recipe's scanner, and its cascade for numbers."""
        if self.model.scanner is None or set(self.model.scanner.kinds) != {"linear"}:
            raise FacegroveError(f"The {self.name} recipe learns only classes. For numbers, use the default recipe.")
        return self.model.scanner, regression_cascade(self.model.cascade or CascadeForestClassifier())

    @classmethod
    def of(cls, model: FaceModel) -> Recipe:
        return cls(model.recipe.name, model.recipe.sources, restored(model.recipe.model), model.base)
