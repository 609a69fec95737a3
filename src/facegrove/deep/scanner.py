"""Multi-grained scanning: learners turn each window of an image into a class vector."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import validate_data

from facegrove.deep.centring import column_spread
from facegrove.deep.forest_windows import ForestWindows, fit_forest_windows
from facegrove.deep.inputs import items_to_scan
from facegrove.deep.linear_windows import LinearWindows, fit_linear_windows
from facegrove.deep.windows import images_at_once, window_grid
from facegrove.forest import ForestClassifier
from facegrove.forest.binning import Binned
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
    """Learns features from images, (n, height, width) or (n, height, width, channels), or from sequences.

    Each window size has its own learners, trained on every image's patches under that image's label.
    `fit_transform` gives each image the class vectors of learners that saw nothing of its group, so unlike
    `fit(...).transform(...)` its result is fit for training the next stage.

    Parameters
    ----------
    window_sizes : the windows' sides or lengths. By default they hold 1/16, 1/8 and 1/4 of the image or sequence.
    sequences : read three axes as (n, length, channels). Two axes are always (n, length).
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
        sequences: bool = False,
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
        self.sequences = sequences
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
        self.input_shape_, self.image_shape_ = X.shape[1:], _image_shape(X.shape, self.sequences)
        images = X.reshape(-1, *self.image_shape_)
        self.classes_, targets = encode_targets(y, sample_weight, groups)
        check_leaves_groups_out(targets)
        fitted = list(self._fit_windows(images, targets, generator_from(self.random_state)))
        self.windows_ = [windows for windows, _ in fitted]
        self.widths_ = [scanned.shape[1] for _, scanned in fitted]
        return np.hstack([scanned for _, scanned in fitted])

    def transform(self, X: Any) -> np.ndarray:
        images = items_to_scan(self, X).reshape(-1, *self.image_shape_)

        def scan(rows: slice) -> np.ndarray:
            return np.hstack([windows.scan(images[rows]) for windows in self.windows_])

        batches = slices(len(images), images_at_once(self.image_shape_, self.stride))
        with single_threaded_blas:
            return np.vstack(list(thread_map(scan, batches, self.n_jobs)))

    def trace_importances(self, importances: np.ndarray) -> np.ndarray:
        """Turn the importances of the scanned features into those of the input's values, shaped like one input."""
        traced = np.zeros(np.prod(self.input_shape_))
        for windows, part in zip(self.windows_, np.split(importances, np.cumsum(self.widths_)[:-1]), strict=True):
            corners, values = window_grid(self.image_shape_, windows.size, windows.stride)
            np.add.at(traced, corners.reshape(-1, 1) + values, windows.trace(part, self.image_shape_))
        return traced.reshape(self.input_shape_)

    def votes_for(self, n_images: int) -> np.ndarray:
        """After a fit on that many images, each feature's class as its place in `classes_`; -1 for a component."""
        n_classes, parts = len(self.classes_), []
        for windows, width in zip(self.windows_, self.widths_, strict=True):
            position = np.arange(n_classes)
            if isinstance(windows, LinearWindows):
                position = np.arange(windows.gains.shape[1])
                position[n_classes * self._gives_scores(windows.size, n_images) :] = -1
            parts.append(np.resize(position, width))
        return np.concatenate(parts)

    def _gives_scores(self, size: int, n_images: int) -> bool:
        return n_images <= (self.local_scores_until or np.inf) or size == max(self.image_shape_[:2])

    def _plans(self) -> list[tuple[int, str]]:
        """Each window size with each kind of learner, all checked before any is fitted."""
        check_scalar(self.stride, "stride", Integral, min_val=1)
        check_scalar(self.pool_size, "pool_size", Integral, min_val=1)
        check_scalar(self.max_components, "max_components", Integral, min_val=0)
        sizes = _default_sizes(self.image_shape_, self.stride) if self.window_sizes is None else self.window_sizes
        plans = list(product(sizes, self.kinds))
        if not plans:
            raise ValueError("The scanner needs at least one window size and one kind of learner.")
        for size, kind in plans:
            window_grid(self.image_shape_, size, self.stride)
            check_choice("Each of kinds", kind, [*KINDS, "linear"])
        return plans

    def _fit_windows(
        self, images: np.ndarray, targets: Targets, rng: np.random.Generator
    ) -> Iterator[tuple[ForestWindows | LinearWindows, np.ndarray]]:
        # Each is worked out once, and only if a learner needs it.
        spread = cache(lambda: column_spread(images.reshape(len(images), -1)))
        binned = cache(lambda: Binned(images, rng, self.n_jobs))
        stride, n_jobs = self.stride, self.n_jobs
        for size, kind in track(self._plans(), "Scanning"):
            if kind == "linear":
                scored = self._gives_scores(size, len(images))
                yield fit_linear_windows(
                    images, spread(), targets, size, stride, scored, self.max_components, rng, n_jobs
                )
            else:
                forest = ForestClassifier(self.n_estimators, kind=kind, min_samples_leaf=self.min_samples_leaf)
                yield fit_forest_windows(
                    images, binned(), targets, size, stride, self.pool_size, forest, self.max_patches, rng, n_jobs
                )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.three_d_array = tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def _image_shape(shape: tuple[int, ...], sequences: bool) -> tuple[int, ...]:
    """The height, width and channels of one item. A sequence is an image of one row."""
    sides = (1, *shape[1:]) if sequences or len(shape) == 2 else shape[1:]
    if len(sides) > 3 or 0 in sides:
        expected = "Sequences must be shaped (n, length" if sequences else "Images must be shaped (n, height, width"
        raise ValueError(f"{expected}), with or without a last axis of channels, not {shape}.")
    return (*sides, 1)[:3]


def _default_sizes(image_shape: tuple[int, ...], stride: int) -> list[int]:
    """None is below the stride, which would skip values."""
    height, width = image_shape[:2]
    side, power = (width, 1) if height == 1 else (min(height, width), 0.5)
    return sorted({min(side, max(stride, round(side * share**power))) for share in (1 / 16, 1 / 8, 1 / 4)})
