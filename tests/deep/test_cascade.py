import numpy as np
import pytest
from sklearn.datasets import load_digits

from facegrove import CascadeForestClassifier, DeepForestClassifier, MultiGrainedScanner


@pytest.fixture(scope="module")
def digits():
    images, y = load_digits().images[:900], load_digits().target[:900]
    return images[::2], y[::2], images[1::2], y[1::2]


def flat(images):
    return images.reshape(len(images), -1)


@pytest.mark.parametrize("settings", [{}, {"out_of_bag": True}, {"out_of_bag": True, "calibrated": True}])
def test_it_is_cut_back_to_its_best_layer(digits, settings):
    images, y, new, truth = digits
    cascade = CascadeForestClassifier(n_estimators=30, tol=0, random_state=0, **settings).fit(flat(images), y)
    assert cascade.n_layers_ == np.argmax(cascade.layer_scores_) + 1 == len(cascade.layer_scores_) - cascade.patience
    staged = list(cascade.staged_predict_proba(flat(new)))
    assert len(staged) == cascade.n_layers_
    np.testing.assert_array_equal(staged[-1], cascade.predict_proba(flat(new)))
    np.testing.assert_allclose(staged[-1].sum(axis=1), 1)
    assert cascade.score(flat(new), truth) > 0.92


@pytest.mark.parametrize("out_of_bag", [False, True])
def test_layer_scores_stay_at_chance_when_only_the_group_tells_the_label(out_of_bag):
    rng = np.random.default_rng(0)
    X, y = np.repeat(rng.normal(size=(200, 30)), 3, axis=0), np.repeat(rng.integers(0, 2, 200), 3)
    cascade = CascadeForestClassifier(n_estimators=30, out_of_bag=out_of_bag, max_layers=3, patience=3, random_state=0)
    assert cascade.fit(X, y).layer_scores_[0] > 0.85
    assert cascade.fit(X, y, groups=np.arange(600) // 3).layer_scores_.max() < 0.61


def test_a_class_missing_from_a_fold_keeps_its_column():
    X, y = np.arange(21.0)[:, None], ["a"] + ["b"] * 10 + ["c"] * 10
    cascade = CascadeForestClassifier(n_estimators=20, random_state=0).fit(X, y)
    assert cascade.predict([[5], [18]]).tolist() == ["b", "c"]


def test_equal_priors_undo_the_training_shares():
    X, y = np.zeros((200, 1)), np.arange(200) < 20
    cascade = CascadeForestClassifier(("logistic",), max_layers=1)
    assert cascade.fit(X, y).predict_proba(X[:1])[0] == pytest.approx([0.9, 0.1], abs=0.01)
    assert cascade.set_params(equal_priors=True).fit(X, y).predict_proba(X[:1])[0] == pytest.approx(
        [0.5, 0.5], abs=0.02
    )


@pytest.mark.parametrize("kinds", [("random", "completely_random"), ("linear",)])
def test_a_deep_forest_learns_and_is_the_same_at_any_thread_count(digits, kinds):
    images, y, new, truth = digits
    scanner = MultiGrainedScanner((4, 6), kinds=kinds, n_estimators=10, max_components=8)
    cascade = CascadeForestClassifier(n_estimators=20, max_layers=2)
    one, three = (DeepForestClassifier(scanner, cascade, n_jobs=jobs, random_state=0).fit(images, y) for jobs in (1, 3))
    np.testing.assert_array_equal(one.predict_proba(new), three.predict_proba(new))
    assert one.score(new, truth) > 0.92
