import numpy as np
import pytest

from facegrove.forest.binning import Binned

RNG = np.random.default_rng(0)
NORMAL = RNG.normal(size=5000)
COLUMNS = {
    "normal": NORMAL,
    "outliers": np.r_[NORMAL[2:], -3e38, 3e38],
    "skewed": np.exp(10 * NORMAL),
    "mostly zero": NORMAL * (RNG.random(5000) < 0.1),
    "with NaN": np.where(RNG.random(5000) < 0.3, np.nan, NORMAL),
}


def binned(column):
    return Binned(np.asarray(column, np.float32)[:, None], np.random.default_rng(0), 2)


@pytest.mark.parametrize("name", COLUMNS)
def test_bins_match_a_binary_search_and_share_out_the_distinct_values(name):
    values = COLUMNS[name].astype(np.float32)
    result = binned(values)
    bins = result.bins[:, 0]
    np.testing.assert_array_equal(bins, np.where(np.isnan(values), 0, np.searchsorted(result.edges[0], values)))
    first_copies = np.unique(values, return_index=True)[1]
    sizes = np.bincount(bins[first_copies[~np.isnan(values[first_copies])]])
    assert sizes.max() <= 2 + 1.5 * len(first_copies) / 250
    assert sizes[sizes > 0][[0, 1, -2, -1]].max() <= 3


@pytest.mark.parametrize("values", [[1.0], [0, 1e-45, 3e-45], [1, np.nextafter(np.float32(1), 2)], range(253)])
def test_few_values_each_get_a_bin(values):
    assert np.all(np.diff(binned(values).bins[:, 0].astype(int)) > 0)


def test_every_cell_of_a_table_of_many_tiles_is_binned():
    X = np.random.default_rng(0).normal(size=(2100, 70)).astype(np.float32)
    result = Binned(X, np.random.default_rng(0), 2)
    np.testing.assert_array_equal(result.bins.T, list(map(np.searchsorted, result.edges, X.T, strict=True)))


def test_rare_values_that_the_sample_misses_are_still_told_apart():
    X = np.zeros((20_000, 600), np.float32)
    X[np.arange(600), np.arange(600)] = np.resize([1, -1], 600)
    bins = Binned(X, np.random.default_rng(0), 2).bins
    assert np.all(np.diagonal(bins) != bins[-1])
