"""Checking and encoding what users pass to `fit`, for every estimator here."""

from typing import Any

import numpy as np
from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets

from facegrove.forest.planting import Targets

# Bytes are their own bins; everything else is read as float32.
FEATURE_CHECKS: dict[str, Any] = {"dtype": [np.float32, np.uint8], "order": "C", "ensure_all_finite": "allow-nan"}


def encode_targets(
    y: np.ndarray, sample_weight: Any = None, groups: Any = None, class_weight: Any = None
) -> tuple[np.ndarray, Targets]:
    """The sorted classes, and each row's label, weight and group. Without `groups`, each row is its own."""
    check_classification_targets(y)
    check_consistent_length(y, groups)
    classes, labels = np.unique(y, return_inverse=True)
    weights = np.ones(len(y))
    if sample_weight is not None:
        weights = check_array(
            sample_weight, ensure_2d=False, dtype=np.float64, ensure_non_negative=True, input_name="sample_weight"
        )
        if weights.shape != y.shape:
            raise ValueError(f"sample_weight must hold one number for each of {len(y)} rows, not {weights.shape}.")
    if class_weight is not None:
        weights = weights * compute_sample_weight(class_weight, y)
    if not (weights.min() >= 0 and 0 < weights.sum() < np.inf):
        raise ValueError("Weights must be finite and not negative, and they cannot all be zero.")
    group_ids = np.arange(len(y)) if groups is None else np.unique(column_or_1d(groups), return_inverse=True)[1]
    return classes, Targets(labels, len(classes), weights, group_ids)


def check_leaves_groups_out(targets: Targets) -> None:
    if targets.groups.max() == 0:
        raise ValueError("Held-out class vectors need at least two groups, but there is only one group or one sample.")


def check_choice(name: str, value: Any, choices: Any) -> None:
    if value not in list(choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def generator_from(random_state: Any) -> np.random.Generator:
    return np.random.default_rng(check_random_state(random_state).randint(2**31))
