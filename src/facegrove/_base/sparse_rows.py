"""Reading a sparse matrix a few dense rows at a time, without importing SciPy."""

from collections.abc import Callable
from typing import Any

import numpy as np

from facegrove._utils.parallel import slices

DENSE_VALUES = 1 << 22
"""How many values of a sparse matrix may be held as dense floats at once."""


def map_dense_rows(function: Callable[[np.ndarray, slice], np.ndarray], X: Any) -> np.ndarray:
    """Join the results of `function(dense rows, which rows)`. `X` is an array, or CSR with no repeated entries."""
    if isinstance(X, np.ndarray):
        return function(X, slice(None))
    n_rows, n_columns = X.shape
    buffer = np.zeros((min(n_rows, max(1, DENSE_VALUES // n_columns)), n_columns), np.float32)
    results = []
    for rows in slices(n_rows, len(buffer)):
        starts = X.indptr[rows.start : rows.stop + 1]
        entries, dense = slice(starts[0], starts[-1]), buffer[: len(starts) - 1]
        places = np.repeat(np.arange(len(dense)), np.diff(starts)), X.indices[entries]
        dense[places] = X.data[entries]
        results.append(function(dense, rows))
        dense[places] = 0  # So the time follows the entries, and not the width.
    return np.concatenate(results)
