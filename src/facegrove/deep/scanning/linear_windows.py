"""Scanning with a ridge classifier for each window position, which suits aligned images."""

import numpy as np

from facegrove._base.folds import assign_folds
from facegrove._base.targets import Targets
from facegrove._utils.parallel import slices, thread_map
from facegrove.deep.linear.centring import Spread, centred
from facegrove.deep.linear.ridge import fit_ridge
from facegrove.deep.scanning.predictor import LinearWindows
from facegrove.deep.scanning.windows import window_grid

_ROWS_A_COMPONENT = 32
_ROWS_A_FOLD = 256
_FEWEST_FOLDS = 20


def fit_linear_windows(
    images: np.ndarray,
    spread: Spread,
    targets: Targets,
    size: int,
    stride: int,
    with_scores: bool,
    max_components: int,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> tuple[LinearWindows, np.ndarray]:
    """Also returns the images' own scan, with class scores from regressions that never saw their groups."""
    n, batches = len(images), slices(len(images), _ROWS_A_FOLD)
    flat, (means, variances) = images.reshape(n, -1), spread
    corners, values = window_grid(images.shape[1:], size, stride)
    n_components = min(len(values), max_components, n // _ROWS_A_COMPONENT * len(values) // flat.shape[1])
    folds = held_out_folds(targets, rng)
    # Scores stray outside 0..1, so they aim at a quarter and three quarters. Components reach 0 and 1 at four sigma.
    n_scores = targets.n_classes * with_scores
    aims = targets.class_shares()[:, :n_scores].astype(np.float32) / 2

    def fit(corner: int) -> tuple[np.ndarray, ...]:
        columns = corner + values
        length = np.float32(np.sqrt(variances[columns].sum()) or 1)

        def read(rows: np.ndarray) -> np.ndarray:
            patches = centred(np.take(flat[rows], columns, axis=1), means[columns])
            patches /= length
            return patches

        ridge = fit_ridge(read, aims, targets.weights, folds, n_components, n_jobs if corners.size == 1 else 1)
        offsets = np.r_[ridge.intercept + 0.25, np.full(n_components, 0.5)]
        return np.hstack([ridge.coefficients, ridge.components / 8]) / length, offsets, ridge.held_out + 0.25

    weights, offsets, held_out = map(np.array, zip(*thread_map(fit, corners.ravel(), n_jobs), strict=True))
    gains = np.abs(weights).max(axis=1).clip(np.finfo(np.float32).tiny).astype(np.float32)
    rounded = (weights / gains[:, None]).astype(np.float16).astype(np.float32)
    windows = LinearWindows(size, stride, means, rounded, gains, offsets.astype(np.float32))
    scanned = np.vstack(list(thread_map(lambda rows: windows.scan(images[rows]), batches, n_jobs)))
    scanned.reshape(n, corners.size, -1)[..., :n_scores] = held_out.swapaxes(0, 1).clip(0, 1)
    return windows, scanned


def held_out_folds(targets: Targets, rng: np.random.Generator) -> list[np.ndarray]:
    """Each fold's rows, as `fit_ridge` takes them."""
    fold_of_row = assign_folds(targets, max(_FEWEST_FOLDS, len(targets.labels) // _ROWS_A_FOLD), rng)
    return [np.flatnonzero(fold_of_row == fold) for fold in np.unique(fold_of_row)]
