"""A regression on several targets, as a model for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from facegrove._utils.model_file import stored_as


@stored_as("per_target", "predictors")
@dataclass(frozen=True, eq=False)
class PerTarget:
    predictors: list[Any]

    def predict(self, X: Any, n_jobs: int | None = 1) -> np.ndarray:
        return np.hstack([predictor.predict(X, n_jobs) for predictor in self.predictors])


def as_one(predictors: Sequence[Any]) -> Any:
    return predictors[0] if len(predictors) == 1 else PerTarget(list(predictors))


def each_target(predictor: Any) -> list[Any]:
    """Undo `as_one`."""
    return predictor.predictors if isinstance(predictor, PerTarget) else [predictor]


def shaped_as_y(values: np.ndarray) -> np.ndarray:
    """(rows, targets), less the second axis if there is one target."""
    return values[:, 0] if values.shape[1] == 1 else values


def mean_shares(shares: Sequence[np.ndarray]) -> np.ndarray:
    """Each target's importances count alike, but for those that are all zero."""
    return np.sum(shares, axis=0) / max(1, np.count_nonzero(np.any(shares, axis=1)))
