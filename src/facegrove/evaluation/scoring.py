"""Training and scoring one fold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from time import perf_counter

import numpy as np

from facegrove._utils.parallel import single_threaded_blas
from facegrove.deep.regression.joint_ridge import tuned_ridge_predictions
from facegrove.evaluation.baselines import BASELINES
from facegrove.evaluation.protocols import Fold
from facegrove.features.reading import Features, take
from facegrove.recipes import Recipe


@dataclass(frozen=True, eq=False)
class Inputs:
    """One row per image. Nothing here is fitted, so every fold shares it."""

    features: Features
    hog: np.ndarray
    """Empty where no baseline is scored."""
    labels: np.ndarray
    shares: np.ndarray | None
    """Each class's share of the votes, which the deep forest learns. The baselines learn the labels."""
    groups: np.ndarray
    classes: tuple[str, ...]
    values: np.ndarray
    targets: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class FoldScore:
    staged: np.ndarray
    """Probabilities of shape (kept layers, test images, classes). The last layer's are the answer."""
    layer_scores: Sequence[float]
    """Out-of-fold accuracy on the training images, for every layer grown."""
    fit_seconds: float | None = None
    baselines: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Each baseline's predicted labels."""


@dataclass(frozen=True, eq=False)
class TargetScore:
    predicted: np.ndarray
    """Shaped (test images, targets), as each baseline's are."""
    fit_seconds: float | None = None
    baselines: Mapping[str, np.ndarray] = field(default_factory=dict)


@single_threaded_blas
def score_target_fold(inputs: Inputs, fold: Fold, recipe: Recipe, baselines: Sequence[str], n_jobs: int) -> TargetScore:
    """The one baseline is ridge regression on all that the model reads."""
    values, groups = inputs.values[fold.train], inputs.groups[fold.train]
    trained, tested = take(inputs.features, fold.train), take(inputs.features, fold.test)
    start = perf_counter()
    model = recipe.train_targets(trained, values, inputs.targets, groups, fold.seed, n_jobs)
    fit_seconds, predicted = perf_counter() - start, {}
    if baselines:
        views, new_views = model.views(trained), model.views(tested)
        predicted["ridge"] = tuned_ridge_predictions(views, values, groups, new_views, fold.seed, n_jobs)
    return TargetScore(model.predict_values(tested, n_jobs), fit_seconds, predicted)


@single_threaded_blas
def score_fold(inputs: Inputs, fold: Fold, recipe: Recipe, baselines: Sequence[str], n_jobs: int) -> FoldScore:
    labels, groups = inputs.labels[fold.train], inputs.groups[fold.train]
    trained, tested = take(inputs.features, fold.train), take(inputs.features, fold.test)
    shares = None if inputs.shares is None else inputs.shares[fold.train]
    start = perf_counter()
    model = recipe.train(trained, labels, inputs.classes, groups, fold.seed, n_jobs, shares=shares)
    fit_seconds = perf_counter() - start

    # The model has a column only for the classes that it was trained on.
    stages = list(model.staged_predict_proba(tested, n_jobs))
    staged = np.zeros((len(stages), len(fold.test), len(inputs.classes)))
    staged[:, :, np.unique(labels)] = stages

    def table(features: Features, rows: np.ndarray, reads: str) -> np.ndarray:
        if reads == "hog":
            return inputs.hog[rows]
        return np.hstack([features[source].reshape(len(rows), -1) for source in model.sources])

    predicted = {}
    for name in baselines:
        reads, baseline = BASELINES[name].reads, BASELINES[name].build(len(labels), fold.seed, n_jobs)
        predicted[name] = baseline.fit(table(trained, fold.train, reads), labels).predict(
            table(tested, fold.test, reads)
        )
    return FoldScore(staged, model.layer_scores, fit_seconds, predicted)
