"""Tracing a cascade's importances back through its layers to the original features."""

from typing import Any

import numpy as np

from facegrove.deep.layer import Layer
from facegrove.deep.learners import count_voices


def trace_importances(layers: list[Layer], n_features: int) -> np.ndarray:
    """What a learner owes to an earlier learner's output is shared out as that learner's own importances are."""
    origins, speakers = np.empty((0, n_features)), np.empty(0, int)
    for layer in layers:
        columns = np.arange(n_features) if layer.columns is None else layer.columns
        shares = np.array([np.mean([_importances(copy) for copy in copies], axis=0) for copies in layer.learners])
        origins = shares[:, len(columns) :] @ np.eye(len(origins))[speakers] @ origins
        np.add.at(origins.T, columns, shares[:, : len(columns)].T)
        widths = [count_voices(copies[0], layer.by_tree) * (layer.n_classes or 1) for copies in layer.learners]
        speakers = np.repeat(np.arange(len(widths)), widths)
    blend = layers[-1].blend
    return as_shares(origins.sum(axis=0) if blend is None else blend.powers @ origins)


def as_shares(amounts: np.ndarray, axis: int | None = None) -> np.ndarray:
    """Scaled to sum to 1, unless all are zero."""
    totals = amounts.sum(axis=axis, keepdims=True, dtype=float)
    return amounts / np.where(totals > 0, totals, 1)


def _importances(learner: Any) -> np.ndarray:
    if not hasattr(learner, "feature_importances_"):
        raise AttributeError(
            f"{type(learner).__name__} has no feature_importances_, so the cascade has none. "
            "Use sklearn.inspection.permutation_importance."
        )
    return as_shares(learner.feature_importances_)
