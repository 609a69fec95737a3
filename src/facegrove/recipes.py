"""Named settings for the one pipeline."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from typing import Any, cast

import numpy as np
from sklearn.base import clone

from facegrove._base.estimator import restored, to_settings
from facegrove._utils.parallel import single_threaded_blas
from facegrove.datasets.groups import is_in_lone_group
from facegrove.deep.cascade.classifier import CascadeForestClassifier
from facegrove.deep.cascade.given_votes import GivenVotes
from facegrove.deep.cascade.learners import is_our_forest
from facegrove.deep.cascade.regressor import CascadeForestRegressor
from facegrove.deep.deep_forest import DeepForestClassifier
from facegrove.deep.linear.logistic import LogisticLearner
from facegrove.deep.perceptron.learner import PerceptronLearner
from facegrove.deep.regression.fitting import fit_deep_regression
from facegrove.deep.regression.joint_ridge import adds_to_ridge
from facegrove.deep.scanning.scanner import MultiGrainedScanner
from facegrove.deep.shares import as_shares
from facegrove.errors import FacegroveError
from facegrove.features.activations import Activations
from facegrove.features.orientations import Asymmetry, Orientations
from facegrove.features.pixels import Pixels
from facegrove.features.reading import Features, FeatureSource
from facegrove.features.selection import adds_to_scores, classes_differ_by_side
from facegrove.forest.classifier import ForestClassifier
from facegrove.forest.regressor import ForestRegressor
from facegrove.model import BASE_OUTPUTS, LEVELS_A_NAT, FaceModel, RecipeRecord, base_views, read_with_base

_SOURCE_TESTS = {Asymmetry: classes_differ_by_side, Activations: adds_to_scores}
_FACES_A_CLASS_TO_HOLD_OUT = 4  # With fewer, held-out scores are worse than chance and would mislead the cascade.
_FACES_FOR_PERCEPTRON = 2000  # On fewer it adds time and nothing else.
_LEAST_GAIN_IN_R2 = 0.02  # Held-out scores creep up with depth by less than this, and new faces gain nothing.
_BASE_POWER = 0.6  # Forests on few faces are less sure than a base is, and a layer expects its learners to be alike.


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
        return Recipe(name, sources, model, self.base)

    def with_learners(self, count: int) -> "Recipe":
        """Give the same recipe with `count` learners a layer, repeating its own in turn."""
        learners = tuple(islice(cycle(self._small_set_learners()), count))
        changed = self.with_settings(cascade__learners=learners)
        return changed if changed.name == self.name else replace(changed, name=f"{self.name}, {count} learners")

    def starting_from(self, base: FaceModel) -> "Recipe":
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
        trained, sources = (
            tuple(classes[label] for label in shown),
            self._useful_sources(features, labels, groups, seed),
        )
        forest = clone(self.model).set_params(random_state=seed, n_jobs=n_jobs)
        if forest.cascade:
            forest.cascade.learners = self._learners(len(labels), trained)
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
        first, *others = self.sources
        sources = (
            first,
            *(
                source
                for source in others
                if not isinstance(source, Asymmetry)
                or adds_to_ridge(features[first], features[source], values, groups, seed)
            ),
        )
        views, unscanned = [features[source] for source in sources], base_views(features, self.base, for_targets=True)
        predictor = fit_deep_regression(scanner, cascade, views, unscanned, values, groups, seed, n_jobs)
        record = RecipeRecord(self.name, self.sources, to_settings(self.model))
        return FaceModel(sources, predictor, (), 0.0, record, base=self.base, targets=tuple(targets))

    def regression(self) -> tuple[MultiGrainedScanner, CascadeForestRegressor]:
        """The recipe's scanner, and a cascade for numbers that is sized after its own."""
        scanner, cascade = self.model.scanner, self.model.cascade or CascadeForestClassifier()
        if scanner is None or set(scanner.kinds) != {"linear"}:
            raise FacegroveError(f"The {self.name} recipe learns only classes. For numbers, use the default recipe.")
        forests = [
            ForestRegressor(
                max(1, cascade.n_estimators // 2),  # Every target has forests of its own.
                kind=kind,
                max_features=share,
                min_samples_leaf=2,
                min_weight_fraction_leaf=_LEAST_LEAF,
            )
            for kind, share in (("random", 0.1), ("extra", 0.3))
        ]
        stopping = {name: getattr(cascade, name) for name in ("cv", "max_layers", "patience")}
        return scanner, CascadeForestRegressor(forests, validation_fraction=None, tol=_LEAST_GAIN_IN_R2, **stopping)

    def _useful_sources(
        self, features: Features, labels: np.ndarray, groups: np.ndarray, seed: int
    ) -> tuple[FeatureSource, ...]:
        def is_useful(source: FeatureSource) -> bool:
            test = _SOURCE_TESTS.get(type(source))
            return not test or test(features[first], features[source], labels, groups, seed)

        first, *others = self.sources
        return first, *filter(is_useful, others)

    def _learners(self, n_faces: int, classes: Sequence[str]) -> list[Any]:
        own = (
            self._small_set_learners()
            if n_faces < _FACES_FOR_PERCEPTRON
            else self.model.get_params()["cascade__learners"]
        )
        return [*own, *(_base_votes(self.base, classes) if self.base else [])]

    def _small_set_learners(self) -> Sequence[Any]:
        learners = self.model.get_params()["cascade__learners"]
        return [learner for learner in learners if not isinstance(learner, PerceptronLearner)] or learners

    @classmethod
    def of(cls, model: FaceModel) -> "Recipe":
        return cls(model.recipe.name, model.recipe.sources, restored(model.recipe.model), model.base)


def _base_votes(base: FaceModel, classes: Sequence[str]) -> list[GivenVotes]:
    """A learner that repeats the base's votes for the classes that it has, and gives any other an even share."""
    is_same = np.array([[own == name for name in classes] for own in base.classes])
    if not is_same.any():
        return []
    intercept = np.where(is_same.any(axis=0), 0, -np.log(len(classes)))
    return [GivenVotes(np.arange(len(is_same)), -_BASE_POWER / LEVELS_A_NAT * is_same, _BASE_POWER * intercept)]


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

_LEAST_LEAF = 0.002  # It bounds a tree at 500 leaves, so that a model stays small however large its set.

DEFAULT = Recipe(
    "default",
    (Orientations(), Asymmetry(), Activations()),
    DeepForestClassifier(
        MultiGrainedScanner((7, 11, 27), stride=4, kinds=("linear",), max_components=50, local_scores_until=4000),
        CascadeForestClassifier(
            (
                ForestClassifier(250, kind="random", min_weight_fraction_leaf=_LEAST_LEAF, class_weight="balanced"),
                ForestClassifier(250, kind="extra", min_weight_fraction_leaf=_LEAST_LEAF, class_weight="balanced"),
                LogisticLearner(C=10, class_weight="balanced"),
                PerceptronLearner(),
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
