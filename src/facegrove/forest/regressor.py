"""The regression forest as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.metrics import r2_score

from facegrove._base.estimator import saved_as
from facegrove._base.per_target import shaped_as_y
from facegrove._base.validation import encode_values, rows_to_fit
from facegrove.forest.base import BaseForest


@saved_as("ForestRegressor")
class ForestRegressor(MultiOutputMixin, RegressorMixin, BaseForest):
    """A forest of regression trees, split by squared error. With several targets, each gets a forest of its own.

    The parameters are those of `ForestClassifier`, except for these.

    Parameters
    ----------
    max_features : {"sqrt", "log2"}, int, float or None, default=1.0
        All features, which is most accurate where few matter. The time grows with the number tried.

    Attributes
    ----------
    feature_importances_ : ndarray of shape (n_features,)
    oob_prediction_ : ndarray of shape (n_samples,) or (n_samples, n_targets)
        With `oob_score`, from the trees that never saw a row's group. A row that every tree saw gets the median target.
    oob_score_ : float
        Its R², averaged over the targets.
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        kind: str = "random",
        max_features: str | int | float | None = 1.0,
        min_samples_leaf: int = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_depth: int | None = None,
        bootstrap: bool | str = "auto",
        oob_score: bool = False,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(
            n_estimators,
            kind,
            max_features,
            min_samples_leaf,
            min_weight_fraction_leaf,
            max_depth,
            bootstrap,
            oob_score,
            n_jobs,
            random_state,
        )

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Grow the trees.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            Numbers, categories, text or dates, any of which may be missing. `uint8` is fastest.
        y : array-like of shape (n_samples,) or (n_samples, n_targets)
        sample_weight : array-like of shape (n_samples,), optional
        groups : array-like of shape (n_samples,), optional
            Rows with the same value enter or miss each tree's bag together.

        Returns
        -------
        self
        """
        X, y = rows_to_fit(self, X, y, wide_y=True)
        targets = encode_values(y, sample_weight, groups)
        if (out_of_bag := self._grow(X, targets)) is not None:
            self.oob_prediction_ = shaped_as_y(out_of_bag)
            self.oob_score_ = float(r2_score(np.column_stack([each.labels for each in targets]), out_of_bag))
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Give the mean of the trees' values.

        Parameters
        ----------
        X : array-like
            Shaped as in `fit`.

        Returns
        -------
        ndarray of shape (n_samples,) or (n_samples, n_targets)
        """
        return shaped_as_y(self._predict(X))
