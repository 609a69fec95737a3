"""Ridge regression with its held-out predictions and principal components, all from one factorisation."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.linalg.blas import ssyrk
from sklearn.utils.extmath import randomized_svd


class RidgeFit(NamedTuple):
    coefficients: np.ndarray
    intercept: np.ndarray
    held_out: np.ndarray
    """Each row's prediction by the same regression fitted without the row's fold."""
    components: np.ndarray
    """One column each, scaled so that the rows' projections have unit variance."""


def fit_ridge(
    read: Callable[[np.ndarray], np.ndarray],
    targets: np.ndarray,
    weights: np.ndarray,
    folds: list[np.ndarray],
    n_components: int,
) -> RidgeFit:
    """Regress `targets` on rows that `read` gives by number, centred and with a mean squared length of 1.

    At that scale a penalty of 1 suits hundreds of rows and tens of thousands alike. `folds` lists each fold's rows.
    """
    root_weights = np.sqrt(weights / weights.mean(), dtype=np.float32)[:, None]
    n_rows, n_features = len(targets), read(folds[0][:1]).shape[1]

    def design(rows: np.ndarray) -> np.ndarray:
        # The intercept is a column like any other: taking it out by centring would leak a fold's targets.
        return np.hstack([read(rows), np.ones((len(rows), 1), np.float32)])

    solve = _solve_by_rows if n_rows < n_features else _solve_by_columns
    solution, held_out, components, strengths = solve(design, targets, root_weights, folds, n_components)
    is_real = strengths > 1e-5 * n_rows
    components = components * is_real / np.sqrt(np.where(is_real, strengths, 1) / n_rows)
    return RidgeFit(solution[:-1], solution[-1], held_out, components)


def _solve_by_rows(
    design: Callable[[np.ndarray], np.ndarray],
    targets: np.ndarray,
    root_weights: np.ndarray,
    folds: list[np.ndarray],
    n_components: int,
) -> tuple[np.ndarray, ...]:
    rows = design(np.arange(len(targets)))
    kernel = rows @ rows.T
    vectors, strengths = _leading(root_weights * (kernel - 1) * root_weights.T, n_components)
    components = rows[:, :-1].T @ (root_weights * vectors) / np.sqrt(np.maximum(strengths, 1e-12))
    identity = np.eye(len(rows), dtype=np.float32)
    inverse = cho_solve((cholesky(root_weights * kernel * root_weights.T + identity), False), identity)
    duals = inverse @ (root_weights * targets)
    held_out = np.empty_like(targets)
    for fold in folds:
        without_fold = duals - inverse[:, fold] @ np.linalg.solve(inverse[np.ix_(fold, fold)], duals[fold])
        held_out[fold] = kernel[fold] @ (root_weights * without_fold)
    return rows.T @ (root_weights * duals), held_out, components, strengths


def _solve_by_columns(
    design: Callable[[np.ndarray], np.ndarray],
    targets: np.ndarray,
    root_weights: np.ndarray,
    folds: list[np.ndarray],
    n_components: int,
) -> tuple[np.ndarray, ...]:
    """Only one fold's rows are in memory at a time."""
    width = design(folds[0][:1]).shape[1]
    gram, moments = np.zeros((width, width), np.float32, "F"), np.zeros((width, targets.shape[1]), np.float32)
    for fold in folds:
        rows = root_weights[fold] * design(fold)
        ssyrk(1, rows.T, beta=1, c=gram, lower=True, overwrite_c=True)
        moments += rows.T @ (root_weights[fold] * targets[fold])
    gram += np.tril(gram, -1).T
    components, strengths = _leading(gram[:-1, :-1], n_components)
    gram[np.diag_indices(width)] += 1
    factor = cholesky(gram, lower=True, overwrite_a=True)
    solution = cho_solve((factor, True), moments)
    held_out = np.empty_like(targets)
    for fold in folds:
        rows, scale = design(fold), root_weights[fold]
        whitened = solve_triangular(factor, rows.T, lower=True, check_finite=False)
        influence, fitted = whitened.T @ whitened * scale.T, rows @ solution
        errors = np.linalg.solve(np.eye(len(fold)) - scale * influence, scale * (targets[fold] - fitted))
        held_out[fold] = fitted - influence @ errors
    return solution, held_out, components, strengths


def _leading(symmetric: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    if count == 0:
        return np.empty((len(symmetric), 0), np.float32), np.empty(0, np.float32)
    return randomized_svd(symmetric, count, n_iter=2, random_state=0)[:2]
