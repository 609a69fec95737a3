"""Scanning with one forest for all of a window size's positions, as gcForest does."""

from dataclasses import dataclass

import numpy as np

from facegrove.deep.windows import images_at_once, pooled, window_grid
from facegrove.forest import ForestClassifier
from facegrove.forest.binning import Binned
from facegrove.forest.planting import Targets, plant
from facegrove.forest.table import table_of
from facegrove.forest.trees import Trees
from facegrove.forest.voting import class_vectors
from facegrove.forest.walking import Bags
from facegrove.parallel import slices, thread_map
from facegrove.storage import storable


@storable
@dataclass
class ForestWindows:
    size: int
    stride: int
    pool_size: int
    trees: Trees

    def scan(self, images: np.ndarray, bags: Bags | None = None) -> np.ndarray:
        corners, values = window_grid(images.shape[1:], self.size, self.stride)
        vectors = class_vectors(self.trees, table_of(images, corners, values), 1, bags)
        vectors = pooled(vectors.reshape(len(images), *corners.shape, -1), self.pool_size)
        return vectors.reshape(len(images), -1).astype(np.float32)

    def trace(self, importances: np.ndarray, image_shape: tuple[int, ...]) -> np.ndarray:
        """Share the outputs' importances among each position's values, as the forest's own importances are shared."""
        corners, _ = window_grid(image_shape, self.size, self.stride)
        rows, columns = np.indices(corners.shape) // self.pool_size
        pools = (rows * (columns.max() + 1) + columns).ravel()
        by_pool = importances.reshape(-1, self.trees.n_classes).sum(axis=1) / np.bincount(pools)
        return np.outer(by_pool[pools], self.trees.feature_importances)


def fit_forest_windows(
    images: np.ndarray,
    binned: Binned,
    targets: Targets,
    size: int,
    stride: int,
    pool_size: int,
    forest: ForestClassifier,
    max_patches: int | None,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> tuple[ForestWindows, np.ndarray]:
    """Also returns the images' own scan, from trees that never saw their groups."""
    table = table_of(binned.bins, *window_grid(images.shape[1:], size, stride))
    patches_per_row = len(table.patches) if max_patches is None else max(1, max_patches // len(images))
    design = forest.design(len(table.columns))._replace(bootstrap=True, patches_per_row=patches_per_row)
    trees, bags = plant(table, targets, design, rng, n_jobs)
    binned.restore_thresholds(trees)
    windows = ForestWindows(size, stride, pool_size, trees)

    def scan(rows: slice) -> np.ndarray:
        return windows.scan(images[rows], bags._replace(groups=bags.groups[rows]))

    batches = slices(len(images), images_at_once(images.shape[1:], stride))
    return windows, np.vstack(list(thread_map(scan, batches, n_jobs)))
