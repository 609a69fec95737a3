"""Simpler methods, scored on the same folds and crops as the deep forest."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from skimage.feature import hog
from sklearn.ensemble import AdaBoostClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from facegrove.deep.logistic import LogisticLearner
from facegrove.errors import FacegroveError
from facegrove.faces.channels import equalised
from facegrove.forest import ForestClassifier
from facegrove.progress import track


@dataclass(frozen=True)
class Baseline:
    title: str
    reads: Literal["hog", "recipe"]
    """HOG features, or the features that the recipe's scanner reads."""
    build: Callable[[int, int], Any]
    """Makes an unfitted classifier from a seed and a number of jobs."""


def hog_features(crops: np.ndarray) -> np.ndarray:
    """1,764 values a face: 9 orientations, 8-pixel cells and 2×2 blocks on the 64×64 equalised crop."""
    rows = [
        hog(equalised(crop, 64), orientations=9, pixels_per_cell=(8, 8), cells_per_block=(2, 2)).astype(np.float32)
        for crop in track(crops, "HOG features")
    ]
    return np.stack(rows)


def hog_classifier(seed: int = 0) -> LinearSVC:
    return LinearSVC(C=0.1, random_state=seed)


def _adaboost(seed: int) -> AdaBoostClassifier:
    # Stumps are too weak for many classes, and a search of every pixel would outlast the deep forest.
    return AdaBoostClassifier(
        DecisionTreeClassifier(max_depth=4, max_features="sqrt"), n_estimators=200, random_state=seed
    )


BASELINES = {
    "hog_svm": Baseline("HOG + linear SVM", "hog", lambda seed, n_jobs: hog_classifier(seed)),
    "logistic": Baseline("Logistic regression", "recipe", lambda seed, n_jobs: LogisticLearner()),
    "random_forest": Baseline(
        "Random forest",
        "recipe",
        lambda seed, n_jobs: ForestClassifier(n_estimators=500, kind="random", n_jobs=n_jobs, random_state=seed),
    ),
    "decision_tree": Baseline(
        "Decision tree", "recipe", lambda seed, n_jobs: DecisionTreeClassifier(random_state=seed)
    ),
    "adaboost": Baseline("AdaBoost", "recipe", lambda seed, n_jobs: _adaboost(seed)),
}
_CHOICES = {"default": ("hog_svm", "logistic"), "all": tuple(BASELINES), "none": ()}


def choose_baselines(choice: str) -> tuple[str, ...]:
    if choice not in _CHOICES:
        raise FacegroveError(f"Unknown baselines {choice!r}. Choose from {', '.join(_CHOICES)}.")
    return _CHOICES[choice]
