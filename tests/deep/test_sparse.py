import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

from facegrove import CascadeForestClassifier, CascadeForestRegressor, ForestClassifier, ForestRegressor

SMALL = {"n_estimators": 20, "random_state": 0}
rng = np.random.default_rng(0)
DENSE = (rng.normal(size=(1200, 12)) * (rng.random((1200, 12)) < 0.2)).astype(np.float32)
X, values = sparse.csr_array(DENSE), DENSE[:, 3] - DENSE[:, 7]


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr("facegrove.forest.sparse.DENSE_VALUES", 0)
    monkeypatch.setattr("facegrove._base.sparse_rows.DENSE_VALUES", 5000)


@pytest.mark.parametrize(
    ("model", "y"),
    [
        (ForestClassifier(**SMALL), values > 0),
        (ForestRegressor(kind="extra", **SMALL), values),
        (CascadeForestClassifier(turns=[[0], [3, 7]], **SMALL), values > 0),
        (
            CascadeForestClassifier(["extra", LogisticRegression(solver="newton-cg")], passes_on="trees", **SMALL),
            values > 0,
        ),
        (CascadeForestRegressor(predictor="random", **SMALL), values),
    ],
)
def test_sparse_is_as_good_as_dense(model, y):
    dense, model = clone(model).fit(DENSE[:800], y[:800]), clone(model).fit(X[:800], y[:800])
    assert model.score(X[800:], y[800:]) > max(0.9, dense.score(DENSE[800:], y[800:]) - 0.02)
    np.testing.assert_allclose(model.predict(X), model.predict(DENSE), atol=1e-6)


def halves_listed_twice(X):
    return sparse.csr_array((np.repeat(X.data / 2, 2), np.repeat(X.indices, 2), 2 * X.indptr), X.shape)


@pytest.mark.parametrize(
    "convert",
    [
        *(sparse.csc_matrix, sparse.coo_array, sparse.lil_matrix, sparse.dok_array, sparse.bsr_array),
        halves_listed_twice,
        lambda X: pd.DataFrame(X.toarray()).astype(pd.SparseDtype(float, 0)),
    ],
)
@pytest.mark.filterwarnings("ignore:Can't check dok")
def test_every_format_gives_the_same_forest(convert):
    expected, given = ForestRegressor(**SMALL).fit(X, values).tree_outputs(DENSE), convert(X)
    np.testing.assert_array_equal(ForestRegressor(**SMALL).fit(given, values).tree_outputs(given), expected)


def test_a_tree_sends_its_training_rows_where_it_grew_them():
    table = rng.choice([0, -2, 1e-30, 3, np.nan], (300, 60), p=[0.8, 0.05, 0.05, 0.05, 0.05]) * (np.arange(60) % 5 > 0)
    y = rng.normal(size=300)
    for kind in ("random", "extra"):
        tree = ForestRegressor(1, kind=kind, bootstrap=False, random_state=0).fit(sparse.csr_array(table), y)
        np.testing.assert_allclose(tree.predict(table), y, atol=1e-5)


def test_a_long_tail_is_kept():
    column = rng.lognormal(0, 1.5, (40000, 1)) * (rng.random((40000, 1)) < 0.2)
    table = sparse.csr_array(column)
    assert ForestRegressor(**SMALL).fit(table, column[:, 0]).score(table, column[:, 0]) > 0.95


def test_a_matrix_of_zeros_gives_the_shares():
    empty = sparse.csr_array((100, 5))
    shares = ForestClassifier(3, bootstrap=False).fit(empty, np.arange(100) < 25).predict_proba(empty)
    np.testing.assert_allclose(shares, [[0.75, 0.25]] * 100)


def test_a_very_wide_matrix_is_learned_in_little_memory(monkeypatch):
    monkeypatch.setattr("facegrove.forest.sparse._TABLE_BYTES", 0)
    y, words = rng.integers(0, 2, 2000), rng.integers(0, 100_000, (2000, 20))
    words[:, 0] = 5000 * (rng.integers(0, 5, 2000) + 5 * y)
    texts = sparse.csr_array((np.ones(words.size), (np.repeat(np.arange(2000), 20), words.ravel())))
    forest = ForestClassifier(oob_score=True, **SMALL).fit(texts[:99], y[:99])
    tracemalloc.start()
    score = forest.fit(texts[:1500], y[:1500]).score(texts[1500:], y[1500:])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert min(score, forest.oob_score_) > 0.97 and peak < 30e6
    assert forest.feature_importances_[::5000].sum() > 0.8 and forest.tree_outputs(texts[:1]).shape == (1, 20, 2)
