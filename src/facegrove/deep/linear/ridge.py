"""Ridge regression with its held-out predictions and principal components, all from one factorisation.

The long steps are NumPy's products, because SciPy's solvers hold the interpreter lock and would not share the cores.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky
from scipy.linalg.lapack import strtri
from sklearn.utils.extmath import randomized_svd

from facegrove._utils.parallel import slices, thread_map

_ROWS_AT_ONCE = 2048
_COLUMNS_AT_ONCE = 256


class RidgeFit(NamedTuple):
    coefficients: np.ndarray
    intercept: np.ndarray
    held_out: np.ndarray
    """Each row's prediction by the same regression fitted without the row's fold."""
    components: np.ndarray
    """One column each, scaled so that the rows' projections have unit variance."""


class _Problem(NamedTuple):
    read: Callable[[np.ndarray], np.ndarray]
    targets: np.ndarray
    root_weights: np.ndarray
    folds: list[np.ndarray]
    n_components: int

    def design(self, rows: np.ndarray) -> np.ndarray:
        # The intercept is a column like any other: taking it out by centring would leak a fold's targets.
        return np.hstack([self.read(rows), np.ones((len(rows), 1), np.float32)])


def fit_ridge(
    read: Callable[[np.ndarray], np.ndarray],
    targets: np.ndarray,
    weights: np.ndarray,
    folds: list[np.ndarray],
    n_components: int,
    n_jobs: int | None = None,
) -> RidgeFit:
    """Regress `targets` on rows that `read` gives by number, centred and with a mean squared length of 1.

    At that scale a penalty of 1 suits hundreds of rows and tens of thousands alike. `folds` lists each fold's rows.
    """
    root_weights = np.sqrt(weights / weights.mean(), dtype=np.float32)[:, None]
    problem = _Problem(read, targets, root_weights, folds, n_components)
    n_rows, n_features = len(targets), read(folds[0][:1]).shape[1]
    solved = _solve_by_rows(problem) if n_rows < n_features else _solve_by_columns(problem, n_jobs)
    solution, held_out, components, strengths = solved
    is_real = strengths > 1e-5 * n_rows
    components = components * is_real / np.sqrt(np.where(is_real, strengths, 1) / n_rows)
    return RidgeFit(solution[:-1], solution[-1], held_out, components)


def _solve_by_rows(problem: _Problem) -> tuple[np.ndarray, ...]:
    read, targets, root_weights, folds, n_components = problem
    rows = read(np.arange(len(targets)))
    kernel = rows @ rows.T
    weighted = root_weights * kernel
    weighted *= root_weights.T
    vectors, strengths = _leading(weighted, n_components)
    components = rows.T @ (root_weights * vectors) / np.sqrt(np.maximum(strengths, 1e-12))
    kernel += 1  # The intercept's column.
    weighted += root_weights * root_weights.T
    whitener = _whitener(weighted).T
    whitened = whitener.T @ (root_weights * targets)
    # Without a fold, the whitened targets lose what that fold's rows of the whitener can explain.
    parts = (whitener[fold] for fold in folds)
    rests = [whitened - part.T @ np.linalg.solve(part @ part.T, part @ whitened) for part in parts]
    duals, *duals_without = np.hsplit(root_weights * (whitener @ np.hstack([whitened, *rests])), len(folds) + 1)
    held_out = np.empty_like(targets)
    for fold, others in zip(folds, duals_without, strict=True):
        held_out[fold] = kernel[fold] @ others
    return np.vstack([rows.T @ duals, duals.sum(axis=0)]), held_out, components, strengths


def _solve_by_columns(problem: _Problem, n_jobs: int | None) -> tuple[np.ndarray, ...]:
    """Only some of the rows are in memory at a time."""
    _, targets, root_weights, folds, n_components = problem
    width = problem.design(folds[0][:1]).shape[1]
    gram, moments = np.zeros((width, width), np.float32), np.zeros((width, targets.shape[1]), np.float32)
    for batch in slices(len(targets), _ROWS_AT_ONCE):
        rows = problem.design(np.arange(batch.start, batch.stop))
        rows *= root_weights[batch]
        gram += rows.T @ rows
        moments += rows.T @ (root_weights[batch] * targets[batch])
    components, strengths = _leading(gram[:-1, :-1], n_components)
    whitener = _whitener(gram)
    solution = whitener.T @ (whitener @ moments)

    def predict_without(fold: np.ndarray) -> np.ndarray:
        rows, scale = problem.design(fold), root_weights[fold]
        # Block by block, to leave out the whitener's half of zeros.
        blocks = slices(width, _COLUMNS_AT_ONCE)
        whitened = np.hstack([rows[:, : block.stop] @ whitener[block, : block.stop].T for block in blocks])
        influence, fitted = whitened @ whitened.T * scale.T, rows @ solution
        errors = np.linalg.solve(np.eye(len(fold)) - scale * influence, scale * (targets[fold] - fitted))
        return fitted - influence @ errors

    held_out = np.empty_like(targets)
    if targets.size:
        held_out[np.concatenate(folds)] = np.vstack(list(thread_map(predict_without, folds, n_jobs)))
    return solution, held_out, components, strengths


def _whitener(symmetric: np.ndarray) -> np.ndarray:
    """The lower triangle W for which WᵀW inverts the matrix plus the penalty. The matrix is overwritten."""
    symmetric[np.diag_indices(len(symmetric))] += 1
    factor = cholesky(symmetric.T, lower=True, overwrite_a=True, check_finite=False)
    return strtri(factor, lower=True, overwrite_c=True)[0]


def _leading(symmetric: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    if count == 0:
        return np.empty((len(symmetric), 0), np.float32), np.empty(0, np.float32)
    return randomized_svd(symmetric, count, n_iter=2, random_state=0)[:2]
