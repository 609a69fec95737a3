"""Growing a forest on a sparse matrix, whose entries are binned straight into a table of bytes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from facegrove._base.sparse_rows import DENSE_VALUES
from facegrove._base.targets import Targets
from facegrove._utils.parallel import slices
from facegrove.forest.bagging import Bags
from facegrove.forest.ensemble import GrowthSettings, fit_forest, grow_forest
from facegrove.forest.predictor import ForestPredictor
from facegrove.forest.table import table_of

_TABLE_BYTES = 1 << 27
_FEWEST_COLUMNS = 1024
_TREES_A_TABLE = 16
_N_BINS = 256


def fit_sparse_forest(
    X: Any,
    targets: Targets,
    settings_for: Callable[[int], GrowthSettings],
    rng: np.random.Generator,
    n_jobs: int | None,
) -> tuple[ForestPredictor, Bags]:
    """If even the bytes would be too many, each batch of trees gets the fuller columns and a draw of the rarer ones.

    `settings_for` takes the number of columns that a tree sees, from which `max_features` is worked out.
    """
    n_rows, n_features = X.shape
    if n_rows * n_features <= max(DENSE_VALUES, 4 * X.nnz):  # The dense table costs no more than binning would.
        return fit_forest(X.toarray(order="C"), targets, settings_for(n_features), rng, n_jobs)
    X = X.tocsc()
    counts, width = np.diff(X.indptr), max(_FEWEST_COLUMNS, _TABLE_BYTES // n_rows)
    used = np.flatnonzero(counts) if X.nnz else np.zeros(1, int)
    settings, forests, bags = settings_for(min(width, len(used))), [], []
    for trees in slices(settings.n_trees, settings.n_trees if len(used) <= width else _TREES_A_TABLE):
        columns = np.sort(used[np.argsort(rng.random(len(used)) / counts[used].clip(1))[:width]])
        batch = settings._replace(n_trees=len(range(settings.n_trees)[trees]))
        forest, bag = _fit_on_columns(X, columns, targets, batch, rng, n_jobs)
        forests.append(forest)
        bags.append(bag)
    return _joined(forests), bags[0]._replace(in_bag=np.concatenate([bag.in_bag for bag in bags]))


def _fit_on_columns(
    X: Any,
    columns: np.ndarray,
    targets: Targets,
    settings: GrowthSettings,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> tuple[ForestPredictor, Bags]:
    binned = _BinnedEntries(X[:, columns])
    forest, bags = grow_forest(table_of(binned.bins), targets, settings, rng, n_jobs)
    nodes, is_branch = forest.nodes, forest.nodes["jump"] > 0
    places, goes_right = np.divmod(nodes["feature"][is_branch].astype(np.int64), 2)
    nodes["threshold"][is_branch] = binned.thresholds(places, nodes["threshold"][is_branch].astype(np.int64))
    nodes["feature"][is_branch] = 2 * columns[places] + goes_right * ~binned.has_missing[places]
    importances = np.zeros(X.shape[1], np.float16)
    importances[columns] = forest.importances
    return replace(forest, n_features=X.shape[1], importances=importances), bags


class _BinnedEntries:
    """A CSC matrix as bytes. NaN has bin 0, and zero has a bin to itself."""

    def __init__(self, X: Any) -> None:
        n_rows, n_columns = X.shape
        columns, is_present = np.repeat(np.arange(n_columns), np.diff(X.indptr)), ~np.isnan(X.data)
        self.has_missing = np.bincount(columns[~is_present], minlength=n_columns) > 0
        # Complex numbers sort by their real part first: here by column, then by value.
        pairs = np.r_[np.arange(n_columns), columns[is_present] + 1j * X.data[is_present]]
        distinct, places = np.unique(pairs, return_inverse=True)
        owners = distinct.real.astype(np.int64)
        bins = _bins_of_sorted(owners, distinct.imag)
        self._keys, self._values = owners * _N_BINS + bins, distinct.imag.astype(np.float32)
        self.bins = np.tile(bins[places[:n_columns]], (n_rows, 1))
        self.bins[X.indices[is_present], columns[is_present]] = bins[places[n_columns:]]
        self.bins[X.indices[~is_present], columns[~is_present]] = 0

    def thresholds(self, columns: np.ndarray, bins: np.ndarray) -> np.ndarray:
        """Halfway from the largest value up to each bin to the next value."""
        after = np.searchsorted(self._keys, columns * _N_BINS + bins, side="right")
        below, above = self._values[after - 1], self._values[after]
        middle = below / 2 + above / 2
        is_first = (after == 0) | (self._keys[after - 1] // _N_BINS != columns)
        return np.where(is_first, -np.inf, np.where(middle < above, middle, below))


def _bins_of_sorted(columns: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Where a column's distinct values are too many, half the bins go by rank, and half by size to keep the tails."""
    sizes = np.bincount(columns)
    counts, firsts = sizes[columns], (np.cumsum(sizes) - sizes)[columns]
    ranks, lowest, highest = np.arange(len(values)) - firsts, values[firsts], values[firsts + counts - 1]
    positions = (ranks / counts + (values - lowest) / np.where(counts > 1, highest - lowest, 1)) / 2
    shared = np.floor(positions * (_N_BINS - 3)) + np.sign(values) + 1
    return (1 + np.where(counts < _N_BINS, ranks, shared)).astype(np.uint8)


def _joined(forests: list[ForestPredictor]) -> ForestPredictor:
    names = "nodes", "node_counts", "leaf_values", "leaf_value_counts"
    arrays: dict[str, Any] = {name: np.concatenate([getattr(forest, name) for forest in forests]) for name in names}
    shares = np.dot(list(map(len, forests)), [forest.feature_importances for forest in forests])
    return replace(forests[0], **arrays, importances=(shares / (np.max(shares) or 1)).astype(np.float16))
