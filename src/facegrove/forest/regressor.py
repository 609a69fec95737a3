"""The regression forest as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils.validation import validate_data

from facegrove.forest.base import Forest
from facegrove.forest.inputs import FEATURE_CHECKS, encode_values, rows_to_predict
from facegrove.storage import storable


@storable
class ForestRegressor(RegressorMixin, Forest):
    """A forest of regression trees for one target, split by squared error on features binned to bytes.

    The parameters are those of `ForestClassifier`, except for these.

    Parameters
    ----------
    max_features : a third of the features by default. Where few features matter, None is more accurate and
        "sqrt" much less; the time grows with the number tried.
    oob_score : whether to set `oob_prediction_` and its R², `oob_score_`, from trees that never saw a row's group.
        A row that every tree saw gets the median target.
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        kind: str = "random",
        max_features: str | int | float | None = 1 / 3,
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
        """Rows with the same value in `groups` enter or miss each tree's bag together."""
        X, y = validate_data(self, X, y, **FEATURE_CHECKS)
        targets = encode_values(y, sample_weight, groups)
        bags = self.grow(X, targets)
        if self.oob_score:
            self.oob_prediction_ = self._vote(X, bags)[:, 0]
            self.oob_score_ = float(r2_score(targets.labels, self.oob_prediction_))
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self._vote(rows_to_predict(self, X))[:, 0]
