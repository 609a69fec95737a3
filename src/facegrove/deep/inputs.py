"""Checking the rows to predict, the validation set and which columns are votes."""

from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import check_consistent_length, check_scalar, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from facegrove.forest.inputs import FEATURE_CHECKS, rows_to_predict


class Validation(NamedTuple):
    X: Any
    y: np.ndarray
    weights: np.ndarray | None = None


def finite_rows(estimator: Any, X: Any) -> np.ndarray:
    """As `rows_to_predict`, but refusing the infinities that would turn a linear learner's output into NaN."""
    X = rows_to_predict(estimator, X)
    if X.dtype != np.uint8 and np.isinf(X).any():
        raise ValueError("X contains infinity or a value too large for float32.")
    return X


def items_to_scan(estimator: Any, X: Any) -> np.ndarray:
    """Images or sequences, shaped as those that the estimator was fitted on."""
    shape = vars(estimator).get("input_shape_")
    is_plain = type(X) is np.ndarray and X.dtype == np.uint8 and X.size and X.ndim > 2
    if not (is_plain and X.shape[1:] == shape):
        check_is_fitted(estimator)
        X = validate_data(estimator, X, reset=False, allow_nd=True, **FEATURE_CHECKS)
    if X.shape[1:] != shape:
        raise ValueError(f"The scanner was fitted on images or sequences of {shape}, not {X.shape[1:]}.")
    return X


def voting_columns(n_features: int, n_classes: int, n_votes: int, votes_for: Any) -> np.ndarray:
    """The class that each column is a vote for, or -1."""
    check_scalar(n_votes, "n_votes", Integral, min_val=0, max_val=n_features)
    if votes_for is None:
        return np.r_[np.full(n_features - n_votes, -1), np.arange(n_votes) % (n_classes or 1)]
    votes_for = np.asarray(votes_for)
    is_classes = votes_for.dtype != bool and np.isin(votes_for, range(-1, n_classes)).all()
    if n_votes or votes_for.shape != (n_features,) or not is_classes:
        raise ValueError(f"votes_for replaces n_votes, and holds a number from -1 to {n_classes - 1} for each column.")
    return votes_for


def validation_set(X_val: Any, y_val: Any) -> Validation | None:
    if (X_val is None) != (y_val is None):
        raise ValueError("A validation set needs both X_val and y_val.")
    if y_val is None:
        return None
    check_consistent_length(X_val, y_val)
    return Validation(X_val, column_or_1d(y_val))
