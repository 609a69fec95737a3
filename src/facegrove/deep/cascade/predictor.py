"""A fitted cascade, as its layers' predictors."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from facegrove._base.records import Fitted
from facegrove._base.sparse_rows import map_dense_rows
from facegrove._utils.model_file import stored_as
from facegrove._utils.parallel import single_threaded_blas, thread_map
from facegrove.deep.linear.predictor import softmax
from facegrove.deep.shares import with_shares
from facegrove.forest.predictor import ForestPredictor
from facegrove.forest.table import table_of

Outputs = list[np.ndarray]
"""An array for each learner, shaped (rows, parts, classes or 1). A part is a tree, or else the whole learner."""


@stored_as("blend", "powers", "biases")
@dataclass(frozen=True, eq=False)
class Blend:
    """The product of the learners' probabilities, each raised to its power, with a bias for each class.

    A regression has no biases, and its `powers` are the weights of a mean.
    """

    powers: np.ndarray
    biases: np.ndarray

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        if not len(self.biases):
            return (vectors * self.powers[:, None]).sum(axis=1)
        return softmax(self.powers @ log_probabilities(vectors) + self.biases)


def log_probabilities(vectors: np.ndarray) -> np.ndarray:
    return np.log(vectors + 0.01)  # A forest's vote of zero is not certainty.


@stored_as("layer", "learners", "n_classes", "columns", "by_tree", "blend")
@dataclass(frozen=True, eq=False)
class Layer:
    learners: list[list[Any]]
    """For each learner, its fitted copies: one a fold, or a single one if it saw every row.

    Our own learners are held as `Fitted` records, and other libraries' as they are.
    """
    n_classes: int
    """0 in a regression."""
    columns: np.ndarray | None
    """The columns of the cascade's input that it reads; None for all."""
    by_tree: bool = False
    blend: Blend | None = None

    @single_threaded_blas
    def outputs(self, inputs: np.ndarray, n_jobs: int | None) -> Outputs:
        def average(copies: list[Any]) -> np.ndarray:
            each = (learner_outputs(copy, inputs, self.n_classes, self.by_tree) for copy in copies)
            return reduce(np.add, each) / len(copies)

        return list(thread_map(average, self.learners, n_jobs if inputs.shape[0] > 1 else 1))

    def combined(self, outputs: Outputs) -> np.ndarray:
        vectors = learner_vectors(outputs)
        return vectors.mean(axis=1) if self.blend is None else self.blend(vectors)

    def without_unused_learners(self) -> Layer:
        """In a last layer, a learner whose power is 0 has no effect."""
        if self.blend is None or not self.blend.powers.any():
            return self
        used = np.flatnonzero(self.blend.powers)
        blend = Blend(self.blend.powers[used], self.blend.biases)
        return replace(self, learners=[self.learners[place] for place in used], blend=blend)


@stored_as("cascade", "layers", "layer_scores", "n_features", "class_shares", "target_median", "target_scale")
@dataclass(frozen=True, eq=False)
class CascadePredictor:
    layers: list[Layer]
    layer_scores: np.ndarray
    n_features: int
    class_shares: np.ndarray | None = None
    """In training. None in a regression, which has the other two instead."""
    target_median: float = 0.0
    target_scale: float = 1.0

    def stages(self, X: np.ndarray, n_jobs: int | None, balance: float = 0) -> Iterator[np.ndarray]:
        """The probabilities or values after each layer, shaped (rows, classes or 1)."""
        outputs: Outputs = []
        for layer in self.layers:
            outputs = layer.outputs(self.layer_inputs(X, layer.columns, outputs), n_jobs)
            combined = layer.combined(outputs)
            if balance and self.class_shares is not None:
                combined /= self.class_shares.clip(1e-12) ** balance
                combined /= combined.sum(axis=1, keepdims=True)
            yield combined

    def predict(self, X: np.ndarray, n_jobs: int | None = 1, balance: float = 0) -> np.ndarray:
        return deque(self.stages(X, n_jobs, balance), maxlen=1).pop()

    def layer_inputs(self, X: Any, columns: np.ndarray | None, earlier: Outputs) -> Any:
        if not isinstance(X, np.ndarray):
            from scipy.sparse import hstack

            own, nothing = X if columns is None else X[:, columns], np.empty((X.shape[0], 0), np.float32)
            return hstack([own, type(X)(self.layer_inputs(nothing, None, earlier))], "csr") if earlier else own
        own = X if columns is None else np.take(X, columns, axis=1)
        if not earlier:
            return own
        if self.class_shares is not None:
            return with_shares(own, np.hstack(earlier))
        # Standardised, so that float32 keeps the detail of targets far from zero.
        values = (np.hstack(earlier).reshape(len(X), -1) - self.target_median) / self.target_scale
        return np.hstack([own, values], dtype=np.float32)


def learner_vectors(outputs: Outputs) -> np.ndarray:
    """Shaped (rows, learners, classes or 1)."""
    return np.hstack([parts if parts.shape[1] == 1 else parts.mean(axis=1, keepdims=True) for parts in outputs])


def count_parts(learner: Any, by_tree: bool) -> int:
    """How many outputs a fitted learner passes on."""
    is_forest = isinstance(learner, Fitted) and isinstance(learner.predictor, ForestPredictor)
    return len(learner.predictor) if by_tree and is_forest else 1


def learner_outputs(learner: Any, X: np.ndarray, n_classes: int, by_tree: bool) -> np.ndarray:
    """Shaped (rows, parts, classes or 1), with zeros for each class that the learner's folds lacked."""
    if count_parts(learner, by_tree) > 1:
        outputs = map_dense_rows(lambda rows, _: learner.predictor.tree_outputs(table_of(rows), 1), X)
    elif isinstance(learner, Fitted):
        outputs = map_dense_rows(lambda rows, _: learner.predictor.predict(rows), X)[:, None]
    elif not n_classes:
        outputs = learner.predict(X).reshape(-1, 1, 1)
    elif hasattr(learner, "predict_proba"):
        outputs = learner.predict_proba(X)[:, None]
    else:
        outputs = learner.predict(X).reshape(-1, 1, 1) == learner.classes_
    if outputs.shape[2] >= n_classes:
        return outputs.astype(float, copy=False)
    widened = np.zeros((*outputs.shape[:2], n_classes))
    widened[..., learner.attributes["classes_"] if isinstance(learner, Fitted) else learner.classes_] = outputs
    return widened
