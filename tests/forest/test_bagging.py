import numpy as np
import pytest

from facegrove import ForestClassifier, ForestRegressor
from facegrove.forest.ensemble import KINDS

X = np.random.default_rng(0).normal(size=(3000, 4))
RARE = X[:, 0] + np.random.default_rng(1).normal(size=3000) > 1.7
each_kind = pytest.mark.parametrize("kind", KINDS)


@each_kind
@pytest.mark.parametrize("options", [{}, {"oob_score": True}])
@pytest.mark.parametrize("dtype", ["f4", "u1"])
def test_a_weighted_class_is_found_more_often(kind, options, dtype):
    rows = (X * 30 + 128).clip(0, 255).astype(dtype)
    plain, weighted = (
        ForestClassifier(50, kind=kind, class_weight=weights, random_state=0, **options)
        .fit(rows[::2], RARE[::2])
        .predict(rows[1::2][RARE[1::2]])
        .mean()
        for weights in (None, {False: 1, True: 100})
    )
    assert plain < 0.45 and weighted > 0.75


@each_kind
def test_rows_of_little_weight_hardly_count(kind):
    y, spoilt = X[:, 0] + X[:, 1], np.random.default_rng(2).random(1500) < 0.3
    forest = ForestRegressor(50, kind=kind, random_state=0).fit(X[::2], y[::2] + 20 * spoilt, np.where(spoilt, 1e-3, 1))
    assert forest.score(X[1::2], y[1::2]) > 0.85


@each_kind
def test_only_the_ratios_of_weights_matter_and_class_weights_multiply_them(kind):
    def shares(sample_weight=None, class_weight=None):
        forest = ForestClassifier(5, kind=kind, class_weight=class_weight, random_state=0)
        return forest.fit(X[:300], RARE[:300], sample_weight).predict_proba(X[300:400])

    np.testing.assert_array_equal(shares(np.full(300, 8.0)), shares())
    np.testing.assert_array_equal(
        shares(np.where(RARE[:300], 2, 1), {False: 1, True: 2}), shares(np.where(RARE[:300], 16, 4))
    )


def test_the_heaviest_rows_still_get_honest_out_of_bag_predictions():
    noise = np.random.default_rng(3).random(3000) < 0.05
    forest = ForestClassifier(class_weight="balanced", oob_score=True, random_state=0).fit(X, noise)
    rare_shares = forest.oob_decision_function_[:, 1]
    assert rare_shares[noise].std() > 0.05
    assert rare_shares[noise].mean() == pytest.approx(rare_shares[~noise].mean(), abs=0.04)


@each_kind
def test_each_tree_draws_a_row_s_class_from_its_shares(kind):
    shares = np.random.default_rng(0).dirichlet(np.ones(3), 20)
    shares[0] = 0, 1, 0
    forest = ForestClassifier(2000, kind=kind, bootstrap=False, random_state=0).fit(X[:20], shares)
    assert set(np.unique(forest.tree_outputs(X[:20]))) == {0, 1}
    np.testing.assert_allclose(forest.predict_proba(X[:20]), shares, atol=0.04)
    assert forest.predict_proba(X[:1]).tolist() == [[0, 1, 0]]


def test_weights_act_on_shares_too():
    shares = np.repeat([[0.9, 0.1], [0.1, 0.9]], 1500, axis=0)
    forest = ForestClassifier(50, random_state=0).fit(X[:, :1], shares, np.repeat([1, 30], 1500))
    assert forest.predict_proba(X[:, 1:2])[:, 1].mean() > 0.75
