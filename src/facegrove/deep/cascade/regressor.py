"""The regression cascade as a scikit-learn estimator."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.metrics import r2_score

from facegrove._base.estimator import saved_as
from facegrove._base.per_target import each_target, shaped_as_y
from facegrove._base.targets import Targets
from facegrove._base.validation import encode_values, finite_rows, rows_to_fit
from facegrove.deep.cascade.base import BaseCascade, Encoded
from facegrove.deep.cascade.blend import fit_weighted_mean
from facegrove.deep.cascade.predictor import CascadePredictor, Layer, Outputs, learner_vectors
from facegrove.forest.ensemble import KINDS
from facegrove.forest.regressor import ForestRegressor


@saved_as("CascadeForestRegressor")
class CascadeForestRegressor(MultiOutputMixin, RegressorMixin, BaseCascade):
    """Grows layers while their R² rises, and predicts with the best layer.

    The parameters and attributes are those of `CascadeForestClassifier`, without `calibrated`, `balance` and
    `classes_`. Layers are scored by R², and a layer's learners are weighted by their held-out errors.

    With several targets, each gets a cascade of its own. `layer_scores_` and `layers_` are then lists with an entry for
    each target, and `n_layers_` is the deepest one's.

    Parameters
    ----------
    learners : sequence of str or regressors, default=("random", "extra")
        A layer's learners: "random", "extra", "completely_random", or a regressor to copy. "random" tries a third of
        the features, which suits noisy targets, and "extra" tries all, which suits clean ones.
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
        tol: float | str = "auto",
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
        """Give the weighted mean of the last layer's learners.

        Parameters
        ----------
        X : array-like
            Shaped as in `fit`.

        Returns
        -------
        ndarray of shape (n_samples,) or (n_samples, n_targets)
        """
        return shaped_as_y(self._fitted().predict(finite_rows(self, X), self.n_jobs))

    def staged_predict(self, X: Any) -> Iterator[np.ndarray]:
        """As `predict`, after each layer that was kept. A target with fewer layers stays at its last."""
        cascades, X = each_target(self._fitted()), finite_rows(self, X)
        return _side_by_side([cascade.stages(X, self.n_jobs) for cascade in cascades])

    def _named_learners(self) -> dict[str, Any]:
        forests = {kind: ForestRegressor(self.n_estimators, kind=kind) for kind in KINDS}
        return forests | {"random": ForestRegressor(self.n_estimators, max_features=1 / 3)}

    def _encode(self, X: Any, y: Any, sample_weight: Any, groups: Any) -> Encoded:
        X, y = rows_to_fit(self, X, y, wide_y=True)
        return X, y, [(targets, self._without_layers(targets)) for targets in encode_values(y, sample_weight, groups)]

    def _without_layers(self, targets: Targets) -> CascadePredictor:
        values = targets.labels[targets.weights > 0]
        median, scale = float(np.median(values)), float(values.std()) or 1.0
        return CascadePredictor([], np.empty(0), self.n_features_in_, None, median, scale)

    def _calibrated(self, layer: Layer, outputs: Outputs, targets: Targets) -> Layer:
        return replace(layer, blend=fit_weighted_mean(learner_vectors(outputs), targets))

    def _row_scores(self, predictions: np.ndarray, y: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        y = y.astype(float)
        variance = np.average((y - np.average(y, weights=weights)) ** 2, weights=weights)
        return 1 - (y - predictions[:, 0]) ** 2 / (variance or np.inf)

    def _score(self, predictions: np.ndarray, y: np.ndarray, weights: np.ndarray | None) -> float:
        if len(y) < 2:
            raise ValueError("R² needs at least two validation rows.")
        return float(r2_score(y, predictions[:, 0], sample_weight=weights))


def _side_by_side(stages: list[Iterator[np.ndarray]]) -> Iterator[np.ndarray]:
    latest: dict[int, np.ndarray] = {}
    for stage in zip_longest(*stages):
        latest |= {target: values for target, values in enumerate(stage) if values is not None}
        yield shaped_as_y(np.hstack(list(latest.values())))
