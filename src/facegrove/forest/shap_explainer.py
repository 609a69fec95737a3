"""SHAP's explainer, reading tables as the forest reads them."""

from typing import Any

import numpy as np
import shap

from facegrove._base.validation import rows_to_predict
from facegrove.forest.base import BaseForest


class ForestExplainer(shap.TreeExplainer):
    def __init__(self, forest: BaseForest, trees: list[dict[str, np.ndarray]]) -> None:
        names = getattr(forest, "feature_names_in_", None)
        super().__init__(
            {"trees": trees},
            feature_perturbation="tree_path_dependent",
            feature_names=None if names is None else list(names),
        )
        self.forest = forest

    def shap_values(self, X: Any, *arguments: Any, **options: Any) -> np.ndarray:
        return super().shap_values(self._read(X), *arguments, **options)

    def shap_interaction_values(self, X: Any, *arguments: Any, **options: Any) -> np.ndarray:
        return super().shap_interaction_values(self._read(X), *arguments, **options)

    def _read(self, X: Any) -> np.ndarray:
        """With categories coded and numbers rounded to float32, so that each row goes the way it does in `predict`."""
        if np.ndim(X) == 1:  # SHAP also takes one row alone.
            return self._read(X.to_frame().T if hasattr(X, "to_frame") else [X])[0]
        rows = rows_to_predict(self.forest, X)
        return rows if isinstance(rows, np.ndarray) else rows.toarray()
