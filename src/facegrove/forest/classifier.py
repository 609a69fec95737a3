"""The classification forest as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from sklearn.utils.validation import validate_data

from facegrove.forest.base import Forest
from facegrove.forest.estimator import ProbabilisticClassifier
from facegrove.forest.inputs import FEATURE_CHECKS, encode_targets, rows_to_predict
from facegrove.storage import storable


@storable
class ForestClassifier(ProbabilisticClassifier, Forest):
    """A forest of decision trees, grown on features binned to bytes.

    Parameters
    ----------
    n_estimators : the number of trees.
    kind : "random" takes the best threshold of the best of `max_features` features, "extra" the best of
        `max_features` features at one random threshold each, "completely_random" any feature at any threshold.
    max_features : "sqrt", "log2", a count, a share, or None for all.
    min_samples_leaf, max_depth : limits on growth. By default trees grow until their leaves are pure.
    min_weight_fraction_leaf : the least share of all rows' weight that a leaf holds. A pure leaf ignores weights,
        so this makes them count for more.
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
        """Rows with the same value in `groups` enter or miss each tree's bag together."""
        X, y = validate_data(self, X, y, **FEATURE_CHECKS)
        self.classes_, targets = encode_targets(y, sample_weight, groups, self.class_weight)
        bags = self.grow(X, targets)
        if self.oob_score:
            self.oob_decision_function_ = self._vote(X, bags)
            self.oob_score_ = float(np.mean(self.oob_decision_function_.argmax(axis=1) == targets.labels))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._vote(rows_to_predict(self, X))
