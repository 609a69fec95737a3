"""A layer's learners, as they suit the training set's size, a base model, or numeric targets."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from facegrove.deep.cascade.classifier import CascadeForestClassifier
from facegrove.deep.cascade.given_votes import GivenVotes
from facegrove.deep.cascade.regressor import CascadeForestRegressor
from facegrove.deep.perceptron.learner import PerceptronLearner
from facegrove.forest.regressor import ForestRegressor
from facegrove.model import LEVELS_A_NAT, FaceModel

LEAST_LEAF = 0.002
"""It bounds a tree at 500 leaves, so that a model stays small however large its set."""
_FACES_FOR_PERCEPTRON = 2000  # On fewer it adds time and nothing else.
_LEAST_GAIN_IN_R2 = 0.02  # Held-out scores creep up with depth by less than this, and new faces gain nothing.
_BASE_POWER = 0.6  # Forests on few faces are less sure than a base is, and a layer expects its learners to be alike.


def suited_learners(learners: Sequence[Any], n_faces: int, classes: Sequence[str], base: FaceModel | None) -> list[Any]:
    own = small_set_learners(learners) if n_faces < _FACES_FOR_PERCEPTRON else learners
    return [*own, *(_base_votes(base, classes) if base else [])]


def small_set_learners(learners: Sequence[Any]) -> Sequence[Any]:
    return [learner for learner in learners if not isinstance(learner, PerceptronLearner)] or learners


def _base_votes(base: FaceModel, classes: Sequence[str]) -> list[GivenVotes]:
    """A learner that repeats the base's votes for the classes that it has, and gives any other an even share."""
    is_same = np.array([[own == name for name in classes] for own in base.classes])
    if not is_same.any():
        return []
    intercept = np.where(is_same.any(axis=0), 0, -np.log(len(classes)))
    return [GivenVotes(np.arange(len(is_same)), -_BASE_POWER / LEVELS_A_NAT * is_same, _BASE_POWER * intercept)]


def regression_cascade(cascade: CascadeForestClassifier) -> CascadeForestRegressor:
    """A cascade for numbers that is sized after one for classes."""
    forests = [
        ForestRegressor(
            max(1, cascade.n_estimators // 2),  # Every target has forests of its own.
            kind=kind,
            max_features=share,
            min_samples_leaf=2,
            min_weight_fraction_leaf=LEAST_LEAF,
        )
        for kind, share in (("random", 0.1), ("extra", 0.3))
    ]
    stopping = {name: getattr(cascade, name) for name in ("cv", "max_layers", "patience")}
    return CascadeForestRegressor(forests, validation_fraction=None, tol=_LEAST_GAIN_IN_R2, **stopping)
