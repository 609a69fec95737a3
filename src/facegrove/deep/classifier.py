"""The classification cascade as a scikit-learn estimator."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from facegrove.deep.blend import blend_held_out, fit_blend
from facegrove.deep.cascade import Cascade
from facegrove.deep.layer import Layer, Lesson, Outputs, joined, learner_vectors
from facegrove.deep.logistic import LogisticLearner
from facegrove.forest import ForestClassifier
from facegrove.forest.estimator import ProbabilisticClassifier
from facegrove.forest.inputs import encode_targets
from facegrove.forest.planting import KINDS, Targets
from facegrove.storage import storable


@storable
class CascadeForestClassifier(ProbabilisticClassifier, Cascade):
    """Grows layers while their held-out accuracy rises, and predicts with the mean of the best layer.

    Parameters
    ----------
    learners : a layer's learners: "random", "extra", "completely_random", "logistic", or a classifier to copy.
    n_estimators : the trees in each forest that is given by name.
    cv : the number of folds that give held-out class vectors.
    out_of_bag : fit each forest once and take its vectors out of bag. Other learners still use the folds.
    passes_on : "learners" gives the next layer each learner's output; "trees" each tree's, which needs the folds.
    keep_input : whether layers after the first read the input too. FTDRF passes on trees and drops the input.
    turns : lists of column numbers that feed the layers in turn, as gcForest's window sizes do; None for all columns.
    predictor : a learner to fit once, on the input and the best layer's output, that makes the final prediction.
    calibrated : in place of their mean, weight the learners and calibrate them from their held-out vectors.
    balance : from 0, expect the classes in their training shares, to 1, expect them equally often.
    max_layers : the most layers to grow.
    tol, patience : stop after `patience` layers in a row fail to beat the best score by more than `tol`.
    n_jobs : threads; -1 is every core. The model does not depend on it.
    random_state : the seed, which replaces the learners' own.

    Attributes
    ----------
    layer_scores_ : the held-out or validation accuracy of every layer grown.
    n_layers_ : how many of them were kept, plus one for a predictor.
    """

    def __init__(
        self,
        learners: Sequence[Any] = ("random", "extra"),
        *,
        n_estimators: int = 200,
        cv: int = 5,
        out_of_bag: bool = True,
        passes_on: str = "learners",
        keep_input: bool = True,
        turns: Sequence[Sequence[int]] | None = None,
        predictor: Any = None,
        calibrated: bool = False,
        balance: float = 0.0,
        max_layers: int = 20,
        tol: float = 0.001,
        patience: int = 2,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.learners = learners
        self.n_estimators = n_estimators
        self.cv = cv
        self.out_of_bag = out_of_bag
        self.passes_on = passes_on
        self.keep_input = keep_input
        self.turns = turns
        self.predictor = predictor
        self.calibrated = calibrated
        self.balance = balance
        self.max_layers = max_layers
        self.tol = tol
        self.patience = patience
        self.n_jobs = n_jobs
        self.random_state = random_state

    def staged_predict_proba(self, X: Any) -> Iterator[np.ndarray]:
        """The probabilities after each layer that was kept."""
        for probabilities in self._stages(X):
            if self.balance:
                probabilities /= self.class_shares_.clip(1e-12) ** self.balance
                probabilities /= probabilities.sum(axis=1, keepdims=True)
            yield probabilities

    def staged_predict(self, X: Any) -> Iterator[np.ndarray]:
        return (self.classes_[probabilities.argmax(axis=1)] for probabilities in self.staged_predict_proba(X))

    def predict_proba(self, X: Any) -> np.ndarray:
        return deque(self.staged_predict_proba(X), maxlen=1).pop()

    def _named_learners(self) -> dict[str, Any]:
        forests = {kind: ForestClassifier(self.n_estimators, kind=kind) for kind in KINDS}
        return {**forests, "logistic": LogisticLearner()}

    def _encode(self, y: np.ndarray, sample_weight: Any, groups: Any) -> Targets:
        self.classes_, targets = encode_targets(y, sample_weight, groups)
        self.class_shares_ = np.bincount(targets.labels, targets.weights) / targets.weights.sum()
        return targets

    def _join(self, X: np.ndarray, voices: np.ndarray) -> np.ndarray:
        return joined(X, voices)

    def _calibrate(self, layer: Layer, outputs: Outputs, lesson: Lesson) -> np.ndarray:
        if not self.calibrated:
            return super()._calibrate(layer, outputs, lesson)
        vectors = learner_vectors(outputs)
        layer.blend = fit_blend(vectors, lesson.targets)
        return blend_held_out(vectors, lesson.targets, lesson.folds)

    def _score(self, predictions: np.ndarray, y: np.ndarray, weights: np.ndarray | None) -> float:
        if set(self.classes_.tolist()).isdisjoint(y):
            raise ValueError(f"y_val holds none of the classes in y, which are {self.classes_.tolist()}.")
        return float(np.average(self.classes_[predictions.argmax(axis=1)] == y, weights=weights))
