"""Honest layer scores, where held-out ones could be flattered: from groups that nothing fitted has seen.

A row's label is in the held-out outputs of the other rows, and missing from its own. A linear learner that is free to
weight those outputs recovers it from that, and so does a forest where rows are alike. Both then score well on noise.
"""

from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone, is_classifier

from facegrove.deep.folds import assign_folds
from facegrove.deep.inputs import Validation
from facegrove.deep.logistic import LogisticLearner
from facegrove.forest.base import Forest
from facegrove.forest.inputs import encode_targets, encode_values, generator_from
from facegrove.forest.planting import Targets

_ONE_GROUP_IN = 5


class Rehearsal(NamedTuple):
    layer_scores: list[float]
    """Empty if there were too few groups to hold any back."""
    depth: int


def could_recover_labels(learners: list[Any]) -> bool:
    return not all(isinstance(learner, Forest | LogisticLearner) for learner in learners)


def gains_beyond_chance(first_score: float, later_score: float, n_rows: int) -> bool:
    """A count of mistakes varies by about its square root. R² is treated as accuracy is."""
    return later_score - first_score > (max(1 - first_score, 0) / n_rows) ** 0.5


def rehearse(
    estimator: Any, X: np.ndarray, y: np.ndarray, sample_weight: Any, groups: Any, **options: Any
) -> Rehearsal:
    """Grow a copy of a cascade or a deep forest on most of the groups, and score its layers on the rest."""
    if is_classifier(estimator):
        _, targets = encode_targets(y, sample_weight, groups)
    else:
        targets = encode_values(y, sample_weight, groups)
    held = _held_back(targets, generator_from(estimator.random_state))
    if np.count_nonzero(targets.weights[held]) < 2:
        return Rehearsal([], 1)
    validation = Validation(X[held], y[held], targets.weights[held])
    copy = clone(estimator).grow(
        X[~held], y[~held], targets.weights[~held], targets.groups[~held], validation, **options
    )
    cascade = getattr(copy, "cascade_", copy)
    return Rehearsal(cascade.layer_scores_.tolist(), cascade.n_layers_ - (cascade.predictor is not None))


def _held_back(targets: Targets, rng: np.random.Generator) -> np.ndarray:
    """Which rows. A class that would be left with under two groups keeps all of them, so that folds can learn it."""
    held = assign_folds(targets, _ONE_GROUP_IN, rng) == 0
    labels = targets.labels if targets.n_classes else np.zeros_like(targets.groups)
    pairs_left = np.unique((labels * len(labels) + targets.groups)[~held])
    is_scarce = np.bincount(pairs_left // len(labels), minlength=labels.max() + 1) < 2
    return held & ~np.isin(targets.groups, targets.groups[is_scarce[labels]])
