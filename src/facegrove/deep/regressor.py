"""The regression cascade as a scikit-learn estimator."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score

from facegrove.deep.cascade import Cascade
from facegrove.forest import ForestRegressor
from facegrove.forest.inputs import encode_values
from facegrove.forest.planting import KINDS, Targets
from facegrove.storage import storable


@storable
class CascadeForestRegressor(RegressorMixin, Cascade):
    """Grows layers while their held-out R² rises, and predicts one target with the mean of the best layer.

    The parameters and attributes are those of `CascadeForestClassifier`, without `calibrated` and `balance`.
    A learner is "random", "extra", "completely_random", or a regressor to copy.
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
        self.tol = tol
        self.patience = patience
        self.n_jobs = n_jobs
        self.random_state = random_state

    def staged_predict(self, X: Any) -> Iterator[np.ndarray]:
        """The predictions after each layer that was kept."""
        return (values[:, 0] for values in self._stages(X))

    def predict(self, X: Any) -> np.ndarray:
        return deque(self.staged_predict(X), maxlen=1).pop()

    def _named_learners(self) -> dict[str, Any]:
        return {kind: ForestRegressor(self.n_estimators, kind=kind) for kind in KINDS}

    def _encode(self, y: np.ndarray, sample_weight: Any, groups: Any) -> Targets:
        targets = encode_values(y, sample_weight, groups)
        self.target_median_, self.target_scale_ = float(np.median(targets.labels)), float(targets.labels.std()) or 1.0
        return targets

    def _join(self, X: np.ndarray, voices: np.ndarray) -> np.ndarray:
        """Standardised, so that float32 keeps the detail of targets far from zero."""
        values = (voices.reshape(len(X), -1) - self.target_median_) / self.target_scale_
        return np.hstack([X, values], dtype=np.float32)

    def _score(self, predictions: np.ndarray, y: np.ndarray, weights: np.ndarray | None) -> float:
        if len(y) < 2:
            raise ValueError("R² needs at least two validation rows.")
        return float(r2_score(y, predictions[:, 0], sample_weight=weights))
