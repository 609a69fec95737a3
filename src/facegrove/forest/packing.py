"""Rearranging a wide table so that one load fetches a random subset of its features."""

import numpy as np

from facegrove._utils.parallel import run_in_slices
from facegrove.forest.criterion import LANES
from facegrove.forest.jit import kernel
from facegrove.forest.simd import prefetch
from facegrove.forest.table import CACHE_LINE, Table, aligned_empty, read_only


@kernel
def _copy_rows(source: Table, sources: np.ndarray, start: int, stop: int, packed: np.ndarray) -> None:
    for row in range(start, stop):
        offset = row * source.row_stride + source.patches[0]
        for block in range(len(packed)):
            # The shuffled reads and scattered writes follow no pattern that the CPU would fetch ahead by itself.
            prefetch(source.values, offset + 2 * source.row_stride + block * CACHE_LINE)
            prefetch(packed, (block * source.n_rows + row + 2) * CACHE_LINE)
            for lane in range(CACHE_LINE):
                packed[block, row, lane] = source.values[np.uint64(offset + sources[block, lane])]


def pack(table: Table, rng: np.random.Generator, n_jobs: int | None) -> tuple[Table, np.ndarray]:
    """Shuffle the columns into blocks a cache line wide. Also returns the feature that each new column holds."""
    n_features = len(table.columns)
    n_blocks, n_columns = -(-n_features // CACHE_LINE), -(-n_features // LANES) * LANES
    features = np.resize(rng.permutation(n_features), (n_blocks, CACHE_LINE))
    sources = table.columns[features]
    values = aligned_empty(features.size * table.n_rows, np.uint8)
    blocks = values.reshape(n_blocks, table.n_rows, CACHE_LINE)
    run_in_slices(
        lambda rows: _copy_rows(table, sources, rows.start, rows.stop, blocks), table.n_rows, features.size, n_jobs
    )
    block, lane = np.divmod(np.arange(n_columns), CACHE_LINE)
    columns = block * table.n_rows * CACHE_LINE + lane
    packed = Table(read_only(values), table.n_rows, CACHE_LINE, np.zeros(1, np.int64), columns)
    return packed, features.reshape(-1)[:n_columns]
