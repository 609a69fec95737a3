"""What the forest estimators share: their parameters, growing and voting."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import check_is_fitted

from facegrove.forest.binning import Binned
from facegrove.forest.inputs import check_choice, check_leaves_groups_out, generator_from, rows_to_predict
from facegrove.forest.planting import KINDS, Design, Targets, plant
from facegrove.forest.table import table_of
from facegrove.forest.voting import class_vectors, tree_outputs
from facegrove.forest.walking import Bags


class Forest(BaseEstimator):
    def __init__(
        self,
        n_estimators: int,
        kind: str,
        max_features: str | int | float | None,
        min_samples_leaf: int,
        min_weight_fraction_leaf: float,
        max_depth: int | None,
        bootstrap: bool | str,
        oob_score: bool,
        n_jobs: int | None,
        random_state: Any,
    ) -> None:
        self.n_estimators = n_estimators
        self.kind = kind
        self.max_features = max_features
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_depth = max_depth
        self.bootstrap = bootstrap
        self.oob_score = oob_score
        self.n_jobs = n_jobs
        self.random_state = random_state

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each feature's share of the mean fall in impurity; all zero if no split lowered it."""
        check_is_fitted(self, "trees_")
        return self.trees_.feature_importances

    def tree_outputs(self, X: Any) -> np.ndarray:
        """Each tree's own class shares or value, shaped (rows, trees, classes or 1)."""
        table = table_of(rows_to_predict(self, X))
        return tree_outputs(self.trees_, table, self.n_jobs)

    def grow(self, X: np.ndarray, targets: Targets) -> Bags:
        """Set `trees_` from checked features and encoded targets. Returns which trees saw which rows."""
        design = self.design(X.shape[1])
        if self.oob_score:
            check_leaves_groups_out(targets)
        for name in [name for name in vars(self) if name.startswith("oob_") and name.endswith("_")]:
            delattr(self, name)
        rng = generator_from(self.random_state)
        binned = Binned(X, rng, self.n_jobs)
        self.trees_, bags = plant(table_of(binned.bins), targets, design, rng, self.n_jobs)
        binned.restore_thresholds(self.trees_)
        return bags

    def design(self, n_features: int) -> Design:
        """These parameters, checked and worked out for a table of `n_features` columns."""
        check_scalar(self.n_estimators, "n_estimators", Integral, min_val=1)
        check_scalar(self.min_samples_leaf, "min_samples_leaf", Integral, min_val=1)
        check_scalar(self.min_weight_fraction_leaf, "min_weight_fraction_leaf", Real, min_val=0, max_val=0.5)
        if self.max_depth is not None:
            check_scalar(self.max_depth, "max_depth", Integral, min_val=1)
        check_choice("kind", self.kind, KINDS)
        check_choice("bootstrap", self.bootstrap, ("auto", True, False))
        bootstrap = (self.kind == "random" or self.oob_score) if self.bootstrap == "auto" else bool(self.bootstrap)
        if self.oob_score and not bootstrap:
            raise ValueError("oob_score needs bags: leave bootstrap at 'auto', or set it to True.")
        max_features = _feature_count(self.max_features, n_features)
        design = Design(self.n_estimators, self.kind, max_features, self.min_samples_leaf, self.max_depth, bootstrap)
        return design._replace(min_weight_fraction_leaf=self.min_weight_fraction_leaf)

    def _vote(self, X: np.ndarray, bags: Bags | None = None) -> np.ndarray:
        return class_vectors(self.trees_, table_of(X), self.n_jobs, bags)[:, 0]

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
