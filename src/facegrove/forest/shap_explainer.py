"""SHAP's explainer, reading tables as the forest reads them."""

from typing import Any

import numpy as np
import shap

from facegrove._base.validation import rows_to_predict
from facegrove.errors import FacegroveError
from facegrove.forest.base import BaseForest

_TOLERANCE = 1e-6


class ForestExplainer(shap.TreeExplainer):
    def __init__(self, forest: BaseForest, trees: list[dict[str, np.ndarray]]) -> None:
        names = getattr(forest, "feature_names_in_", None)
        super().__init__(
            {"trees": trees},
            feature_perturbation="tree_path_dependent",
            feature_names=None if names is None else list(names),
            enable_experimental=True,  # SHAP's usual sums lose all precision on a path through 60 or so features.
        )
        self.forest = forest
        self._tolerance = _TOLERANCE * sum(np.abs(tree["values"]).max() for tree in trees)

    def shap_values(self, X: Any, *arguments: Any, **options: Any) -> np.ndarray:
        return super().shap_values(self._read(X), *arguments, **options)

    def shap_interaction_values(self, X: Any, *arguments: Any, **options: Any) -> np.ndarray:
        self.shap_values(X, *arguments, **options)  # For its check, which SHAP does not make of interactions.
        return super().shap_interaction_values(self._read(X), *arguments, **options)

    def assert_additivity(self, phi: Any, model_output: np.ndarray) -> None:
        """SHAP's own check lets an error of 0.01 pass, whatever the scale, and blames the table."""
        sums = np.transpose(np.sum(phi, axis=-1)) + self.expected_value
        if not np.abs(sums - model_output).max() <= self._tolerance:
            raise FacegroveError(
                f"The trees are too deep ({self.model.max_depth} levels) for exact SHAP values. Fit with max_depth=40."
            )

    def _read(self, X: Any) -> np.ndarray:
        """With categories coded and numbers rounded to float32, so that each row goes the way it does in `predict`."""
        if np.ndim(X) == 1:  # SHAP also takes one row alone.
            return self._read(X.to_frame().T if hasattr(X, "to_frame") else [X])[0]
        rows = rows_to_predict(self.forest, X)
        return rows if isinstance(rows, np.ndarray) else rows.toarray()
