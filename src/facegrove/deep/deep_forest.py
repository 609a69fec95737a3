"""A scanner and a cascade, joined."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from facegrove.deep.classifier import CascadeForestClassifier
from facegrove.deep.importances import as_shares
from facegrove.deep.inputs import Validation, items_to_scan, validation_set
from facegrove.deep.layer import joined
from facegrove.deep.learners import seeded
from facegrove.deep.rehearsal import Rehearsal, could_recover_labels, rehearse
from facegrove.deep.scanner import MultiGrainedScanner
from facegrove.forest.estimator import ProbabilisticClassifier
from facegrove.forest.inputs import FEATURE_CHECKS, generator_from
from facegrove.storage import storable


@storable
class DeepForestClassifier(ProbabilisticClassifier):
    """Scans images or sequences, then grows a cascade on the scanned features.

    Parameters
    ----------
    scanner, cascade : those classes' defaults if None.
    join_images : whether the cascade also reads the images' or sequences' own values.
    take_turns : feed each layer one window size's features, in turn, as gcForest does. It sets the cascade's `turns`.
    n_jobs, random_state : these replace the scanner's and the cascade's own.
    """

    def __init__(
        self,
        scanner: MultiGrainedScanner | None = None,
        cascade: CascadeForestClassifier | None = None,
        *,
        join_images: bool = True,
        take_turns: bool = False,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.scanner = scanner
        self.cascade = cascade
        self.join_images = join_images
        self.take_turns = take_turns
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        *,
        X_val: Any = None,
        y_val: Any = None,
        varied: bool = False,
    ) -> Self:
        """Images with the same value in `groups`, such as one person's, stay together in every fold and bag.

        Given `X_val` and `y_val`, the cascade's layers are scored on them, and otherwise in a rehearsal on four fifths
        of the groups. `varied` says that images of different groups differ in many ways, as photographs of faces do.
        Our own learners' held-out scores are then sound, which spares the rehearsal.
        """
        X, y = validate_data(self, X, y, allow_nd=True, **FEATURE_CHECKS)
        judge: Validation | Rehearsal | None = validation_set(X_val, y_val)
        learners = (self.cascade or CascadeForestClassifier()).checked_learners()
        # The scanner rehearses too: its held-out vectors carry the labels as a layer's do.
        if judge is None and (not varied or could_recover_labels(learners)):
            judge = rehearse(self, X, y, sample_weight, groups)
        return self.grow(X, y, sample_weight, groups, judge)

    def grow(
        self, X: np.ndarray, y: np.ndarray, sample_weight: Any, groups: Any, judge: Validation | Rehearsal | None
    ) -> Self:
        """As the cascade's `grow`."""
        self.input_shape_ = X.shape[1:]
        rng = generator_from(self.random_state)
        self.scanner_ = seeded(self.scanner or MultiGrainedScanner(), rng).set_params(n_jobs=self.n_jobs)
        self.cascade_ = seeded(self.cascade or CascadeForestClassifier(), rng).set_params(n_jobs=self.n_jobs)
        features = self._joined(X, self.scanner_.fit_transform(X, y, sample_weight, groups))
        if self.take_turns:
            self.cascade_.turns = self._turns()
        if isinstance(judge, Validation):
            judge = judge._replace(X=self._features(judge.X))
        # A held-out score is a little low for the image's own class, which a linear learner could turn into its label.
        votes_for = np.r_[np.full(self._n_joined(), -1), self.scanner_.votes_for(len(X))]
        self.cascade_.grow(features, y, sample_weight, groups, judge, votes_for=votes_for)
        self.classes_ = self.cascade_.classes_
        return self

    @property
    def layer_scores_(self) -> np.ndarray:
        return self.cascade_.layer_scores_

    @property
    def n_layers_(self) -> int:
        return self.cascade_.n_layers_

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each input value's share, shaped like one image or sequence."""
        check_is_fitted(self, "cascade_")
        own, scanned = np.split(self.cascade_.feature_importances_, [self._n_joined()])
        traced = self.scanner_.trace_importances(scanned)
        return as_shares(traced + own.reshape(traced.shape) if self.join_images else traced)

    def staged_predict_proba(self, X: Any) -> Iterator[np.ndarray]:
        features = self._features(X)
        return self.cascade_.staged_predict_proba(features)

    def staged_predict(self, X: Any) -> Iterator[np.ndarray]:
        features = self._features(X)
        return self.cascade_.staged_predict(features)

    def predict_proba(self, X: Any) -> np.ndarray:
        features = self._features(X)
        return self.cascade_.predict_proba(features)

    def _features(self, X: Any) -> np.ndarray:
        X = items_to_scan(self, X)
        return self._joined(X, self.scanner_.transform(X))

    def _joined(self, images: np.ndarray, scanned: np.ndarray) -> np.ndarray:
        return joined(images if self.join_images else np.empty((len(images), 0), np.uint8), scanned)

    def _n_joined(self) -> int:
        return int(np.prod(self.input_shape_)) if self.join_images else 0

    def _turns(self) -> list[np.ndarray]:
        sizes = np.repeat([windows.size for windows in self.scanner_.windows_], self.scanner_.widths_)
        own = np.arange(self._n_joined())
        return [np.r_[own, len(own) + np.flatnonzero(sizes == size)] for size in dict.fromkeys(sizes)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.three_d_array = True
        return tags
