"""A scanner and a cascade, joined."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted, validate_data

from facegrove.deep.cascade import CascadeForestClassifier
from facegrove.deep.layer import joined, seeded
from facegrove.deep.scanner import MultiGrainedScanner
from facegrove.forest.estimator import ProbabilisticClassifier
from facegrove.forest.inputs import FEATURE_CHECKS, generator_from
from facegrove.storage import storable


@storable
class DeepForestClassifier(ProbabilisticClassifier):
    """Scans images, then grows a cascade on the scanned features and, with `join_images`, the images' own values.

    `scanner` and `cascade` default to those classes' defaults. `n_jobs` and `random_state` replace their own.
    """

    def __init__(
        self,
        scanner: MultiGrainedScanner | None = None,
        cascade: CascadeForestClassifier | None = None,
        *,
        join_images: bool = True,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.scanner = scanner
        self.cascade = cascade
        self.join_images = join_images
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Images with the same value in `groups`, such as one person's, stay together in every fold and bag."""
        X, y = validate_data(self, X, y, allow_nd=True, **FEATURE_CHECKS)
        rng = generator_from(self.random_state)
        self.scanner_ = seeded(self.scanner or MultiGrainedScanner(), rng).set_params(n_jobs=self.n_jobs)
        self.cascade_ = seeded(self.cascade or CascadeForestClassifier(), rng).set_params(n_jobs=self.n_jobs)
        features = self._joined(X, self.scanner_.fit_transform(X, y, sample_weight, groups))
        self.classes_ = self.cascade_.fit(features, y, sample_weight, groups).classes_
        return self

    @property
    def layer_scores_(self) -> np.ndarray:
        return self.cascade_.layer_scores_

    @property
    def n_layers_(self) -> int:
        return self.cascade_.n_layers_

    def staged_predict_proba(self, X: Any) -> Iterator[np.ndarray]:
        features = self._features(X)
        return self.cascade_.staged_predict_proba(features)

    def predict_proba(self, X: Any) -> np.ndarray:
        features = self._features(X)
        return self.cascade_.predict_proba(features)

    def _features(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, allow_nd=True, **FEATURE_CHECKS)
        return self._joined(X, self.scanner_.transform(X))

    def _joined(self, images: np.ndarray, scanned: np.ndarray) -> np.ndarray:
        return joined(images if self.join_images else np.empty((len(images), 0), np.uint8), scanned)
