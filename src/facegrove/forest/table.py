"""Tables that index their values in place, so that one set of kernels reads rows and image patches alike."""

import math
from typing import NamedTuple

import numpy as np

CACHE_LINE = 64
# Rows are fetched this many samples ahead, even past a node's end: the samples there are mostly the next node's.
LOOK_AHEAD = 24


class Table(NamedTuple):
    """Feature `f` of patch `p` of row `r` is `values[r * row_stride + patches[p] + columns[f]]`."""

    values: np.ndarray
    n_rows: int
    row_stride: int
    patches: np.ndarray
    columns: np.ndarray


def read_only(array: np.ndarray) -> np.ndarray:
    """Numba compiles writable and read-only arrays apart, so kernels are always given the latter."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def table_of(X: np.ndarray, patches: np.ndarray | None = None, columns: np.ndarray | None = None) -> Table:
    """View the items of `X` as rows. By default a row is one patch, with all its values as features."""
    row_stride = math.prod(X.shape[1:])
    patches = np.zeros(1, np.int64) if patches is None else patches.ravel()
    columns = np.arange(row_stride) if columns is None else columns
    return Table(read_only(X).reshape(-1), len(X), row_stride, patches.astype(np.int64), columns.astype(np.int64))


def aligned_empty(size: int, dtype: type) -> np.ndarray:
    """An array that starts on a cache line, so that no vector straddles two."""
    n_bytes = size * np.dtype(dtype).itemsize
    buffer = np.empty(n_bytes + CACHE_LINE, np.uint8)
    start = -buffer.ctypes.data % CACHE_LINE
    return buffer[start : start + n_bytes].view(dtype)
