"""Turning each column of floats into bytes that keep its order."""

from functools import cached_property

import numpy as np

from facegrove._utils.parallel import run_in_slices
from facegrove.forest.jit import inlined, kernel
from facegrove.forest.predictor import ForestPredictor
from facegrove.forest.simd import count, load, prefetch
from facegrove.forest.table import aligned_empty, read_only

N_BINS = 256
_GROUP = 16
_SAMPLED_ROWS = 2048
_SAMPLED_VALUES = 1 << 20
_TILE_ROWS, _TILE_COLUMNS = 1024, 32
_ROWS_AHEAD = 16


@inlined
def _keep_distinct(ordered: np.ndarray) -> int:
    """Move each value's first copy to the front, leaving out NaN. Returns how many there are."""
    n_distinct, previous = 0, np.float32(-np.inf)
    for i in range(len(ordered)):
        value = ordered[i]
        ordered[np.uint64(n_distinct)] = value
        n_distinct += value > previous
        previous = value
    return n_distinct


@kernel
def _place_edges(sorted_columns: np.ndarray, edges: np.ndarray) -> None:
    """Space edges over the distinct values, so that no crowd of zeros uses them up, and closest in the tails."""
    for column in range(len(edges)):
        values, out = sorted_columns[column], edges[column]
        n_gaps = _keep_distinct(values) - 1
        n_inner = min(n_gaps, N_BINS - 4)
        for edge in range(N_BINS):
            out[edge] = np.inf
        out[0] = -np.inf
        if n_gaps < 0:
            continue
        # Values beyond the sample's range get bins of their own: in a sparse column they may be all that it has.
        out[1] = np.nextafter(values[0], np.float32(-np.inf))
        out[n_inner + 2] = values[n_gaps]
        for edge in range(n_inner):
            share = (edge + 0.5) / n_inner
            gap = np.uint64(edge + (n_gaps - n_inner) * share * share * (3 - 2 * share))
            below, above = values[gap], values[gap + np.uint64(1)]
            middle = np.float32(0.5 * below + 0.5 * above)
            out[edge + 2] = middle if middle < above else below


@kernel
def _find_bins(
    X: np.ndarray, edges: np.ndarray, group_edges: np.ndarray, first_tile: int, stop_tile: int, bins: np.ndarray
) -> None:
    """Count the edges below each value: first whole groups of edges, then within the next group.

    The table is taken a tile at a time, so that the edges of a tile's columns stay in the cache.
    """
    n_rows, n_columns = X.shape
    for tile in range(first_tile, stop_tile):
        down, across = divmod(tile, -(-n_columns // _TILE_COLUMNS))
        first, stop = across * _TILE_COLUMNS, min((across + 1) * _TILE_COLUMNS, n_columns)
        for row in range(down * _TILE_ROWS, min((down + 1) * _TILE_ROWS, n_rows)):
            ahead = (row + _ROWS_AHEAD) * n_columns + stop - 1
            prefetch(X, ahead - _TILE_COLUMNS // 2)
            prefetch(X, ahead)
            prefetch(bins, ahead)
            for column in range(first, stop):
                place = np.uint64(row), np.uint64(column)
                value = X[place]
                passed = _GROUP * count(load(group_edges, column * _GROUP, _GROUP) < value)
                bins[place] = passed + count(load(edges, column * N_BINS + passed, _GROUP) < value)


@kernel
def _restore_thresholds(nodes: np.ndarray, edges: np.ndarray) -> None:
    for node in nodes:
        # A leaf's infinite threshold maps to the last edge, which is infinite too.
        node["threshold"] = edges[(node["feature"] >> 1) % len(edges), int(min(node["threshold"], N_BINS - 1))]


def find_edges(X: np.ndarray, rng: np.random.Generator, n_jobs: int | None) -> np.ndarray:
    """For each column of float32 `X`, the largest value of each bin. Bin 0 holds NaN alone."""
    n_sampled = max(_SAMPLED_ROWS, _SAMPLED_VALUES // X.shape[1])
    rows = np.sort(rng.choice(len(X), n_sampled, replace=False)) if len(X) > n_sampled else slice(None)
    edges = aligned_empty(X.shape[1] * N_BINS, np.float32).reshape(-1, N_BINS)

    def place(columns: slice) -> None:
        sample = X[rows, columns].T.copy()
        sample.sort()
        _place_edges(sample, edges[columns])

    run_in_slices(place, X.shape[1], 8 * min(len(X), n_sampled), n_jobs)
    return edges


def to_bins(X: np.ndarray, edges: np.ndarray, n_jobs: int | None) -> np.ndarray:
    group_edges = np.ascontiguousarray(edges[:, _GROUP - 1 :: _GROUP])
    bins = np.empty(X.shape, np.uint8)
    n_tiles = -(-len(X) // _TILE_ROWS) * -(-X.shape[1] // _TILE_COLUMNS)

    def find(tiles: slice) -> None:
        _find_bins(read_only(X), edges, group_edges, tiles.start, tiles.stop, bins)

    run_in_slices(find, n_tiles, X.size // n_tiles, n_jobs)
    return bins


class Binned:
    """An array as bytes, binned by its last axis: a table's columns, or an image's channels."""

    def __init__(self, X: np.ndarray, rng: np.random.Generator, n_jobs: int | None) -> None:
        self.bins, self.edges = X, None
        if X.dtype != np.uint8:
            columns = X.reshape(-1, X.shape[-1])
            self.edges = find_edges(columns, rng, n_jobs)
            self.bins = to_bins(columns, self.edges, n_jobs).reshape(X.shape)

    @cached_property
    def has_missing(self) -> bool:
        return self.edges is not None and self.bins.min() == 0

    def restore_thresholds(self, trees: ForestPredictor) -> None:
        """Put trees grown on the bins into the original units, so that predicting needs no binning."""
        if self.edges is not None:
            _restore_thresholds(trees.nodes, self.edges)
        if self.has_missing:  # They have the lowest bin, so they went left in training.
            trees.nodes["feature"] &= ~np.uint32(1)
