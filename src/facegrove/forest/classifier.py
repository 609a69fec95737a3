"""The classification forest as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np

from facegrove._base.class_shares import checked_y, encode_classes
from facegrove._base.estimator import Classifier, saved_as
from facegrove._base.validation import rows_to_fit
from facegrove.forest.base import BaseForest


@saved_as("ForestClassifier")
class ForestClassifier(Classifier, BaseForest):
    """A forest of decision trees.

    Parameters
    ----------
    n_estimators : int, default=100
        The number of trees.
    kind : {"random", "extra", "completely_random"}, default="random"
        "random" takes the best threshold of the best of `max_features` features, "extra" the best of `max_features`
        features at one random threshold each, and "completely_random" any feature at any threshold.
    max_features : {"sqrt", "log2"}, int, float or None, default="sqrt"
        The features that a split tries: a count, a share, or None for all. In a large sparse matrix, rules and shares
        count only the columns that a tree sees.
    min_samples_leaf : int, default=1
    min_weight_fraction_leaf : float, default=0.0
        The least share of all rows' weight that a leaf holds.
    max_depth : int, optional
        By default, trees grow until their leaves are pure.
    bootstrap : bool or "auto", default="auto"
        Whether each tree draws a bag of groups. "auto" does for "random", and wherever `oob_score` needs it.
    oob_score : bool, default=False
        Whether to predict each training row with the trees that never saw its group.
    class_weight : "balanced" or dict, optional
    n_jobs : int, optional
        Threads; -1 is every core. The model does not depend on it.
    random_state : int or RandomState, optional

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    feature_importances_ : ndarray of shape (n_features,)
    oob_decision_function_ : ndarray of shape (n_samples, n_classes)
        The out-of-bag class shares, with `oob_score`.
    oob_score_ : float
        Their accuracy.
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        kind: str = "random",
        max_features: str | int | float | None = "sqrt",
        min_samples_leaf: int = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_depth: int | None = None,
        bootstrap: bool | str = "auto",
        oob_score: bool = False,
        class_weight: str | dict[Any, float] | None = None,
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
        self.class_weight = class_weight

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Grow the trees.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            Numbers, categories, text or dates, any of which may be missing. `uint8` is fastest.
        y : array-like of shape (n_samples,) or (n_samples, n_classes)
            Labels, or class shares that sum to 1 in each row, from which each tree draws its labels. `classes_` is then
            a DataFrame's columns in their order, or else their numbers.
        sample_weight : array-like of shape (n_samples,), optional
        groups : array-like of shape (n_samples,), optional
            Rows with the same value enter or miss each tree's bag together.

        Returns
        -------
        self
        """
        X, checked = rows_to_fit(self, X, checked_y(y), wide_y=True)
        self.classes_, targets = encode_classes(y, checked, sample_weight, groups, self.class_weight)
        if (out_of_bag := self._grow(X, [targets])) is not None:
            self.oob_decision_function_ = out_of_bag
            self.oob_score_ = float(np.mean(out_of_bag.argmax(axis=1) == targets.labels))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Give the mean of the trees' class shares.

        Parameters
        ----------
        X : array-like
            Shaped as in `fit`.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
        """
        return self._predict(X)
