"""Kernel ridge regression on a whole image, which finds the curved trends that a linear window cannot."""

import numpy as np
from sklearn.utils.extmath import randomized_svd

from facegrove._base.targets import Targets
from facegrove.deep.linear.centring import centred, column_spread
from facegrove.deep.linear.ridge import fit_ridge
from facegrove.deep.regression.predictor import FourierFeatures, KernelScores, LinearPredictor
from facegrove.deep.scanning.linear_windows import held_out_folds

_COMPONENTS, _ROWS_FOR_COMPONENTS, _FREQUENCIES = 96, 2000, 1024
_GAMMA = 0.4  # For rows with a mean squared length of 1.
_PENALTY = 0.25


def fit_kernel_scores(
    images: np.ndarray, targets: Targets, rng: np.random.Generator, n_jobs: int | None
) -> tuple[KernelScores, np.ndarray]:
    """Also returns the images' own scores, from regressions that never saw their groups."""
    features = _fourier_features(images.reshape(len(images), -1), rng)
    table, shares = features(images), targets.class_shares()
    centre, means, scale = table.mean(axis=0), shares.mean(axis=0), np.float32((_FREQUENCIES * _PENALTY) ** -0.5)
    table -= centre
    table *= scale
    # As a linear window's, the scores aim at a quarter and three quarters, to leave room on both sides.
    aims, folds = ((shares - means) / 2).astype(np.float32), held_out_folds(targets, rng)
    ridge, offsets = fit_ridge(table.__getitem__, aims, targets.weights, folds, 0, n_jobs), means / 2 + 0.25
    coefficients = np.ascontiguousarray(scale * ridge.coefficients)
    linear = LinearPredictor(coefficients, ridge.intercept + offsets - centre @ coefficients)
    return KernelScores(features, linear), (ridge.held_out + offsets).clip(0, 1)


def _fourier_features(rows: np.ndarray, rng: np.random.Generator) -> FourierFeatures:
    means, variances = column_spread(rows)
    sample = centred(rows[rng.permutation(len(rows))[:_ROWS_FOR_COMPONENTS]], means)
    components = randomized_svd(sample, min(_COMPONENTS, *sample.shape), n_iter=2, random_state=0)[2].T
    frequencies = rng.normal(0, np.sqrt(2 * _GAMMA / (variances.sum() or 1)), (components.shape[1], _FREQUENCIES))
    return FourierFeatures(means, np.ascontiguousarray(components), frequencies.astype(np.float32))
