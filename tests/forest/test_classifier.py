import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

from facegrove import ForestClassifier


@pytest.fixture(scope="module")
def digits():
    return load_digits(return_X_y=True)


@pytest.mark.parametrize(("kind", "peer"), [("random", RandomForestClassifier), ("extra", ExtraTreesClassifier)])
def test_as_accurate_as_scikit_learn(digits, kind, peer):
    X, y = digits
    ours = ForestClassifier(200, kind=kind, random_state=0).fit(X[::2], y[::2]).score(X[1::2], y[1::2])
    assert ours > peer(random_state=0).fit(X[::2], y[::2]).score(X[1::2], y[1::2]) - 0.015


@pytest.mark.parametrize("column", [0, 137, 399])
def test_one_informative_column_is_found_wherever_it_lies(column):
    X = np.random.default_rng(0).normal(size=(2000, 400))
    y = X[:, column] > 0.3
    assert ForestClassifier(200, random_state=0).fit(X[:1000], y[:1000]).score(X[1000:], y[1000:]) > 0.98


@pytest.mark.parametrize("sign", [1, -1])
def test_mostly_zero_features(sign):
    rng = np.random.default_rng(0)
    X = sign * rng.exponential(size=(2000, 1100)) * (rng.random((2000, 1100)) < 0.02)
    y = X[:, :20].any(axis=1)
    assert ForestClassifier(50, random_state=0).fit(X[:1500], y[:1500]).score(X[1500:], y[1500:]) > 0.95


def test_skew_and_outliers_do_not_cost_accuracy(digits):
    X, y = digits
    plain, skewed = (
        ForestClassifier(random_state=0).fit(data[::2], y[::2]).score(data[1::2], y[1::2]) for data in (X, 50**X)
    )
    assert skewed == pytest.approx(plain, abs=0.015)


def test_being_missing_can_be_the_signal():
    X = np.random.default_rng(0).normal(size=(400, 2))
    y = np.arange(400) % 2
    X[y == 1, 0] = np.nan
    assert ForestClassifier(20, random_state=0).fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.99


@pytest.mark.parametrize("kind", ["random", "extra", "completely_random"])
@pytest.mark.parametrize("n_features", [10, 1100])
def test_a_seed_gives_one_model_at_any_thread_count(kind, n_features):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(300, n_features)), rng.integers(0, 3, 300)

    def fit(n_jobs, seed):
        return ForestClassifier(
            31, kind=kind, min_samples_leaf=2, oob_score=True, n_jobs=n_jobs, random_state=seed
        ).fit(X, y)

    one, three = fit(1, 5), fit(3, 5)
    np.testing.assert_array_equal(one._predictor.nodes, three._predictor.nodes)
    np.testing.assert_array_equal(one.oob_decision_function_, three.oob_decision_function_)
    assert not np.array_equal(one.oob_decision_function_, fit(1, 6).oob_decision_function_)


def test_bags_drawn_by_group_hide_a_row_s_twins():
    rng = np.random.default_rng(0)
    X, y = np.repeat(rng.normal(size=(200, 5)), 4, axis=0), np.repeat(rng.integers(0, 2, 200), 4)
    forest = ForestClassifier(oob_score=True, random_state=0)
    assert forest.fit(X, y).oob_score_ > 0.95
    assert forest.fit(X, y, groups=[f"person {row // 4}" for row in range(800)]).oob_score_ < 0.6


def test_class_weights_move_the_shares():
    X, y = np.zeros((10, 1)), ["a"] * 9 + ["b"]
    for class_weight, share in (None, 0.1), ("balanced", 0.5), ({"a": 1, "b": 27}, 0.75):
        forest = ForestClassifier(1, bootstrap=False, class_weight=class_weight).fit(X, y)
        assert forest.predict_proba(X)[0, 1] == pytest.approx(share, abs=1e-3)


def test_rows_of_zero_weight_are_ignored():
    forest = ForestClassifier(30, random_state=0).fit([[0], [1], [2]], [0, 1, 2], [0, 0, 1])
    np.testing.assert_array_equal(forest.predict_proba([[0]]), [[0, 0, 1]])


@pytest.mark.parametrize(
    ("parameters", "extras", "message"),
    [
        ({"kind": "boosted"}, {}, "kind must be one of"),
        ({"n_estimators": 0}, {}, "n_estimators"),
        ({"max_features": 1.5}, {}, "max_features"),
        ({"min_samples_leaf": 0}, {}, "min_samples_leaf"),
        ({"oob_score": True, "bootstrap": False}, {}, "needs bags"),
        ({"oob_score": True}, {"groups": [1, 1]}, "two groups"),
        ({}, {"groups": [1]}, "inconsistent"),
        ({}, {"sample_weight": [0, 0]}, "zero"),
        ({}, {"sample_weight": [1, -1]}, "Negative"),
    ],
)
def test_bad_settings_are_named(parameters, extras, message):
    with pytest.raises(ValueError, match=message):
        ForestClassifier(**parameters).fit([[0], [1]], [0, 1], **extras)
