"""The regression cascade as a scikit-learn estimator."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score

from facegrove._base.estimator import saved_as
from facegrove._base.targets import Targets
from facegrove._base.validation import encode_values, finite_rows
from facegrove.deep.cascade.base import BaseCascade
from facegrove.deep.cascade.predictor import CascadePredictor
from facegrove.forest.ensemble import KINDS
from facegrove.forest.regressor import ForestRegressor


@saved_as("CascadeForestRegressor")
class CascadeForestRegressor(RegressorMixin, BaseCascade):
    """Grows layers while their R² rises, and predicts one target with the mean of the best layer.

    The parameters and attributes are those of `CascadeForestClassifier`, without `calibrated`, `balance` and
    `classes_`. Layers are scored by R².

    Parameters
    ----------
    learners : sequence of str or regressors, default=("random", "extra")
        A layer's learners: "random", "extra", "completely_random", or a regressor to copy.
    n_estimators : int, default=100
        The trees in each forest that is given by name.
    """

    def __init__(
        self,
        learners: Sequence[Any] = ("random", "extra"),
        *,
        n_estimators: int = 100,
        cv: int = 5,
        out_of_bag: bool = True,
        passes_on: str = "learners",
        keep_input: bool = True,
        turns: Sequence[Sequence[int]] | None = None,
        predictor: Any = None,
        max_layers: int = 20,
        validation_fraction: float | None = 0.2,
        tol: float = 0.001,
        patience: int = 2,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.learners = learners
        self.n_estimators = n_estimators
        self.cv = cv
        self.out_of_bag = out_of_bag
        self.passes_on = passes_on
        self.keep_input = keep_input
        self.turns = turns
        self.predictor = predictor
        self.max_layers = max_layers
        self.validation_fraction = validation_fraction
        self.tol = tol
        self.patience = patience
        self.n_jobs = n_jobs
        self.random_state = random_state

    def predict(self, X: Any) -> np.ndarray:
        """Give the mean of the last layer's learners.

        Parameters
        ----------
        X : array-like
            Shaped as in `fit`.

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        return self._fitted().predict(finite_rows(self, X), self.n_jobs)[:, 0]

    def staged_predict(self, X: Any) -> Iterator[np.ndarray]:
        """As `predict`, after each layer that was kept."""
        return (values[:, 0] for values in self._fitted().stages(finite_rows(self, X), self.n_jobs))

    def _named_learners(self) -> dict[str, Any]:
        return {kind: ForestRegressor(self.n_estimators, kind=kind) for kind in KINDS}

    def _encode(self, y: np.ndarray, sample_weight: Any, groups: Any) -> tuple[Targets, CascadePredictor]:
        targets = encode_values(y, sample_weight, groups)
        median, scale = float(np.median(targets.labels)), float(targets.labels.std()) or 1.0
        return targets, CascadePredictor([], np.empty(0), self.n_features_in_, None, median, scale)

    def _score(self, predictions: np.ndarray, y: np.ndarray, weights: np.ndarray | None) -> float:
        if len(y) < 2:
            raise ValueError("R² needs at least two validation rows.")
        return float(r2_score(y, predictions[:, 0], sample_weight=weights))
