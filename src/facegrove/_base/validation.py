"""Checking and encoding what users pass to `fit` and `predict`, for every estimator here."""

from numbers import Real
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.utils import (
    check_array,
    check_consistent_length,
    check_random_state,
    check_scalar,
    check_X_y,
    column_or_1d,
    get_tags,
)
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from facegrove._base.columns import Codings, coded, find_codings, is_frame, needs_coding
from facegrove._base.targets import Targets

# Bytes are their own bins; everything else is read as float32.
FEATURE_CHECKS: dict[str, Any] = {"dtype": [np.float32, np.uint8], "order": "C", "ensure_all_finite": "allow-nan"}


def encode_targets(
    y: np.ndarray, sample_weight: Any = None, groups: Any = None, class_weight: Any = None
) -> tuple[np.ndarray, Targets]:
    """The sorted classes, and each row's label, weight and group. Without `groups`, each row is its own."""
    check_classification_targets(y)
    classes = np.unique(y)
    labels = np.searchsorted(classes, y)  # Several times quicker than `return_inverse`, which sorts all the rows.
    factors = 1.0 if class_weight is None else compute_sample_weight(class_weight, y)
    return classes, Targets(labels, len(classes), checked_weights(y, sample_weight, factors), group_ids(y, groups))


def encode_values(y: np.ndarray, sample_weight: Any = None, groups: Any = None) -> list[Targets]:
    """As `encode_targets`, for each target of a regression: the labels are the values, and there are no classes."""
    columns = check_array(y, ensure_2d=False, dtype=np.float64, input_name="y").reshape(len(y), -1).T
    weights, groups = checked_weights(columns[0], sample_weight), group_ids(y, groups)
    return [Targets(np.ascontiguousarray(values), 0, weights, groups) for values in columns]


def rows_to_fit(estimator: Any, X: Any, y: Any, wide_y: bool = False) -> tuple[Any, np.ndarray]:
    """`X` as trees read it, and `y`, which may have several columns if `wide_y`. The estimator keeps X's codings."""
    table = _as_table(X)
    estimator._codings = {} if table is None else find_codings(table)
    checks = _table_checks(estimator, X) | {"multi_output": wide_y and has_several_columns(y)}
    if table is None or not needs_coding(table, estimator._codings):
        X, y = validate_data(estimator, X, y, **checks)
        return _without_repeats(X), y
    validate_data(estimator, X, y, skip_check_array=True)
    return check_X_y(coded(table, estimator._codings), y, estimator=estimator, **checks)


def items_to_fit(estimator: Any, X: Any, y: Any, **checks: Any) -> tuple[np.ndarray, np.ndarray]:
    """As `rows_to_fit`, for an estimator that takes only dense numbers."""
    return validate_data(estimator, X, y, multi_output=has_several_columns(y), **FEATURE_CHECKS, **checks)


def has_several_columns(y: Any) -> bool:
    shape = np.asarray(y).shape
    return len(shape) == 2 and shape[1] > 1


def rows_to_predict(estimator: Any, X: Any) -> Any:
    """`X` as a fitted estimator's trees read it. Infinities pass: they lie beyond every threshold."""
    # scikit-learn's checks take longer than predicting a row does, and a plain array of the right shape needs none.
    codings: Codings = vars(estimator).get("_codings", {})
    is_plain = type(X) is np.ndarray and X.dtype.kind in "biuf" and X.size and X.ndim == 2 and not codings
    if is_plain and X.shape[1] == vars(estimator).get("n_features_in_") and not hasattr(estimator, "feature_names_in_"):
        return np.ascontiguousarray(X, np.uint8 if X.dtype == np.uint8 else np.float32)
    if codings and _is_sparse(X):
        raise ValueError("The model was fitted on categories, times or long numbers, which need a dense table.")
    table, checks = _as_table(X), _table_checks(estimator, X) | {"ensure_all_finite": False}
    if table is None or not needs_coding(table, codings):
        return _without_repeats(validate_data(estimator, X, reset=False, **checks))
    validate_data(estimator, X, reset=False, skip_check_array=True)
    return check_array(coded(table, codings), estimator=estimator, **checks)


def _table_checks(estimator: Any, X: Any) -> dict[str, Any]:
    if not (_is_sparse(X) and get_tags(estimator).input_tags.sparse):
        return FEATURE_CHECKS
    return FEATURE_CHECKS | {"accept_sparse": "csr", "dtype": np.float32}


def _is_sparse(X: Any) -> bool:
    return issparse(X) or (is_frame(X) and X.size > 0 and all(hasattr(dtype, "fill_value") for dtype in X.dtypes))


def _without_repeats(X: Any) -> Any:
    """A sparse matrix may list a cell twice, meaning the sum."""
    if issparse(X) and not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X


def _as_table(X: Any) -> Any:
    """A dense DataFrame, or an array of two axes. Anything else is left to scikit-learn's checks."""
    if _is_sparse(X):
        return None
    if is_frame(X):
        return X
    table = np.asarray(X)
    if table.dtype.kind == "U":  # Beside text, NumPy turns a list's numbers into text too.
        table = np.asarray(X, object)
    return table if table.ndim == 2 else None


def finite_rows(estimator: Any, X: Any) -> Any:
    """As `rows_to_predict`, but refusing the infinities that would turn a linear learner's output into NaN."""
    X = rows_to_predict(estimator, X)
    if X.dtype != np.uint8 and np.isinf(X.data if issparse(X) else X).any():
        raise ValueError("X contains infinity or a value too large for float32.")
    return X


def items_to_scan(estimator: Any, X: Any, shape: tuple[int, ...]) -> np.ndarray:
    """Images or sequences, each of the shape that the estimator was fitted on."""
    is_plain = type(X) is np.ndarray and X.dtype == np.uint8 and X.size and X.ndim > 2
    if not (is_plain and X.shape[1:] == shape):
        X = validate_data(estimator, X, reset=False, allow_nd=True, **FEATURE_CHECKS)
    if X.shape[1:] != shape:
        raise ValueError(f"The scanner was fitted on images or sequences of {shape}, not {X.shape[1:]}.")
    return X


def has_validation_set(X_val: Any, y_val: Any) -> bool:
    if (X_val is None) != (y_val is None):
        raise ValueError("A validation set needs both X_val and y_val.")
    check_consistent_length(*([] if y_val is None else [X_val, y_val]))
    return y_val is not None


def check_validation_fraction(fraction: float | None) -> None:
    if fraction is not None:
        check_scalar(fraction, "validation_fraction", Real, min_val=0, max_val=1, include_boundaries="neither")


def checked_weights(y: np.ndarray, sample_weight: Any, factors: np.ndarray | float = 1.0) -> np.ndarray:
    """Each row's weight, times the factor that its class gives it."""
    weights = np.ones(len(y))
    if sample_weight is not None:
        weights = check_array(
            sample_weight, ensure_2d=False, dtype=np.float64, ensure_non_negative=True, input_name="sample_weight"
        )
        if weights.shape != y.shape:
            raise ValueError(f"sample_weight must hold one number for each of {len(y)} rows, not {weights.shape}.")
    weights = weights * factors
    if not (weights.min() >= 0 and 0 < weights.sum() < np.inf):
        raise ValueError("Every weight must be finite and not negative, and they cannot all be zero.")
    return weights


def group_ids(y: np.ndarray, groups: Any) -> np.ndarray:
    check_consistent_length(y, groups)
    return np.arange(len(y)) if groups is None else np.unique(column_or_1d(groups), return_inverse=True)[1]


def check_leaves_groups_out(targets: Targets) -> None:
    if targets.groups.max() == 0:
        raise ValueError("Held-out predictions need at least two groups, but there is only one group or one sample.")


def check_choice(name: str, value: Any, choices: Any) -> None:
    if value not in list(choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def generator_from(random_state: Any) -> np.random.Generator:
    return np.random.default_rng(check_random_state(random_state).randint(2**31))
