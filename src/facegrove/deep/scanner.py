"""Multi-grained scanning: learners turn each window of an image into a class vector."""

from collections.abc import Sequence
from itertools import product
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from facegrove.deep.forest_windows import ForestWindows, fit_forest_windows
from facegrove.deep.linear_windows import LinearWindows, fit_linear_windows
from facegrove.deep.windows import images_at_once, window_grid
from facegrove.forest import ForestClassifier
from facegrove.forest.inputs import (
    FEATURE_CHECKS,
    check_choice,
    check_leaves_groups_out,
    encode_targets,
    generator_from,
)
from facegrove.forest.planting import KINDS, Targets
from facegrove.parallel import single_threaded_blas, slices, thread_map
from facegrove.progress import track
from facegrove.storage import storable


@storable
class MultiGrainedScanner(TransformerMixin, BaseEstimator):
    """Learns features from images shaped (n, height, width) or (n, height, width, channels).

    Each window size has its own learners, trained on every image's patches under that image's label.
    `fit_transform` gives each image the class vectors of learners that saw nothing of its group, so unlike
    `fit(...).transform(...)` its result is fit for training the next stage.

    Parameters
    ----------
    window_sizes : the sides of the square windows. By default they hold 1/16, 1/8 and 1/4 of the image.
    stride : the step between windows.
    pool_size : class vectors are averaged over squares of this many positions a side.
    kinds : the learners that each window size gets. A kind of forest serves all positions. "linear" is a ridge
        classifier for each position, which suits aligned images and is not pooled.
    n_estimators, min_samples_leaf : as in `ForestClassifier`, for each forest.
    max_patches : about the most patches that one tree is offered, but at least one an image; None for all.
    max_components : a linear window also passes on principal components: this many, but at most one for every 32
        images, times its share of the image.
    local_scores_until : with more images than this, linear windows smaller than the image pass on only their
        components. Forests lean on the many alike scores, which steadies them on small sets but limits them on large.
    """

    def __init__(
        self,
        window_sizes: Sequence[int] | None = None,
        *,
        stride: int = 2,
        pool_size: int = 2,
        kinds: Sequence[str] = ("random", "completely_random"),
        n_estimators: int = 30,
        min_samples_leaf: int = 10,
        max_patches: int | None = 500_000,
        max_components: int = 0,
        local_scores_until: int | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.window_sizes = window_sizes
        self.stride = stride
        self.pool_size = pool_size
        self.kinds = kinds
        self.n_estimators = n_estimators
        self.min_samples_leaf = min_samples_leaf
        self.max_patches = max_patches
        self.max_components = max_components
        self.local_scores_until = local_scores_until
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        self.fit_transform(X, y, sample_weight, groups)
        return self

    @single_threaded_blas
    def fit_transform(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> np.ndarray:
        X, y = validate_data(self, X, y, allow_nd=True, **FEATURE_CHECKS)
        images = _with_channels(X)
        self.classes_, targets = encode_targets(y, sample_weight, groups)
        check_leaves_groups_out(targets)
        self.image_shape_ = images.shape[1:]
        rng = generator_from(self.random_state)
        fitted = [self._fit_windows(images, targets, *plan, rng) for plan in track(self._plans(), "Scanning")]
        self.windows_ = [windows for windows, _ in fitted]
        return np.hstack([scanned for _, scanned in fitted])

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        images = _with_channels(validate_data(self, X, reset=False, allow_nd=True, **FEATURE_CHECKS))
        if images.shape[1:] != self.image_shape_:
            raise ValueError(f"The scanner was fitted on images of {self.image_shape_}, not {images.shape[1:]}.")

        def scan(rows: slice) -> np.ndarray:
            return np.hstack([windows.scan(images[rows]) for windows in self.windows_])

        batches = slices(len(images), images_at_once(self.image_shape_, self.stride))
        with single_threaded_blas:
            return np.vstack(list(thread_map(scan, batches, self.n_jobs)))

    def _plans(self) -> list[tuple[int, str]]:
        """Each window size with each kind of learner, all checked before any is fitted."""
        check_scalar(self.stride, "stride", Integral, min_val=1)
        check_scalar(self.pool_size, "pool_size", Integral, min_val=1)
        check_scalar(self.max_components, "max_components", Integral, min_val=0)
        sizes = self.window_sizes
        if sizes is None:
            sizes = sorted({max(1, round(min(self.image_shape_[:2]) * share**0.5)) for share in (1 / 16, 1 / 8, 1 / 4)})
        plans = list(product(sizes, self.kinds))
        if not plans:
            raise ValueError("The scanner needs at least one window size and one kind of learner.")
        for size, kind in plans:
            window_grid(self.image_shape_, size, self.stride)
            check_choice("Each of kinds", kind, [*KINDS, "linear"])
        return plans

    def _fit_windows(
        self, images: np.ndarray, targets: Targets, size: int, kind: str, rng: np.random.Generator
    ) -> tuple[ForestWindows | LinearWindows, np.ndarray]:
        if kind == "linear":
            scored = len(images) <= (self.local_scores_until or np.inf) or size == max(self.image_shape_[:2])
            return fit_linear_windows(images, targets, size, self.stride, scored, self.max_components, rng, self.n_jobs)
        forest = ForestClassifier(self.n_estimators, kind=kind, min_samples_leaf=self.min_samples_leaf)
        return fit_forest_windows(
            images, targets, size, self.stride, self.pool_size, forest, self.max_patches, rng, self.n_jobs
        )


def _with_channels(X: np.ndarray) -> np.ndarray:
    if X.ndim not in (3, 4):
        raise ValueError(f"Images must be shaped (n, height, width) or (n, height, width, channels), not {X.shape}.")
    return X if X.ndim == 4 else X[..., None]
