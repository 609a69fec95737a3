"""A perceptron with one hidden layer. scikit-learn's takes no class shares, and has no dropout."""

import math
from collections.abc import Iterator
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.utils import check_scalar

from facegrove._base.class_shares import checked_y, encode_classes
from facegrove._base.estimator import Learner, saved_as
from facegrove._base.targets import Targets
from facegrove._base.validation import generator_from, items_to_fit
from facegrove._utils.parallel import slices
from facegrove.deep.linear.centring import centred, column_spread
from facegrove.deep.linear.log_loss import log_loss
from facegrove.deep.perceptron.predictor import PerceptronPredictor

_BATCH = 256
_LEARNING_RATE, _WARM_UP_STEPS, _WEIGHT_DECAY = 3e-3, 50, 0.2
_FEWEST_STEPS = 200
_INPUT_DROPOUT, _HIDDEN_DROPOUT = 0.2, 0.3


@saved_as("PerceptronLearner")
class PerceptronLearner(Learner):
    """One layer of rectified units on standardised features, trained by AdamW with dropout."""

    def __init__(self, n_units: int = 128, *, epochs: int = 15, random_state: Any = None) -> None:
        self.n_units = n_units
        self.epochs = epochs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, votes_for: Any = None) -> Self:
        """The columns that `votes_for` marks are not read. `LogisticLearner.fit` says why."""
        X, checked = items_to_fit(self, X, checked_y(y))
        check_scalar(self.n_units, "n_units", Integral, min_val=1)
        check_scalar(self.epochs, "epochs", Integral, min_val=1)
        self.classes_, targets = encode_classes(y, checked, sample_weight, None)
        means, variances = column_spread(X)
        is_read = (variances > 1e-30) & (True if votes_for is None else np.asarray(votes_for) < 0)
        scales = np.divide(1, np.sqrt(variances), out=np.zeros(len(means)), where=is_read).astype(np.float32)
        hidden, *others = self._descend(X, means, scales, targets, generator_from(self.random_state))
        self._predictor = PerceptronPredictor(means, scales, hidden.astype(np.float16).astype(np.float32), *others)
        return self

    def _descend(
        self, X: np.ndarray, means: np.ndarray, scales: np.ndarray, targets: Targets, rng: np.random.Generator
    ) -> list[np.ndarray]:
        truth, weights = targets.class_shares(), targets.weights / targets.weights.mean()
        parameters = [
            rng.standard_normal((len(means), self.n_units), np.float32) / math.sqrt(np.count_nonzero(scales) or 1),
            np.zeros(self.n_units, np.float32),
            np.zeros((self.n_units, targets.n_classes), np.float32),
            np.log(weights @ truth / len(X) + 1e-9, dtype=np.float32),
        ]
        batches = slices(len(X), _BATCH)
        epochs = max(self.epochs, math.ceil(_FEWEST_STEPS / len(batches)))
        optimiser = _AdamW(parameters, epochs * len(batches))
        input_masks = _dropout_masks(scales, _INPUT_DROPOUT, rng)
        hidden_masks = _dropout_masks(np.ones(self.n_units, np.float32), _HIDDEN_DROPOUT, rng)
        for _ in range(epochs):
            order = rng.permutation(len(X))
            for rows in (order[batch] for batch in batches):
                inputs = centred(X[rows], means)
                inputs *= next(input_masks)[: len(rows)]
                kept = next(hidden_masks)[: len(rows)]
                optimiser.step(_gradients(parameters, inputs, kept, truth[rows], weights[rows] / _BATCH))
        return parameters


def _dropout_masks(scales: np.ndarray, share: float, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Stretches of one long mask, since drawing each afresh would take longer than the step that uses it."""
    masks = (rng.random((8 * _BATCH, len(scales)), np.float32) >= share) * (scales / (1 - share))
    while True:
        yield masks[rng.integers(len(masks) - _BATCH) :]


def _gradients(
    parameters: list[np.ndarray], inputs: np.ndarray, kept: np.ndarray, truth: np.ndarray, weights: np.ndarray
) -> list[np.ndarray]:
    hidden_weights, hidden_biases, output_weights, output_biases = parameters
    hidden = inputs @ hidden_weights + hidden_biases
    slopes = (hidden > 0) * kept
    hidden *= slopes
    errors = log_loss((hidden @ output_weights + output_biases).T, truth.T, weights)[1].T.astype(np.float32)
    hidden_errors = errors @ output_weights.T * slopes
    return [inputs.T @ hidden_errors, hidden_errors.sum(axis=0), hidden.T @ errors, errors.sum(axis=0)]


class _AdamW:
    """It changes the parameters in place, at a rate that rises briefly and then falls to zero."""

    def __init__(self, parameters: list[np.ndarray], n_steps: int) -> None:
        self._states = [(each, np.zeros_like(each), np.zeros_like(each)) for each in parameters]
        self._n_steps, self._step = n_steps, 0

    def step(self, gradients: list[np.ndarray]) -> None:
        self._step += 1
        rate = _LEARNING_RATE * min(self._step / _WARM_UP_STEPS, 1) * (1 - self._step / self._n_steps)
        for (values, mean, square), gradient in zip(self._states, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            if values.ndim > 1:
                values *= 1 - rate * _WEIGHT_DECAY
            values -= rate * math.sqrt(1 - 0.99**self._step) * mean / (np.sqrt(square) + 1e-8)
