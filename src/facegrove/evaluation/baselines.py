"""Simpler methods, scored on the same folds and crops as the deep forest."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from skimage.feature import hog
from sklearn.ensemble import AdaBoostClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from facegrove.deep.linear.logistic import LogisticLearner
from facegrove.errors import FacegroveError
from facegrove.features.pixels import equalised
from facegrove.forest.classifier import ForestClassifier
from facegrove.progress import track


@dataclass(frozen=True)
class Baseline:
    title: str
    reads: Literal["hog", "recipe"]
    """HOG features, or the features that the recipe's scanner reads."""
    build: Callable[[int, int, int], Any]
    """Makes an unfitted classifier from the number of training images, a seed and a number of jobs."""


def hog_features(crops: np.ndarray) -> np.ndarray:
    """1,764 values a face: 9 orientations, 8-pixel cells and 2×2 blocks on the 64×64 equalised crop."""
    rows = [
        hog(equalised(crop, 64), orientations=9, pixels_per_cell=(8, 8), cells_per_block=(2, 2)).astype(np.float32)
        for crop in track(crops, "HOG features")
    ]
    return np.stack(rows)


def hog_classifier(n_images: int, seed: int = 0, n_jobs: int = 1) -> Pipeline:
    """A linear SVM to train on about `n_images` faces. It uses one thread."""
    # C multiplies a sum over the images. Dividing by their number suits small posed sets and large noisy ones alike.
    return make_pipeline(StandardScaler(), LinearSVC(C=0.3 / n_images, dual=True, tol=0.01, random_state=seed))


def _logistic(n_images: int, seed: int, n_jobs: int) -> LogisticLearner:
    return LogisticLearner()


def _random_forest(n_images: int, seed: int, n_jobs: int) -> ForestClassifier:
    return ForestClassifier(n_estimators=500, kind="random", n_jobs=n_jobs, random_state=seed)


def _decision_tree(n_images: int, seed: int, n_jobs: int) -> DecisionTreeClassifier:
    return DecisionTreeClassifier(random_state=seed)


def _adaboost(n_images: int, seed: int, n_jobs: int) -> AdaBoostClassifier:
    # Stumps are too weak for many classes, and a search of every pixel would outlast the deep forest.
    tree = DecisionTreeClassifier(max_depth=4, max_features="sqrt")
    return AdaBoostClassifier(tree, n_estimators=200, random_state=seed)


BASELINES = {
    "hog_svm": Baseline("HOG + linear SVM", "hog", hog_classifier),
    "logistic": Baseline("Logistic regression", "recipe", _logistic),
    "random_forest": Baseline("Random forest", "recipe", _random_forest),
    "decision_tree": Baseline("Decision tree", "recipe", _decision_tree),
    "adaboost": Baseline("AdaBoost", "recipe", _adaboost),
}
_CHOICES = {"default": ("hog_svm", "logistic"), "all": tuple(BASELINES), "none": ()}


def choose_baselines(choice: str) -> tuple[str, ...]:
    if choice not in _CHOICES:
        raise FacegroveError(f"Unknown baselines {choice!r}. Choose from {', '.join(_CHOICES)}.")
    return _CHOICES[choice]
