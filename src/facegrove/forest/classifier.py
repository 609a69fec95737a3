"""The forest as a scikit-learn estimator."""

import math
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from facegrove.forest.binning import Binned
from facegrove.forest.estimator import ProbabilisticClassifier
from facegrove.forest.inputs import (
    FEATURE_CHECKS,
    check_choice,
    check_leaves_groups_out,
    encode_targets,
    generator_from,
)
from facegrove.forest.planting import KINDS, Design, plant
from facegrove.forest.table import table_of
from facegrove.forest.voting import class_vectors
from facegrove.storage import storable


@storable
class ForestClassifier(ProbabilisticClassifier):
    """A forest of decision trees, grown on features binned to bytes.

    Parameters
    ----------
    n_estimators : the number of trees.
    kind : "random" takes the best threshold of the best of `max_features` features, "extra" the best of
        `max_features` features at one random threshold each, "completely_random" any feature at any threshold.
    max_features : "sqrt", "log2", a count, a share, or None for all.
    min_samples_leaf, max_depth : limits on growth. By default trees grow until their leaves are pure.
    bootstrap : whether each tree draws a bag of groups. "auto" does for "random", and wherever `oob_score` needs it.
    oob_score : whether to set `oob_decision_function_` and `oob_score_`, from trees that never saw a row's group.
    class_weight : "balanced", a weight for each class, or None.
    n_jobs : threads; -1 is every core. The model does not depend on it.
    random_state : the seed.
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        kind: str = "random",
        max_features: str | int | float | None = "sqrt",
        min_samples_leaf: int = 1,
        max_depth: int | None = None,
        bootstrap: bool | str = "auto",
        oob_score: bool = False,
        class_weight: str | dict[Any, float] | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.kind = kind
        self.max_features = max_features
        self.min_samples_leaf = min_samples_leaf
        self.max_depth = max_depth
        self.bootstrap = bootstrap
        self.oob_score = oob_score
        self.class_weight = class_weight
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Rows with the same value in `groups` enter or miss each tree's bag together."""
        X, y = validate_data(self, X, y, **FEATURE_CHECKS)
        design = self.design(X.shape[1])
        self.classes_, targets = encode_targets(y, sample_weight, groups, self.class_weight)
        if self.oob_score:
            check_leaves_groups_out(targets)
        rng = generator_from(self.random_state)
        binned = Binned(X, rng, self.n_jobs)
        self.trees_, bags = plant(table_of(binned.bins), targets, design, rng, self.n_jobs)
        binned.restore_thresholds(self.trees_)
        if self.oob_score:
            self.oob_decision_function_ = class_vectors(self.trees_, table_of(X), self.n_jobs, bags)[:, 0]
            self.oob_score_ = float(np.mean(self.oob_decision_function_.argmax(axis=1) == targets.labels))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, **FEATURE_CHECKS)
        return class_vectors(self.trees_, table_of(X), self.n_jobs)[:, 0]

    def design(self, n_features: int) -> Design:
        """These parameters, checked and worked out for a table of `n_features` columns."""
        check_scalar(self.n_estimators, "n_estimators", Integral, min_val=1)
        check_scalar(self.min_samples_leaf, "min_samples_leaf", Integral, min_val=1)
        if self.max_depth is not None:
            check_scalar(self.max_depth, "max_depth", Integral, min_val=1)
        check_choice("kind", self.kind, KINDS)
        check_choice("bootstrap", self.bootstrap, ("auto", True, False))
        bootstrap = (self.kind == "random" or self.oob_score) if self.bootstrap == "auto" else bool(self.bootstrap)
        if self.oob_score and not bootstrap:
            raise ValueError("oob_score needs bags: leave bootstrap at 'auto', or set it to True.")
        max_features = _feature_count(self.max_features, n_features)
        return Design(self.n_estimators, self.kind, max_features, self.min_samples_leaf, self.max_depth, bootstrap)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _feature_count(max_features: Any, n_features: int) -> int:
    if isinstance(max_features, Integral):
        return check_scalar(max_features, "max_features", Integral, min_val=1)
    if isinstance(max_features, Real):
        share = check_scalar(max_features, "max_features", Real, min_val=0, max_val=1, include_boundaries="right")
        return max(1, int(share * n_features))
    counts = {"sqrt": math.isqrt(n_features), "log2": max(1, int(math.log2(n_features))), None: n_features}
    check_choice("max_features", max_features, counts)
    return counts[max_features]
