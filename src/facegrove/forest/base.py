"""What the forest estimators share: their parameters, fitting and predicting."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import Tags, check_scalar

from facegrove._base.estimator import Estimator
from facegrove._base.per_target import as_one, each_target, mean_shares
from facegrove._base.sparse_rows import map_dense_rows
from facegrove._base.targets import Targets
from facegrove._base.validation import check_choice, check_leaves_groups_out, generator_from, rows_to_predict
from facegrove.forest.ensemble import KINDS, GrowthSettings, fit_forest
from facegrove.forest.sparse import fit_sparse_forest
from facegrove.forest.table import table_of


class BaseForest(Estimator):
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
        """Each feature's share of the mean decrease in impurity; all zero if no split lowered it."""
        return mean_shares([forest.feature_importances for forest in each_target(self._fitted())])

    def tree_outputs(self, X: Any) -> np.ndarray:
        """Give each tree's own class shares or value.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_estimators, n_classes or n_targets)
        """
        forests = each_target(self._fitted())

        def outputs(rows: np.ndarray, _: slice) -> np.ndarray:
            return np.dstack([forest.tree_outputs(table_of(rows), self.n_jobs) for forest in forests])

        return map_dense_rows(outputs, rows_to_predict(self, X))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _grow(self, X: Any, targets: list[Targets]) -> np.ndarray | None:
        """Fit a forest to each encoded target. Returns the out-of-bag predictions, if they are asked for."""
        settings = self._growth_settings(X.shape[1])
        if self.oob_score:
            check_leaves_groups_out(targets[0])
        for name in [name for name in vars(self) if name.startswith("oob_") and name.endswith("_")]:
            delattr(self, name)
        rng = generator_from(self.random_state)
        if isinstance(X, np.ndarray):
            grown = [fit_forest(X, target, settings, rng, self.n_jobs) for target in targets]
        else:
            grown = [fit_sparse_forest(X, target, self._growth_settings, rng, self.n_jobs) for target in targets]
        self._predictor = as_one([forest for forest, _ in grown])

        def out_of_bag(rows: np.ndarray, which: slice) -> np.ndarray:
            groups = targets[0].groups[which]
            return np.hstack(
                [forest.predict(rows, self.n_jobs, bags._replace(groups=groups)) for forest, bags in grown]
            )

        return map_dense_rows(out_of_bag, X) if self.oob_score else None

    def _predict(self, X: Any) -> np.ndarray:
        forest = self._fitted()
        return map_dense_rows(lambda rows, _: forest.predict(rows, self.n_jobs), rows_to_predict(self, X))

    def _draws_bags(self) -> bool:
        return bool((self.kind == "random" or self.oob_score) if self.bootstrap == "auto" else self.bootstrap)

    def _growth_settings(self, n_features: int) -> GrowthSettings:
        """These parameters, checked and worked out for a table of `n_features` columns."""
        check_scalar(self.n_estimators, "n_estimators", Integral, min_val=1)
        check_scalar(self.min_samples_leaf, "min_samples_leaf", Integral, min_val=1)
        check_scalar(self.min_weight_fraction_leaf, "min_weight_fraction_leaf", Real, min_val=0, max_val=0.5)
        if self.max_depth is not None:
            check_scalar(self.max_depth, "max_depth", Integral, min_val=1)
        check_choice("kind", self.kind, KINDS)
        check_choice("bootstrap", self.bootstrap, ("auto", True, False))
        bootstrap = self._draws_bags()
        if self.oob_score and not bootstrap:
            raise ValueError("oob_score needs bags: leave bootstrap at 'auto', or set it to True.")
        max_features = _feature_count(self.max_features, n_features)
        return GrowthSettings(
            self.n_estimators,
            self.kind,
            max_features,
            self.min_samples_leaf,
            self.max_depth,
            bootstrap,
            min_weight_fraction_leaf=self.min_weight_fraction_leaf,
            draws_by_weight=bool(self.bootstrap),
            out_of_bag=bool(self.oob_score),
        )


def _feature_count(max_features: Any, n_features: int) -> int:
    if isinstance(max_features, Integral):
        return check_scalar(max_features, "max_features", Integral, min_val=1)
    if isinstance(max_features, Real):
        share = check_scalar(max_features, "max_features", Real, min_val=0, max_val=1, include_boundaries="right")
        return max(1, int(share * n_features))
    counts = {"sqrt": math.isqrt(n_features), "log2": max(1, int(math.log2(n_features))), None: n_features}
    check_choice("max_features", max_features, counts)
    return counts[max_features]
