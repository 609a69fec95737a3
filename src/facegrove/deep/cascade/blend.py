"""Weighting and calibrating a layer's learners, from their held-out outputs."""

import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import minimize, nnls

from facegrove._base.targets import Targets
from facegrove.deep.cascade.predictor import Blend, log_probabilities
from facegrove.deep.linear.log_loss import log_loss

# Gaussian priors, which matter only on small sets: that the powers are alike, moderate, and the biases small.
_EVENNESS, _MODERATION, _NEUTRALITY = 2.0, 0.1, 1.0


def blend_held_out(vectors: np.ndarray, targets: Targets, folds: np.ndarray) -> np.ndarray:
    """Each fold's probabilities under a blend fitted to the others, so that a score of them is not flattered."""
    probabilities = np.empty_like(vectors[:, 0])
    for fold in np.unique(folds):
        probabilities[folds == fold] = fit_blend(vectors, targets, folds != fold)(vectors[folds == fold])
    return probabilities


def fit_blend(vectors: np.ndarray, targets: Targets, rows: np.ndarray | slice = slice(None)) -> Blend:
    """Minimise the log loss of (rows, learners, classes) vectors. A learner that adds nothing gets a power of 0."""
    n_learners, weights = vectors.shape[1], (targets.weights / targets.weights.mean())[rows]
    truth = targets.class_shares()[rows].T.copy()
    logs = log_probabilities(vectors[rows]).transpose(1, 2, 0).reshape(n_learners, -1)
    prior = block_diag(
        _EVENNESS * (n_learners * np.eye(n_learners) - 1) + _MODERATION, _NEUTRALITY * np.eye(targets.n_classes)
    )

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        powers, biases, pull = parameters[:n_learners], parameters[n_learners:, None], prior @ parameters
        misfit, errors = log_loss((powers @ logs).reshape(truth.shape) + biases, truth, weights)
        return misfit + pull @ parameters / 2, np.concatenate([logs @ errors.ravel(), errors.sum(axis=1)]) + pull

    start = np.r_[np.full(n_learners, 1 / n_learners), np.zeros(targets.n_classes)]
    bounds = [(0, None)] * n_learners + [(None, None)] * targets.n_classes
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return Blend(best[:n_learners], best[n_learners:])


def fit_weighted_mean(values: np.ndarray, targets: Targets) -> Blend:
    """The weights, summing to 1, that give (rows, learners, 1) values the least squared error."""
    errors = (values[:, :, 0] - targets.labels[:, None]) * np.sqrt(targets.weights)[:, None]
    errors /= np.abs(errors).max() or 1
    errors /= np.linalg.norm(errors, axis=0).min() or 1
    n_rows, n_learners = errors.shape
    # A row's worth of penalty keeps like learners even. The last equation only sets the weights' scale.
    system = np.vstack([errors, np.eye(n_learners) / np.sqrt(n_rows), np.ones(n_learners)])
    weights = nnls(system, np.r_[np.zeros(n_rows + n_learners), 1])[0]
    return Blend(weights / weights.sum(), np.empty(0))
