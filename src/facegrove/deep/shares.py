"""Class shares and shares of importance, as scanning and the cascade pass them on."""

import numpy as np

from facegrove._utils.parallel import slices


def as_shares(amounts: np.ndarray, axis: int | None = None) -> np.ndarray:
    """Scaled to sum to 1, unless all are zero."""
    totals = amounts.sum(axis=axis, keepdims=True, dtype=float)
    return amounts / np.where(totals > 0, totals, 1)


def with_shares(X: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Rows of features with class vectors after them, as whole numbers to 255: a table of bytes stays one."""
    own, shares = X.reshape(len(X), -1), vectors.reshape(len(X), -1)
    table = np.empty((len(X), own.shape[1] + shares.shape[1]), np.result_type(X, np.uint8))
    table[:, : own.shape[1]] = own
    for rows in slices(len(X), 1024):  # A scan's floats are too large to copy whole.
        table[rows, own.shape[1] :] = np.rint(shares[rows] * 255)
    return table
