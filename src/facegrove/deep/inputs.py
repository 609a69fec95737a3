"""Checking the rows to predict and the validation set."""

from typing import Any

import numpy as np
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from facegrove.forest.inputs import FEATURE_CHECKS, rows_to_predict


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


def validation_targets(X_val: Any, y_val: Any) -> np.ndarray | None:
    if (X_val is None) != (y_val is None):
        raise ValueError("A validation set needs both X_val and y_val.")
    if y_val is None:
        return None
    check_consistent_length(X_val, y_val)
    return column_or_1d(y_val)
