"""One layer of a cascade: its learners, and the held-out class vectors they give their training rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from facegrove.deep.blend import Blend
from facegrove.deep.logistic import LogisticLearner
from facegrove.forest import ForestClassifier
from facegrove.forest.planting import Targets
from facegrove.parallel import thread_count, thread_map
from facegrove.progress import track
from facegrove.storage import storable


@storable
@dataclass
class Layer:
    learners: list[list[Any]]
    """For each learner, its fitted copies: one a fold, or a single one if it was scored out of bag."""
    n_classes: int
    blend: Blend | None = None

    def combined(self, vectors: np.ndarray) -> np.ndarray:
        return vectors.mean(axis=1) if self.blend is None else self.blend(vectors)

    def class_vectors(self, X: np.ndarray, n_jobs: int | None) -> np.ndarray:
        """Shaped (rows, learners, classes)."""

        def average(copies: list[Any]) -> np.ndarray:
            return np.mean([_all_classes(copy, X, self.n_classes) for copy in copies], axis=0)

        return np.stack(list(thread_map(average, self.learners, n_jobs if len(X) > 1 else 1)), axis=1)


def fit_layer(
    learners: list[Any],
    X: np.ndarray,
    n_votes: int,
    targets: Targets,
    folds: np.ndarray,
    out_of_bag: bool,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> tuple[Layer, np.ndarray]:
    """Also returns class vectors for `X`, each from learners that never saw its row's group.

    The last `n_votes` columns of `X` are the vectors of the layer before.
    """
    layer = Layer([[] for _ in learners], targets.n_classes)
    vectors = np.empty((len(X), len(learners), targets.n_classes))
    tasks = [
        (place, fold, seeded(learner, rng))
        for place, learner in enumerate(learners)
        for fold in ([None] if out_of_bag and isinstance(learner, ForestClassifier) else np.unique(folds))
    ]

    def fit(task: tuple[int, int | None, Any]) -> tuple[int, Any]:
        place, fold, learner = task
        if fold is None:
            learner.set_params(oob_score=True, n_jobs=max(1, thread_count(n_jobs) // len(tasks)))
            _fit_rows(learner, X, n_votes, targets, slice(None))
            vectors[:, place] = vars(learner).pop("oob_decision_function_")
        else:
            _fit_rows(learner, X, n_votes, targets, folds != fold)
            vectors[folds == fold, place] = _all_classes(learner, X[folds == fold], targets.n_classes)
        return place, learner

    for place, learner in track(thread_map(fit, tasks, n_jobs), "Growing a layer", len(tasks)):
        layer.learners[place].append(learner)
    return layer, vectors


def seeded(estimator: Any, rng: np.random.Generator) -> Any:
    """An unfitted copy with a fresh seed wherever it takes one."""
    names = [name for name in estimator.get_params() if name.split("__")[-1] == "random_state"]
    return clone(estimator).set_params(**{name: int(rng.integers(2**31)) for name in names})


def _fit_rows(learner: Any, X: np.ndarray, n_votes: int, targets: Targets, rows: np.ndarray | slice) -> None:
    extras = {"groups": targets.groups[rows]} if has_fit_parameter(learner, "groups") else {}
    if isinstance(learner, LogisticLearner):
        extras["votes_for"] = np.arange(n_votes) % targets.n_classes
    if np.ptp(targets.weights) > 0:
        extras["sample_weight"] = targets.weights[rows]
    learner.fit(X[rows], targets.labels[rows], **extras)


def _all_classes(learner: Any, X: np.ndarray, n_classes: int) -> np.ndarray:
    """Probabilities with a column of zeros for each class that the learner's folds lacked."""
    probabilities = np.zeros((len(X), n_classes))
    probabilities[:, learner.classes_] = learner.predict_proba(X)
    return probabilities


def joined(X: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Rows of features with class vectors after them, as whole numbers to 255: a table of bytes stays one."""
    return np.hstack([X.reshape(len(X), -1), np.rint(vectors.reshape(len(X), -1) * 255).astype(np.uint8)])
