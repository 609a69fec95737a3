"""Row arithmetic for the linear learners. Missing values lie at the mean."""

from typing import NamedTuple

import numpy as np

from facegrove._utils.parallel import slices


class Spread(NamedTuple):
    means: np.ndarray
    variances: np.ndarray


def column_spread(X: np.ndarray) -> Spread:
    means = _column_means(X)
    batches = (centred(X[rows], means) for rows in slices(len(X), 256))
    squares = sum((np.einsum("ij,ij->j", batch, batch, dtype=float) for batch in batches), np.zeros(X.shape[1]))
    return Spread(means, squares / len(X))


def _column_means(X: np.ndarray) -> np.ndarray:
    if X.dtype == np.uint8:
        return X.mean(axis=0).astype(np.float32)
    batches = [X[rows] for rows in slices(len(X), 1024)]
    known = sum(np.count_nonzero(~np.isnan(batch), axis=0) for batch in batches)
    return (sum(np.nansum(batch, axis=0, dtype=float) for batch in batches) / np.maximum(known, 1)).astype(np.float32)


def centred(X: np.ndarray, means: np.ndarray) -> np.ndarray:
    rows = X - means
    if X.dtype != np.uint8:
        rows[np.isnan(rows)] = 0
    return rows


def product_by_row(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`rows @ weights`, but with last bits that do not depend on which other rows are in the batch."""
    return (rows[:, None] @ weights)[:, 0]
