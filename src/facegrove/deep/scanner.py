"""Multi-grained scanning: forests turn each window of an image into a class vector."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from facegrove.deep.windows import patches_of, pooled, window_grid
from facegrove.forest import ForestClassifier
from facegrove.forest.binning import Binned
from facegrove.forest.inputs import FEATURE_CHECKS, check_leaves_groups_out, encode_targets, generator_from
from facegrove.forest.planting import plant
from facegrove.forest.trees import Trees
from facegrove.forest.voting import Bags, class_vectors
from facegrove.parallel import slices, thread_map
from facegrove.progress import track
from facegrove.storage import storable

_PATCHES_AT_ONCE = 8192


@storable
class MultiGrainedScanner(TransformerMixin, BaseEstimator):
    """Learns features from images shaped (n, height, width) or (n, height, width, channels).

    Each window size has its own forests, trained on every image's patches under that image's label.
    `fit_transform` gives each image the votes of trees that saw nothing of its group, so unlike
    `fit(...).transform(...)` its result is fit for training the next stage.

    Parameters
    ----------
    window_sizes : the sides of the square windows. By default they hold 1/16, 1/8 and 1/4 of the image.
    stride : the step between windows.
    pool_size : class vectors are averaged over squares of this many positions a side.
    kinds : the kind of each forest that a window size gets.
    n_estimators, min_samples_leaf : as in `ForestClassifier`, for each forest.
    max_patches : about the most patches that one tree is offered, but at least one an image; None for all.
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
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        self._fit(X, y, sample_weight, groups)
        return self

    def fit_transform(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> np.ndarray:
        return self._scan(*self._fit(X, y, sample_weight, groups))

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        images = _with_channels(validate_data(self, X, reset=False, allow_nd=True, **FEATURE_CHECKS))
        if images.shape[1:] != self.image_shape_:
            raise ValueError(f"The scanner was fitted on images of {self.image_shape_}, not {images.shape[1:]}.")
        return self._scan(images, [None] * len(self.forests_))

    def _fit(self, X: Any, y: Any, sample_weight: Any, groups: Any) -> tuple[np.ndarray, list[Bags]]:
        X, y = validate_data(self, X, y, allow_nd=True, **FEATURE_CHECKS)
        images = _with_channels(X)
        check_scalar(self.stride, "stride", Integral, min_val=1)
        check_scalar(self.pool_size, "pool_size", Integral, min_val=1)
        self.classes_, targets = encode_targets(y, sample_weight, groups)
        check_leaves_groups_out(targets)
        self.image_shape_ = images.shape[1:]
        sizes = self.window_sizes
        if sizes is None:
            sizes = sorted({max(1, round(min(images.shape[1:3]) * share**0.5)) for share in (1 / 16, 1 / 8, 1 / 4)})
        plans = [(size, patches_of(images, size, self.stride), kind) for size in sizes for kind in self.kinds]
        if not plans:
            raise ValueError("The scanner needs at least one window size and one kind of forest.")
        rng = generator_from(self.random_state)
        binned = Binned(images, rng, self.n_jobs)
        self.forests_: list[tuple[int, Trees]] = []
        all_bags = []
        for size, _, kind in track(plans, "Scanning"):
            table = patches_of(binned.bins, size, self.stride)
            forest = ForestClassifier(
                self.n_estimators, kind=kind, min_samples_leaf=self.min_samples_leaf, bootstrap=True
            )
            patches_per_row = len(table.patches) if self.max_patches is None else max(1, self.max_patches // len(X))
            design = forest.design(len(table.columns))._replace(patches_per_row=patches_per_row)
            trees, bags = plant(table, targets, design, rng, self.n_jobs)
            binned.restore_thresholds(trees)
            self.forests_.append((size, trees))
            all_bags.append(bags)
        return images, all_bags

    def _scan(self, images: np.ndarray, all_bags: Sequence[Bags | None]) -> np.ndarray:
        grids = [window_grid(self.image_shape_, size, self.stride)[0].shape for size, _ in self.forests_]

        def scan(rows: slice) -> np.ndarray:
            parts = []
            for (size, trees), bags, grid in zip(self.forests_, all_bags, grids, strict=True):
                table = patches_of(images[rows], size, self.stride)
                vectors = class_vectors(trees, table, 1, bags and bags._replace(groups=bags.groups[rows]))
                vectors = pooled(vectors.reshape(table.n_rows, *grid, -1), self.pool_size)
                parts.append(vectors.reshape(table.n_rows, -1))
            return np.hstack(parts, dtype=np.float32)

        batches = slices(len(images), max(1, _PATCHES_AT_ONCE // int(np.prod(grids[0]))))
        return np.vstack(list(thread_map(scan, batches, self.n_jobs)))


def _with_channels(X: np.ndarray) -> np.ndarray:
    if X.ndim not in (3, 4):
        raise ValueError(f"Images must be shaped (n, height, width) or (n, height, width, channels), not {X.shape}.")
    return X if X.ndim == 4 else X[..., None]
