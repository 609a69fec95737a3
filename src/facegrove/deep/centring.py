"""Row arithmetic for the linear learners. Missing values lie at the mean."""

import numpy as np

from facegrove.parallel import slices


def column_means(X: np.ndarray) -> np.ndarray:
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
