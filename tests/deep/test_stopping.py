from typing import ClassVar

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from facegrove import CascadeForestClassifier, CascadeForestRegressor, DeepForestClassifier, MultiGrainedScanner
from facegrove._base.folds import validation_rows
from facegrove._base.validation import encode_targets

X = np.random.default_rng(0).normal(size=(1000, 100))
noise = np.random.default_rng(1).integers(0, 2, 1000)
LINEAR = make_pipeline(StandardScaler(), LogisticRegression(max_iter=500))


class Witness(DummyClassifier):
    seen: ClassVar[list] = []

    def fit(self, X, y, sample_weight=None, groups=None):
        self.seen.append(set(X[:, 0]))
        return super().fit(X, y, sample_weight)


def test_a_foreign_linear_classifier_scores_at_chance_on_noise():
    cascade = CascadeForestClassifier([LINEAR], max_layers=3, random_state=0).fit(X, noise)
    assert len(cascade.layer_scores_) == 3 and cascade.layer_scores_.max() < 0.6


def test_a_foreign_linear_regressor_explains_nothing_of_noise():
    cascade = CascadeForestRegressor([Ridge()], max_layers=3, random_state=0).fit(X, noise)
    assert len(cascade.layer_scores_) == 3 and cascade.layer_scores_.max() < 0.05


def test_a_foreign_linear_classifier_cannot_score_on_the_labels_in_a_scan():
    scanner = MultiGrainedScanner((4, 7, 10), stride=1, kinds=("linear",))
    forest = DeepForestClassifier(scanner, CascadeForestClassifier([LINEAR], max_layers=1), random_state=0)
    assert forest.fit(X.reshape(-1, 10, 10), noise).layer_scores_.max() < 0.6


def test_whole_groups_are_held_back_and_then_learned_from(monkeypatch):
    monkeypatch.setattr(Witness, "seen", [])
    groups = np.arange(1000) % 50
    cascade = CascadeForestClassifier([Witness()], cv=2, max_layers=2, random_state=0)
    cascade.fit(groups[:, None], noise, groups=groups)
    scored, final = set().union(*Witness.seen[:4]), set().union(*Witness.seen[4:])
    assert (len(scored), len(final), len(cascade.layer_scores_), cascade.n_layers_) == (40, 50, 2, 1)


@pytest.mark.parametrize("predictor", [None, "logistic"])
def test_the_best_depth_is_refitted(predictor):
    y = X[:, 0] > 0
    cascade = CascadeForestClassifier([LINEAR], turns=[[1], [0]], tol=0.1, predictor=predictor, random_state=0)
    assert cascade.fit(X, y).score(X, y) > 0.95
    assert (len(cascade.layer_scores_), cascade.n_layers_) == (4, 2 + (predictor is not None))


def test_rows_of_no_weight_do_not_count_in_the_scores():
    y = (X[:, 0] > 0) ^ (noise == 0)
    cascade = CascadeForestClassifier([LINEAR], max_layers=2, random_state=0).fit(X[:, :1], y, sample_weight=noise)
    assert cascade.layer_scores_.min() > 0.95


def test_rare_classes_are_not_held_back():
    y = np.r_[np.zeros(98, int), 1, 1]
    cascade = CascadeForestClassifier(["extra", LINEAR], max_layers=2, random_state=0).fit(X[:100], y)
    assert cascade.predict_proba(X).shape == (1000, 2)


def test_with_too_few_groups_to_hold_any_back_one_layer_is_grown():
    cascade = CascadeForestClassifier([LINEAR], random_state=0).fit(X, noise, groups=np.arange(1000) % 2)
    assert cascade.n_layers_ == len(cascade.layer_scores_) == 1


def alike_rows(kind, n):
    rng = np.random.default_rng(2)
    return {
        "categories": rng.integers(0, 4, (n, 3)),
        "one column": rng.normal(size=(n, 1)),
        "one-hot": np.c_[np.eye(50)[rng.integers(0, 50, n)], rng.normal(size=n)],
    }[kind]


@pytest.mark.parametrize("kind", ["categories", "one column", "one-hot"])
@pytest.mark.parametrize(("Cascade", "chance"), [(CascadeForestClassifier, 0.58), (CascadeForestRegressor, 0.05)])
def test_forests_score_at_chance_on_noise_where_rows_are_alike(kind, Cascade, chance):
    cascade = Cascade(n_estimators=100, max_layers=3, validation_fraction=0.5, random_state=0)
    assert cascade.fit(alike_rows(kind, 1000), noise).layer_scores_.max() < chance


def test_the_score_of_a_table_of_categories_is_what_new_rows_get():
    rows = alike_rows("categories", 6000)
    y = rows[:, 0] - rows[:, 1] + np.random.default_rng(3).normal(0, 3, 6000) > 0
    cascade = CascadeForestClassifier(n_estimators=100, random_state=0).fit(rows[:2000], y[:2000])
    assert cascade.layer_scores_.max() == pytest.approx(cascade.score(rows[2000:], y[2000:]), abs=0.06)


@pytest.mark.parametrize("items", [X[:, :6] > 0, (X[:, :2] @ X[:2, :64]).reshape(-1, 8, 8)], ids=["symbols", "blends"])
def test_a_deep_forest_scores_at_chance_on_noise_where_images_are_alike(items):
    forest = DeepForestClassifier(cascade=CascadeForestClassifier(n_estimators=100, max_layers=3), random_state=0)
    assert forest.fit(items, noise).layer_scores_.max() < 0.58


@pytest.mark.parametrize("kinds", [("random",), ("linear",)])
@pytest.mark.parametrize("learner", ["extra", "logistic", LINEAR])
def test_a_scanner_in_a_pipeline_leaves_the_scores_at_chance_on_noise(kinds, learner):
    scores = []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        images = rng.random((30, 8, 8))[rng.integers(0, 30, 300)]
        cascade = CascadeForestClassifier([learner], n_estimators=30, max_layers=1, random_state=seed)
        make_pipeline(MultiGrainedScanner(kinds=kinds, random_state=seed), cascade).fit(images, rng.integers(0, 2, 300))
        scores += [*cascade.layer_scores_]
    assert np.mean(scores) < 0.57


def test_no_class_vector_depends_on_a_validation_label():
    y, groups = np.arange(200) % 2, np.arange(200) // 4
    _, targets = encode_targets(y, groups=groups)
    held = validation_rows(targets, 0.2)
    assert held.sum() == 40 and not validation_rows(targets, 0.1)[~held].any()
    scanner = MultiGrainedScanner(kinds=("random", "linear"), random_state=0)
    scans = [scanner.fit_transform(X[:200, :12], labels, groups=groups) for labels in (y, np.where(held, 1 - y, y))]
    np.testing.assert_allclose(*scans, atol=1e-5)


def test_a_real_gain_is_kept():
    cascade = CascadeForestClassifier(n_estimators=20, turns=[[1], [0]], tol=0.1, random_state=0).fit(X, X[:, 0] > 0)
    assert cascade.n_layers_ == 2 and cascade.layer_scores_[1] > 0.95


@pytest.mark.parametrize(("fraction", "fitted"), [(0.5, [25, 50]), (None, [50])])
def test_the_fraction_says_what_is_held_out(monkeypatch, fraction, fitted):
    monkeypatch.setattr(Witness, "seen", [])
    groups = np.arange(1000) % 50
    cascade = CascadeForestClassifier([Witness()], cv=2, max_layers=1, validation_fraction=fraction)
    cascade.fit(groups[:, None], noise, groups=groups)
    assert [len(a | b) for a, b in zip(Witness.seen[::2], Witness.seen[1::2], strict=True)] == fitted
