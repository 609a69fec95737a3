"""A scanner and a cascade, joined as one scikit-learn estimator."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from sklearn.utils import Tags

from facegrove._base.class_shares import checked_y
from facegrove._base.estimator import StagedClassifier, saved_as
from facegrove._base.validation import (
    generator_from,
    has_several_columns,
    has_validation_set,
    items_to_fit,
    items_to_scan,
)
from facegrove.deep.cascade.base import layers_of_estimators
from facegrove.deep.cascade.classifier import CascadeForestClassifier
from facegrove.deep.cascade.importances import trace_importances
from facegrove.deep.cascade.learners import seeded
from facegrove.deep.cascade.predictor import Layer
from facegrove.deep.predictor import DeepForestPredictor, cascade_inputs, joined_views, scanned
from facegrove.deep.scanning.predictor import ScannerPredictor
from facegrove.deep.scanning.scanner import MultiGrainedScanner, scanners_for
from facegrove.deep.shares import as_shares


@saved_as("DeepForestClassifier")
class DeepForestClassifier(StagedClassifier):
    """Scans images or sequences, then grows a cascade on the scanned features.

    Parameters
    ----------
    scanner : MultiGrainedScanner, optional
        It takes the cascade's `validation_fraction`.
    cascade : CascadeForestClassifier, optional
    join_images : bool, default=True
        Whether the cascade also reads the images' or sequences' own values.
    take_turns : bool, default=False
        Whether to feed each layer one window size's features, in turn, as gcForest does. It sets the cascade's `turns`.
    n_jobs : int, optional
        Threads, in place of the scanner's and the cascade's own.
    random_state : int or RandomState, optional
        In place of the scanner's and the cascade's own.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    layer_scores_ : ndarray
        The accuracy of every layer tried.
    n_layers_ : int
    layers_ : list
        As the cascade's.
    feature_importances_ : ndarray
        Shaped like one image or sequence.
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
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, *, X_val: Any = None, y_val: Any = None
    ) -> Self:
        """Fit the scanner, and the cascade on its held-out class vectors.

        Parameters
        ----------
        X : array-like of shape (n_samples, ...)
            Images or sequences.
        y : array-like of shape (n_samples,) or (n_samples, n_classes)
            Labels, or class shares as `ForestClassifier` takes them.
        sample_weight : array-like of shape (n_samples,), optional
        groups : array-like of shape (n_samples,), optional
            Images with the same value, such as one person's, stay together in every fold and bag.
        X_val, y_val : array-like, optional
            Images to score the layers on, in place of the cascade's `validation_fraction`.

        Returns
        -------
        self
        """
        X, checked = items_to_fit(self, X, checked_y(y), allow_nd=True)
        validation = ([items_to_scan(self, X_val, X.shape[1:])], y_val) if has_validation_set(X_val, y_val) else None
        return self._fit_views([X], y if has_several_columns(y) else checked, sample_weight, groups, validation)

    def _fit_views(
        self,
        views: Sequence[np.ndarray],
        y: Any,
        sample_weight: Any,
        groups: Any,
        validation: tuple[list[np.ndarray], Any] | None = None,
        unscanned: Sequence[np.ndarray] = (),
        holds_out: bool = True,
    ) -> Self:
        """Each view gets a scanner of its own. One cascade reads the `unscanned` views' values, then the rest.

        Without `holds_out`, no held-out score is relied on: the cascade is one plain layer on the scanners' own fit.
        """
        rng = generator_from(self.random_state)
        scanners = scanners_for(self.scanner or MultiGrainedScanner(), views, rng)
        cascade = seeded(self.cascade or CascadeForestClassifier(), rng).set_params(n_jobs=self.n_jobs)
        cascade._check_parameters()  # Before scanning, which may take long.
        fraction = None if validation else cascade.validation_fraction
        joined = joined_views([*views, *unscanned], len(views), self.join_images)
        scans = [
            scanner.set_params(n_jobs=self.n_jobs)._fit(view, y, sample_weight, groups, fraction)
            for scanner, view in zip(scanners, views, strict=True)
        ]
        if not holds_out:
            scans = [scanner.transform(view) for scanner, view in zip(scanners, views, strict=True)]
            cascade.set_params(calibrated=False, max_layers=1)
        inputs = cascade_inputs(joined, scans)
        del scans  # They are four times the size of the bytes that the cascade reads.
        fitted, n_own = [scanner._predictor for scanner in scanners], sum(view[0].size for view in joined)
        if self.take_turns:
            cascade.turns = _turns(fitted, n_own)
        # A held-out score is a little low for the image's own class, which a linear learner could turn into its label.
        options = {"votes_for": np.concatenate([np.full(n_own, -1), *(each.votes_for(len(y)) for each in scanners)])}
        if validation:
            options |= {"X_val": scanned(fitted, validation[0], self.join_images, self.n_jobs), "y_val": validation[1]}
        cascade.fit(inputs, y, sample_weight, groups, **options)
        self.classes_ = cascade.classes_
        self._predictor = DeepForestPredictor(fitted, cascade._predictor, bool(self.join_images))
        return self

    @property
    def layer_scores_(self) -> np.ndarray:
        return self._fitted().cascade.layer_scores

    @property
    def n_layers_(self) -> int:
        return len(self._fitted().cascade.layers)

    @property
    def layers_(self) -> list[Layer]:
        return layers_of_estimators(self._fitted().cascade)

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each input value's share, shaped like one image or sequence."""
        [scanner], importances = self._fitted().scanners, trace_importances(self._predictor.cascade)
        own, of_scan = np.split(importances, [len(importances) - sum(scanner.widths)])
        traced = scanner.trace_importances(of_scan)
        return as_shares(traced + own.reshape(traced.shape) if own.size else traced)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Give the last layer's probabilities.

        Parameters
        ----------
        X : array-like
            Shaped as in `fit`.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
        """
        return self._fitted().predict(self._views(X), self.n_jobs, self._balance())

    def staged_predict_proba(self, X: Any) -> Iterator[np.ndarray]:
        """As `predict_proba`, after each layer that was kept."""
        return self._fitted().stages(self._views(X), self.n_jobs, self._balance())

    def _views(self, X: Any) -> list[np.ndarray]:
        return [items_to_scan(self, X, self._predictor.scanners[0].input_shape)]

    def _balance(self) -> float:
        return self.cascade._checked_balance() if self.cascade else 0

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags


def _turns(scanners: list[ScannerPredictor], n_own: int) -> list[np.ndarray]:
    """For each window size, the cascade's columns that hold its features or the images' own values."""
    sizes = np.concatenate([np.repeat([each.size for each in scanner.windows], scanner.widths) for scanner in scanners])
    return [np.r_[np.arange(n_own), n_own + np.flatnonzero(sizes == size)] for size in dict.fromkeys(sizes)]
