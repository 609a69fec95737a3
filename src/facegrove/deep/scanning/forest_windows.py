"""Scanning with one forest for all of a window size's positions, as gcForest does."""

import numpy as np

from facegrove._base.targets import Targets
from facegrove._utils.parallel import slices, thread_map
from facegrove.deep.scanning.predictor import ForestWindows
from facegrove.deep.scanning.windows import images_at_once, window_grid
from facegrove.forest.binning import Binned
from facegrove.forest.classifier import ForestClassifier
from facegrove.forest.ensemble import grow_forest
from facegrove.forest.table import table_of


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
    settings = forest._growth_settings(len(table.columns))._replace(bootstrap=True, patches_per_row=patches_per_row)
    trees, bags = grow_forest(table, targets, settings, rng, n_jobs)
    binned.restore_thresholds(trees)
    windows = ForestWindows(size, stride, pool_size, trees)

    def scan(rows: slice) -> np.ndarray:
        return windows.scan(images[rows], bags._replace(groups=bags.groups[rows]))

    batches = slices(len(images), images_at_once(images.shape[1:], stride))
    return windows, np.vstack(list(thread_map(scan, batches, n_jobs)))
