"""The cascade: layers of learners, each reading the input and the class vectors of the layer before."""

from collections import deque
from collections.abc import Iterator, Sequence
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from facegrove.deep.blend import blend_held_out, fit_blend
from facegrove.deep.folds import assign_folds
from facegrove.deep.layer import Layer, fit_layer, joined
from facegrove.deep.logistic import LogisticLearner
from facegrove.forest import ForestClassifier
from facegrove.forest.estimator import ProbabilisticClassifier
from facegrove.forest.inputs import FEATURE_CHECKS, check_leaves_groups_out, encode_targets, generator_from
from facegrove.forest.planting import KINDS
from facegrove.parallel import single_threaded_blas
from facegrove.storage import storable


@storable
class CascadeForestClassifier(ProbabilisticClassifier):
    """Grows layers while their held-out accuracy rises, and predicts with the mean of the best layer.

    Parameters
    ----------
    learners : a layer's learners: "random", "extra", "completely_random", "logistic", or a classifier to copy.
    n_estimators : the trees in each forest that is given by name.
    cv : the number of folds that give held-out class vectors.
    out_of_bag : fit each forest once and take its vectors out of bag. Other learners still use the folds.
    calibrated : in place of their mean, weight the learners and calibrate them from their held-out vectors.
    equal_priors : predict as if the classes were equally common, whatever their shares in training.
    max_layers : the most layers to grow.
    tol, patience : stop after `patience` layers in a row fail to beat the best accuracy by more than `tol`.

    Attributes
    ----------
    layer_scores_ : the held-out accuracy of every layer grown.
    n_layers_ : how many of them were kept.
    """

    def __init__(
        self,
        learners: Sequence[Any] = ("random", "random", "extra", "logistic"),
        *,
        n_estimators: int = 100,
        cv: int = 5,
        out_of_bag: bool = False,
        calibrated: bool = False,
        equal_priors: bool = False,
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
        self.calibrated = calibrated
        self.equal_priors = equal_priors
        self.max_layers = max_layers
        self.tol = tol
        self.patience = patience
        self.n_jobs = n_jobs
        self.random_state = random_state

    @single_threaded_blas
    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Rows with the same value in `groups` stay together in every fold and bag."""
        X, y = validate_data(self, X, y, **FEATURE_CHECKS)
        check_scalar(self.cv, "cv", Integral, min_val=2)
        check_scalar(self.max_layers, "max_layers", Integral, min_val=1)
        check_scalar(self.patience, "patience", Integral, min_val=1)
        check_scalar(self.tol, "tol", Real, min_val=0)
        learners = self._learners()
        self.classes_, targets = encode_targets(y, sample_weight, groups)
        check_leaves_groups_out(targets)
        rng = generator_from(self.random_state)
        folds = assign_folds(targets, self.cv, rng)

        layers: list[Layer] = []
        scores: list[float] = []
        best, inputs = 0, X
        while True:
            n_votes = inputs.shape[1] - X.shape[1]
            layer, vectors = fit_layer(learners, inputs, n_votes, targets, folds, self.out_of_bag, rng, self.n_jobs)
            held_out = vectors.mean(axis=1)
            if self.calibrated:
                layer.blend, held_out = fit_blend(vectors, targets), blend_held_out(vectors, targets, folds)
            is_right = held_out.argmax(axis=1) == targets.labels
            layers.append(layer)
            scores.append(float(np.average(is_right, weights=targets.weights)))
            if scores[-1] > scores[best] + self.tol:
                best = len(layers) - 1
            if len(layers) == self.max_layers or len(layers) > best + self.patience:
                break
            inputs = joined(X, vectors)
        self.layers_, self.layer_scores_, self.n_layers_ = layers[: best + 1], np.array(scores), best + 1
        self.class_shares_ = np.bincount(targets.labels, targets.weights) / targets.weights.sum()
        return self

    def staged_predict_proba(self, X: Any) -> Iterator[np.ndarray]:
        """The probabilities after each layer that was kept."""
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, **FEATURE_CHECKS)
        inputs = X
        for layer in self.layers_:
            with single_threaded_blas:
                vectors = layer.class_vectors(inputs, self.n_jobs)
            probabilities = layer.combined(vectors)
            if self.equal_priors:
                probabilities /= self.class_shares_.clip(1e-12)
                probabilities /= probabilities.sum(axis=1, keepdims=True)
            yield probabilities
            inputs = joined(X, vectors)

    def predict_proba(self, X: Any) -> np.ndarray:
        return deque(self.staged_predict_proba(X), maxlen=1).pop()

    def _learners(self) -> list[Any]:
        named = {kind: ForestClassifier(self.n_estimators, kind=kind) for kind in KINDS}
        named["logistic"] = LogisticLearner()
        learners = [named.get(learner) if isinstance(learner, str) else learner for learner in self.learners]
        if not learners or not all(hasattr(learner, "predict_proba") for learner in learners):
            raise ValueError(
                f"learners must list {', '.join(map(repr, named))} or classifiers with predict_proba, "
                f"not {self.learners!r}."
            )
        return learners
