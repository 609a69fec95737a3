import numpy as np
import pytest
from sklearn.linear_model import Ridge

from facegrove.deep.linear.ridge import fit_ridge


@pytest.mark.parametrize(("n_rows", "n_features"), [(30, 80), (90, 12)])
def test_held_out_predictions_equal_refitting_without_each_fold(n_rows, n_features):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, n_features)) * np.r_[8, 4, np.ones(n_features - 2)]
    X = ((X - X.mean(axis=0)) / np.sqrt(X.var(axis=0).sum())).astype("f4")
    targets, weights = rng.random((n_rows, 3), "f4"), rng.uniform(0.5, 1.5, n_rows)
    weights /= weights.mean()
    folds = np.array_split(rng.permutation(n_rows), 7)
    fit = fit_ridge(X.__getitem__, targets, weights, folds, 2)

    def refit(rows):
        design = np.c_[X, np.ones(n_rows)]
        return Ridge(1, fit_intercept=False).fit(design[rows], targets[rows], weights[rows]).predict(design)

    np.testing.assert_allclose(X @ fit.coefficients + fit.intercept, refit(slice(None)), atol=1e-4)
    for fold in folds:
        np.testing.assert_allclose(fit.held_out[fold], refit(np.setdiff1d(range(n_rows), fold))[fold], atol=1e-4)
    leading = np.linalg.svd(X * np.sqrt(weights)[:, None])[0][:, :2] * np.sqrt(n_rows / weights)[:, None]
    np.testing.assert_allclose(np.abs(X @ fit.components), np.abs(leading), atol=0.02)
