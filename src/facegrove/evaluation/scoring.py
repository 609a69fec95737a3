"""Training and scoring one fold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from time import perf_counter

import numpy as np

from facegrove.evaluation.baselines import BASELINES
from facegrove.evaluation.protocols import Fold
from facegrove.parallel import single_threaded_blas
from facegrove.recipes import Recipe


@dataclass(frozen=True, eq=False)
class Inputs:
    """One row per image. Nothing here is fitted, so every fold shares it."""

    features: np.ndarray
    hog: np.ndarray
    """Empty where no baseline is scored."""
    labels: np.ndarray
    groups: np.ndarray
    n_classes: int


@dataclass(frozen=True, eq=False)
class FoldScore:
    staged: np.ndarray
    """Probabilities of shape (kept layers, test images, classes). The last layer's are the answer."""
    layer_scores: Sequence[float]
    """Out-of-fold accuracy on the training images, for every layer grown."""
    fit_seconds: float | None = None
    baselines: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Each baseline's predicted labels."""


@single_threaded_blas
def score_fold(inputs: Inputs, fold: Fold, recipe: Recipe, baselines: Sequence[str], n_jobs: int) -> FoldScore:
    labels, groups = inputs.labels[fold.train], inputs.groups[fold.train]
    start = perf_counter()
    recipe, columns = recipe.suited_to(inputs.features[fold.train], labels, groups, fold.seed)
    features = inputs.features[:, :, columns]
    model = recipe.train(features[fold.train], labels, groups, fold.seed, n_jobs)
    fit_seconds = perf_counter() - start

    # The model has a column only for the classes that it was trained on.
    staged = np.zeros((model.n_layers_, len(fold.test), inputs.n_classes))
    staged[:, :, model.classes_] = list(model.staged_predict_proba(features[fold.test]))

    predicted = {}
    for name in baselines:
        rows = inputs.hog if BASELINES[name].reads == "hog" else features.reshape(len(inputs.labels), -1)
        baseline = BASELINES[name].build(len(labels), fold.seed, n_jobs).fit(rows[fold.train], labels)
        predicted[name] = baseline.predict(rows[fold.test])
    return FoldScore(staged, list(model.layer_scores_), fit_seconds, predicted)
