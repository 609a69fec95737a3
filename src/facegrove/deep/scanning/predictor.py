"""A fitted scanner, as arrays."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from facegrove._utils.model_file import stored_as
from facegrove._utils.parallel import single_threaded_blas, slices, thread_map
from facegrove.deep.linear.centring import centred, product_by_row
from facegrove.deep.scanning.windows import images_at_once, pooled, window_grid
from facegrove.deep.shares import as_shares
from facegrove.forest.bagging import Bags
from facegrove.forest.predictor import ForestPredictor
from facegrove.forest.table import table_of


@stored_as("forest_windows", "size", "stride", "pool_size", "forest")
@dataclass(frozen=True, eq=False)
class ForestWindows:
    """One forest serves all positions."""

    size: int
    stride: int
    pool_size: int
    forest: ForestPredictor

    def scan(self, images: np.ndarray, bags: Bags | None = None) -> np.ndarray:
        corners, values = window_grid(images.shape[1:], self.size, self.stride)
        vectors = self.forest.class_vectors(table_of(images, corners, values), 1, bags)
        vectors = pooled(vectors.reshape(len(images), *corners.shape, -1), self.pool_size)
        return vectors.reshape(len(images), -1).astype(np.float32)

    def trace(self, importances: np.ndarray, image_shape: tuple[int, ...]) -> np.ndarray:
        """Share the outputs' importances among each position's values, as the forest's own importances are shared."""
        corners, _ = window_grid(image_shape, self.size, self.stride)
        rows, columns = np.indices(corners.shape) // self.pool_size
        pools = (rows * (columns.max() + 1) + columns).ravel()
        by_pool = importances.reshape(-1, self.forest.n_classes).sum(axis=1) / np.bincount(pools)
        return np.outer(by_pool[pools], self.forest.feature_importances)


@stored_as("linear_windows", "size", "stride", "means", "weights", "gains", "offsets")
@dataclass(frozen=True, eq=False)
class LinearWindows:
    """Each position gives a score for each class, then its leading principal components, all scaled to 0..1."""

    size: int
    stride: int
    means: np.ndarray
    weights: np.ndarray
    """Shaped (positions, values, outputs), and scaled to at most 1 so that half precision holds them."""
    gains: np.ndarray
    offsets: np.ndarray

    def scan(self, images: np.ndarray) -> np.ndarray:
        rows = centred(images.reshape(len(images), -1), self.means)
        corners, values = window_grid(images.shape[1:], self.size, self.stride)
        patches = np.take(rows, corners.reshape(-1, 1) + values, axis=1)
        products = [product_by_row(patches[:, place], weights) for place, weights in enumerate(self.weights)]
        outputs = np.stack(products, axis=1) * self.gains + self.offsets
        return outputs.clip(0, 1).reshape(len(images), -1)

    def trace(self, importances: np.ndarray, image_shape: tuple[int, ...]) -> np.ndarray:
        """Share the outputs' importances among each position's values, by the size of their weights."""
        return np.einsum("pvo,po->pv", as_shares(np.abs(self.weights), axis=1), importances.reshape(self.gains.shape))

    def to_stored(self) -> tuple[object, ...]:
        return self.size, self.stride, self.means, self.weights.astype(np.float16), self.gains, self.offsets

    @classmethod
    def from_stored(cls, *, size: int, stride: int, means: Any, weights: Any, gains: Any, offsets: Any) -> Self:
        return cls(size, stride, means, weights.astype(np.float32), gains, offsets)


@stored_as("scanner", "windows", "widths", "input_shape", "image_shape")
@dataclass(frozen=True, eq=False)
class ScannerPredictor:
    windows: list[ForestWindows | LinearWindows]
    widths: list[int]
    """How many features each of the windows gives."""
    input_shape: tuple[int, ...]
    image_shape: tuple[int, ...]
    """The height, width and channels that one input is read as."""

    @single_threaded_blas
    def transform(self, X: np.ndarray, n_jobs: int | None) -> np.ndarray:
        images = X.reshape(-1, *self.image_shape)

        def scan(rows: slice) -> np.ndarray:
            return np.hstack([windows.scan(images[rows]) for windows in self.windows])

        batches = slices(len(images), images_at_once(self.image_shape, self.windows[0].stride))
        return np.vstack(list(thread_map(scan, batches, n_jobs)))

    def trace_importances(self, importances: np.ndarray) -> np.ndarray:
        """Turn the importances of the scanned features into those of the input's values, shaped like one input."""
        traced = np.zeros(np.prod(self.input_shape))
        for windows, part in zip(self.windows, np.split(importances, np.cumsum(self.widths)[:-1]), strict=True):
            corners, values = window_grid(self.image_shape, windows.size, windows.stride)
            np.add.at(traced, corners.reshape(-1, 1) + values, windows.trace(part, self.image_shape))
        return traced.reshape(self.input_shape)
