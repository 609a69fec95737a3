"""Tracing a cascade's importances back through its layers to the original features."""

from typing import Any

import numpy as np

from facegrove._base.estimator import restored
from facegrove.deep.cascade.predictor import CascadePredictor, count_parts
from facegrove.deep.shares import as_shares


def trace_importances(cascade: CascadePredictor) -> np.ndarray:
    """What a learner owes to an earlier learner's output is shared out as that learner's own importances are."""
    # `owners` names, for each column that a layer passes on, the learner that gave it.
    origins, owners = np.empty((0, cascade.n_features)), np.empty(0, int)
    for layer in cascade.layers:
        columns = np.arange(cascade.n_features) if layer.columns is None else layer.columns
        shares = np.array([np.mean(list(map(_importances, restored(copies))), axis=0) for copies in layer.learners])
        origins = shares[:, len(columns) :] @ np.eye(len(origins))[owners] @ origins
        np.add.at(origins.T, columns, shares[:, : len(columns)].T)
        widths = [count_parts(copies[0], layer.by_tree) * (layer.n_classes or 1) for copies in layer.learners]
        owners = np.repeat(np.arange(len(widths)), widths)
    blend = cascade.layers[-1].blend
    return as_shares(origins.sum(axis=0) if blend is None else blend.powers @ origins)


def _importances(learner: Any) -> np.ndarray:
    if not hasattr(learner, "feature_importances_"):
        raise AttributeError(
            f"{type(learner).__name__} has no feature_importances_, so the cascade has none. "
            "Use sklearn.inspection.permutation_importance."
        )
    return as_shares(learner.feature_importances_)
