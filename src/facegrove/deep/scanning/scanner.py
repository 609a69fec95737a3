"""Multi-grained scanning: learners turn each window of an image into a class vector."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_scalar

from facegrove._base.class_shares import checked_y, encode_classes
from facegrove._base.estimator import Estimator, saved_as
from facegrove._base.folds import validation_rows
from facegrove._base.targets import Targets
from facegrove._base.validation import (
    check_choice,
    check_leaves_groups_out,
    check_validation_fraction,
    generator_from,
    items_to_fit,
    items_to_scan,
)
from facegrove._utils.parallel import single_threaded_blas
from facegrove.deep.cascade.learners import seeded
from facegrove.deep.linear.centring import column_spread
from facegrove.deep.scanning.forest_windows import fit_forest_windows
from facegrove.deep.scanning.linear_windows import fit_linear_windows
from facegrove.deep.scanning.predictor import ForestWindows, LinearWindows, ScannerPredictor
from facegrove.deep.scanning.windows import window_grid
from facegrove.forest.binning import Binned
from facegrove.forest.classifier import ForestClassifier
from facegrove.forest.ensemble import KINDS
from facegrove.progress import track


@saved_as("MultiGrainedScanner")
class MultiGrainedScanner(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    """Learns features from images, (n, height, width) or (n, height, width, channels), or from sequences.

    Each window size has its own learners, trained on every image's patches under that image's label.

    Parameters
    ----------
    window_sizes : sequence of int, optional
        The windows' sides or lengths. By default they hold 1/16, 1/8 and 1/4 of the image or sequence.
    sequences : bool, default=False
        Whether to read three axes as (n, length, channels). Two axes are always (n, length).
    stride : int, default=2
        The step between windows.
    pool_size : int, default=2
        Class vectors are averaged over squares of this many positions a side.
    kinds : sequence of str, default=("random", "completely_random")
        The learners that each window size gets. A kind of forest serves all positions. "linear" is a ridge
        classifier for each position, which suits aligned images and is not pooled.
    n_estimators : int, default=30
        The trees in each forest.
    min_samples_leaf : int, default=10
    max_patches : int or None, default=500_000
        About the most patches that one tree is offered, but at least one an image. None offers all.
    max_components : int, default=0
        A linear window also passes on principal components: one for every 32 images times its share of the image, but
        at most this many.
    local_scores_until : int, optional
        With more images than this, linear windows smaller than the image pass on only their components. Forests lean
        on the many alike scores, which steadies them on small sets but limits them on large ones.
    validation_fraction : float or None, default=0.2
        `fit_transform` keeps the labels of this share of the groups out of every class vector. They are the groups
        that a cascade with the same fraction scores its layers on. The learners are then refitted to all groups.
    n_jobs : int, optional
        Threads; -1 is every core. The model does not depend on it.
    random_state : int or RandomState, optional

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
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
        validation_fraction: float | None = 0.2,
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
        self.validation_fraction = validation_fraction
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Fit each window size's learners. The parameters are those of `fit_transform`.

        Returns
        -------
        self
        """
        self._fit(X, y, sample_weight, groups, None)
        return self

    def fit_transform(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> np.ndarray:
        """Fit, and scan each image with learners that saw nothing of its group.

        Unlike `fit(...).transform(...)`, the result is fit for training the next stage.

        Parameters
        ----------
        X : array-like of shape (n_samples, ...)
            Images or sequences.
        y : array-like of shape (n_samples,) or (n_samples, n_classes)
            Labels, or class shares as `ForestClassifier` takes them.
        sample_weight : array-like of shape (n_samples,), optional
        groups : array-like of shape (n_samples,), optional
            Images with the same value, such as one person's, stay together in every bag and fold.

        Returns
        -------
        ndarray of shape (n_samples, n_scanned_features)
        """
        return self._fit(X, y, sample_weight, groups, self.validation_fraction)

    def transform(self, X: Any) -> np.ndarray:
        """Scan new images or sequences.

        Parameters
        ----------
        X : array-like
            Shaped as in `fit`.

        Returns
        -------
        ndarray of shape (n_samples, n_scanned_features)
        """
        return self._fitted().transform(items_to_scan(self, X, self._predictor.input_shape), self.n_jobs)

    def votes_for(self, n_images: int) -> np.ndarray:
        """Say which class each scanned feature is a vote for, as a cascade's `fit` takes it.

        Parameters
        ----------
        n_images : int
            How many images the scanner was fitted on.

        Returns
        -------
        ndarray of shape (n_scanned_features,)
            Places in `classes_`, and -1 for a principal component.
        """
        scanner = self._fitted()
        pairs = zip(scanner.windows, scanner.widths, strict=True)
        return np.concatenate([self._votes(*pair, (n_images, *scanner.image_shape)) for pair in pairs])

    @property
    def _n_features_out(self) -> int:
        return sum(self._fitted().widths)

    def _fit(self, X: Any, y: Any, sample_weight: Any, groups: Any, fraction: float | None) -> np.ndarray:
        X, checked = items_to_fit(self, X, checked_y(y), allow_nd=True)
        self.classes_, targets = encode_classes(y, checked, sample_weight, groups)
        return self._fit_targets(X, targets, fraction)

    @single_threaded_blas
    def _fit_targets(self, X: np.ndarray, targets: Targets, fraction: float | None) -> np.ndarray:
        images = X.reshape(-1, *_image_shape(X.shape, self.sequences))
        check_leaves_groups_out(targets)
        check_validation_fraction(fraction)
        windows, scans = zip(*self._fit_windows(images, targets, validation_rows(targets, fraction)), strict=True)
        widths = [scan.shape[1] for scan in scans]
        self._predictor = ScannerPredictor(list(windows), widths, X.shape[1:], images.shape[1:])
        return np.hstack(scans)

    def _votes(self, windows: ForestWindows | LinearWindows, width: int, shape: tuple[int, ...]) -> np.ndarray:
        position = np.arange(n_classes := len(self.classes_))
        if isinstance(windows, LinearWindows):
            position = np.arange(windows.gains.shape[1])
            position[n_classes * self._gives_scores(windows.size, shape) :] = -1
        return np.resize(position, width)

    def _gives_scores(self, size: int, shape: tuple[int, ...]) -> bool:
        n_images, height, width, _ = shape
        return n_images <= (self.local_scores_until or np.inf) or size == max(height, width)

    def _plans(self, image_shape: tuple[int, ...]) -> list[tuple[int, str]]:
        """Each window size with each kind of learner, all checked before any is fitted."""
        check_scalar(self.stride, "stride", Integral, min_val=1)
        check_scalar(self.pool_size, "pool_size", Integral, min_val=1)
        check_scalar(self.max_components, "max_components", Integral, min_val=0)
        sizes = _default_sizes(image_shape, self.stride) if self.window_sizes is None else self.window_sizes
        plans = list(product(sizes, self.kinds))
        if not plans:
            raise ValueError("The scanner needs at least one window size and one kind of learner.")
        for size, kind in plans:
            window_grid(image_shape, size, self.stride)
            check_choice("Each of kinds", kind, [*KINDS, "linear"])
        return plans

    def _fit_windows(
        self, images: np.ndarray, targets: Targets, is_validation: np.ndarray
    ) -> Iterator[tuple[ForestWindows | LinearWindows, np.ndarray]]:
        plans, stride, n_jobs = self._plans(images.shape[1:]), self.stride, self.n_jobs
        rng = generator_from(self.random_state)
        # Each is worked out once, and only if a learner needs it.
        spread = cache(lambda: column_spread(images.reshape(len(images), -1)))
        binned = cache(lambda: Binned(images, rng, n_jobs))

        def fit(size: int, kind: str, targets: Targets, rng: np.random.Generator) -> tuple[Any, np.ndarray]:
            if kind == "linear":
                scored = self._gives_scores(size, images.shape)
                return fit_linear_windows(
                    images, spread(), targets, size, stride, scored, self.max_components, rng, n_jobs
                )
            forest = ForestClassifier(self.n_estimators, kind=kind, min_samples_leaf=self.min_samples_leaf)
            return fit_forest_windows(
                images, binned(), targets, size, stride, self.pool_size, forest, self.max_patches, rng, n_jobs
            )

        for size, kind in track(plans, "Scanning"):
            windows, scan = fit(size, kind, targets, rng)
            if is_validation.any():
                # A held-out vector lacks its own image's label and holds the others', which gives that label away.
                unseen = targets._replace(weights=np.where(is_validation, 0, targets.weights))
                is_vote = self._votes(windows, scan.shape[1], images.shape) >= 0
                np.copyto(scan, fit(size, kind, unseen, rng.spawn(1)[0])[1], where=is_vote)
            yield windows, scan

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def scanners_for(
    scanner: MultiGrainedScanner, views: Sequence[np.ndarray], rng: np.random.Generator
) -> list[MultiGrainedScanner]:
    """A seeded copy for each view. The window sizes were chosen for the first, so they shrink to fit the others."""
    copies = [seeded(scanner, rng) for _ in views]
    for copy, view in zip(copies[1:], views[1:], strict=True):
        if copy.window_sizes is not None:
            copy.window_sizes = list(dict.fromkeys(min(size, max(view.shape[1:3])) for size in copy.window_sizes))
    return copies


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
