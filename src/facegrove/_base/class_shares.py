"""Targets that give each row a share of every class, such as the votes of several raters."""

from typing import Any

import numpy as np
from sklearn.utils import check_array
from sklearn.utils.class_weight import compute_class_weight

from facegrove._base.columns import is_frame
from facegrove._base.targets import Targets
from facegrove._base.validation import checked_weights, encode_targets, group_ids, has_several_columns

_ROUNDING = 0.0101  # Thirds written as 0.33 pass.
_RULE = "A y of several columns must hold class shares: numbers from 0 to 1 that sum to 1 in each row."


def encode_classes(
    given: Any, checked: np.ndarray, sample_weight: Any, groups: Any, class_weight: Any = None
) -> tuple[np.ndarray, Targets]:
    """As `encode_targets`, for labels or shares. `given` is the user's `y`, whose columns may name the classes."""
    if not has_several_columns(given):
        return encode_targets(checked, sample_weight, groups, class_weight)
    classes, shares = read_shares(given)
    return classes, _encode_shares(classes, shares, sample_weight, groups, class_weight)


def checked_y(y: Any) -> Any:
    """Shares as numbers, refused in our words before scikit-learn's checks meet them. Labels stay as they are."""
    return read_shares(y)[1] if has_several_columns(y) else y


def as_labels(y: Any, classes: np.ndarray) -> Any:
    """With class shares for `y`, the class with each row's largest share."""
    if not has_several_columns(y):
        return y
    named, shares = read_shares(y)
    return (named if is_frame(y) else classes)[shares.argmax(axis=1)]


def read_shares(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """The class of each column, which is its name or else its number, and the shares."""
    if is_frame(y) and (y.columns.has_duplicates or y.columns.nlevels > 1):
        raise ValueError(f"Each column of y must name a different class, not {y.columns.tolist()}.")
    try:
        shares = check_array(y, dtype=np.float64, input_name="y")
    except (TypeError, ValueError) as error:
        raise ValueError(f"{_RULE} {error}") from error
    totals = shares.sum(axis=1)
    if len(wrong := np.flatnonzero((shares.min(axis=1) < 0) | (np.abs(totals - 1) > _ROUNDING))):
        raise ValueError(f"{_RULE} Row {wrong[0]} is {shares[wrong[0]]}. For several labels, fit a model to each.")
    return np.asarray(y.columns) if is_frame(y) else np.arange(shares.shape[1]), shares / totals[:, None]


def _encode_shares(
    classes: np.ndarray, shares: np.ndarray, sample_weight: Any, groups: Any, class_weight: Any
) -> Targets:
    """A row counts as if it were split among its classes, with each part weighted as its class is."""
    if class_weight == "balanced":
        factors = np.divide(1, shares.mean(axis=0) * len(classes), out=np.zeros(len(classes)), where=shares.any(axis=0))
    else:
        order = np.argsort(classes)
        factors = compute_class_weight(class_weight, classes=classes[order], y=classes)[np.argsort(order)]
    parts = shares * check_array(factors, ensure_2d=False, ensure_non_negative=True, input_name="class_weight")
    totals = parts.sum(axis=1, keepdims=True)
    largest = shares.argmax(axis=1)
    weights = checked_weights(largest, sample_weight, totals[:, 0])
    weighted = np.divide(parts, totals, out=shares.copy(), where=totals > 0)
    return Targets(largest, len(classes), weights, group_ids(largest, groups), weighted)
