"""The classification cascade as a scikit-learn estimator."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from facegrove._base.class_shares import as_labels, checked_y, encode_classes
from facegrove._base.estimator import StagedClassifier, saved_as
from facegrove._base.targets import Targets
from facegrove._base.validation import check_choice, finite_rows, rows_to_fit
from facegrove.deep.cascade.base import BaseCascade, Encoded
from facegrove.deep.cascade.blend import blend_held_out, fit_blend
from facegrove.deep.cascade.layer import LayerData
from facegrove.deep.cascade.predictor import CascadePredictor, Layer, Outputs, learner_vectors
from facegrove.deep.linear.logistic import LogisticLearner
from facegrove.deep.perceptron.learner import PerceptronLearner
from facegrove.forest.classifier import ForestClassifier
from facegrove.forest.ensemble import KINDS


@saved_as("CascadeForestClassifier")
class CascadeForestClassifier(StagedClassifier, BaseCascade):
    """Grows layers of learners while their accuracy rises, and predicts with the best layer.

    Parameters
    ----------
    learners : sequence of str or classifiers, default=("random", "extra")
        A layer's learners: "random", "extra", "completely_random", "logistic", "perceptron", or a classifier to copy.
    n_estimators : int, default=200
        The trees in each forest that is given by name.
    cv : int, default=5
        The number of folds that give held-out class vectors.
    out_of_bag : bool, default=True
        Whether to fit each forest once and take its vectors out of bag. Other learners still use the folds.
    passes_on : {"learners", "trees"}, default="learners"
        Whether the next layer gets each learner's output or each tree's, which needs the folds.
    keep_input : bool, default=True
        Whether layers after the first read the input too. FTDRF passes on trees and drops the input.
    turns : sequence of sequences of int, optional
        Lists of column numbers that feed the layers in turn, as gcForest's window sizes do.
    predictor : str or classifier, optional
        A learner to fit once, on the input and the best layer's output, that makes the final prediction.
    calibrated : bool or "auto", default="auto"
        Whether to weight the learners and calibrate them from their held-out vectors, in place of taking their mean.
        "auto" does, unless `validation_fraction` is None, a class has only one group, or a learner has a
        `class_weight`, which this would undo. With class shares for `y`, the probabilities estimate the shares.
    balance : float, default=0.0
        From 0, which expects the classes in their training shares, to 1, which expects them equally often.
    max_layers : int, default=20
    validation_fraction : float or None, default=0.2
        The share of the groups that is held out to score the layers. The best number of layers is then refitted to all
        groups. None saves that time, and scores the training rows' out-of-bag and out-of-fold outputs instead. That is
        sound only for our own learners on rows that differ in many ways, as photographs do.
    tol : float or "auto", default="auto"
        "auto" is the gain's standard error over the validation groups, if there are any, and at least 0.001.
    patience : int, default=2
        Growth stops after this many layers in a row fail to beat the best score by more than `tol`.
    n_jobs : int, optional
        Threads; -1 is every core. The model does not depend on it.
    random_state : int or RandomState, optional
        It replaces the learners' own.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    layer_scores_ : ndarray
        The accuracy of every layer tried.
    n_layers_ : int
        How many layers were kept, plus one for a `predictor`.
    layers_ : list
        `layers_[layer].learners[place]` lists a learner's fitted copies.
    feature_importances_ : ndarray of shape (n_features,)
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
        calibrated: bool | str = "auto",
        balance: float = 0.0,
        max_layers: int = 20,
        validation_fraction: float | None = 0.2,
        tol: float | str = "auto",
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
        self.validation_fraction = validation_fraction
        self.tol = tol
        self.patience = patience
        self.n_jobs = n_jobs
        self.random_state = random_state

    def predict_proba(self, X: Any) -> np.ndarray:
        """Give the last layer's probabilities.

        Parameters
        ----------
        X : array-like
            Shaped as in `fit`.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
        """
        return self._fitted().predict(finite_rows(self, X), self.n_jobs, self._checked_balance())

    def staged_predict_proba(self, X: Any) -> Iterator[np.ndarray]:
        """As `predict_proba`, after each layer that was kept."""
        return self._fitted().stages(finite_rows(self, X), self.n_jobs, self._checked_balance())

    def _checked_balance(self) -> float:
        if not (isinstance(self.balance, Real) and 0 <= self.balance <= 1):
            raise ValueError(f"balance must be from 0 to 1, not {self.balance!r}.")
        return self.balance

    def _check_parameters(self) -> None:
        self._checked_balance()
        check_choice("calibrated", self.calibrated, ("auto", True, False))
        super()._check_parameters()

    def _named_learners(self) -> dict[str, Any]:
        forests = {kind: ForestClassifier(self.n_estimators, kind=kind) for kind in KINDS}
        return {**forests, "logistic": LogisticLearner(), "perceptron": PerceptronLearner()}

    def _encode(self, X: Any, y: Any, sample_weight: Any, groups: Any) -> Encoded:
        X, checked = rows_to_fit(self, X, checked_y(y), wide_y=True)
        self.classes_, targets = encode_classes(y, checked, sample_weight, groups)
        class_shares = np.average(targets.class_shares(), axis=0, weights=targets.weights)
        cascade = CascadePredictor([], np.empty(0), self.n_features_in_, class_shares)
        return X, self.classes_[targets.labels], [(targets, cascade)]

    def _columns(self, y: Any) -> np.ndarray:
        return super()._columns(as_labels(y, self.classes_))

    def _calibrates(self, targets: Targets) -> bool:
        if self.calibrated != "auto":
            return bool(self.calibrated)
        parameters = (item for learner in self.learners for item in self._learner(learner).get_params().items())
        has_class_weight = any(name.endswith("class_weight") and value is not None for name, value in parameters)
        # Held out whole, a class's only group is never recognised, and calibration would learn to avoid the class.
        pairs = np.unique((targets.groups * targets.n_classes + targets.labels)[targets.weights > 0])
        has_lone_group = 1 in np.bincount(pairs % targets.n_classes)
        return self.validation_fraction is not None and not has_class_weight and not has_lone_group

    def _calibrated(self, layer: Layer, outputs: Outputs, targets: Targets) -> Layer:
        if not self._calibrates(targets):
            return layer
        return replace(layer, blend=fit_blend(learner_vectors(outputs), targets))

    def _held_out(self, layer: Layer, outputs: Outputs, data: LayerData) -> np.ndarray:
        if layer.blend is None:
            return layer.combined(outputs)
        return blend_held_out(learner_vectors(outputs), data.targets, data.folds)

    def _score(self, predictions: np.ndarray, y: np.ndarray, weights: np.ndarray | None) -> float:
        if set(self.classes_.tolist()).isdisjoint(y):
            raise ValueError(f"y_val holds none of the classes in y, which are {self.classes_.tolist()}.")
        return float(np.average(self._row_scores(predictions, y, weights), weights=weights))

    def _row_scores(self, predictions: np.ndarray, y: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        return (self.classes_[predictions.argmax(axis=1)] == y).astype(float)
