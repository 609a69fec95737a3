import numpy as np
import pytest
from joblib import parallel_config
from sklearn.datasets import load_digits, make_friedman1

from facegrove import CascadeForestClassifier, CascadeForestRegressor, DeepForestClassifier, MultiGrainedScanner
from facegrove._utils.parallel import thread_count
from facegrove.deep.cascade.predictor import Blend, Layer

MIXED = ("random", "random", "extra", "logistic")
FTDRF = {"passes_on": "trees", "keep_input": False}


@pytest.fixture(scope="module")
def digits():
    images, y = load_digits().images[:900], load_digits().target[:900]
    return images[::2], y[::2], images[1::2], y[1::2]


def flat(images):
    return images.reshape(len(images), -1)


@pytest.mark.parametrize("settings", [{}, {"out_of_bag": False}, {"calibrated": True}])
def test_it_is_cut_back_to_its_best_layer(digits, settings):
    images, y, new, truth = digits
    cascade = CascadeForestClassifier(MIXED, n_estimators=50, tol=0, random_state=0, **settings).fit(flat(images), y)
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
    cascade = CascadeForestClassifier(MIXED, n_estimators=30, out_of_bag=out_of_bag, max_layers=3, random_state=0)
    assert cascade.fit(X, y).layer_scores_[0] > 0.85
    assert cascade.fit(X, y, groups=np.arange(600) // 3).layer_scores_.max() < 0.61


def test_a_class_missing_from_a_fold_keeps_its_column():
    X, y = np.arange(21.0)[:, None], ["a"] + ["b"] * 10 + ["c"] * 10
    cascade = CascadeForestClassifier(n_estimators=20, random_state=0).fit(X, y)
    assert cascade.predict([[5], [18]]).tolist() == ["b", "c"]


def test_balance_undoes_the_training_shares():
    X, y = np.zeros((200, 1)), np.arange(200) < 20
    cascade = CascadeForestClassifier(("logistic",), max_layers=1)
    assert cascade.fit(X, y).predict_proba(X[:1])[0] == pytest.approx([0.9, 0.1], abs=0.01)
    assert cascade.set_params(balance=1).fit(X, y).predict_proba(X[:1])[0] == pytest.approx([0.5, 0.5], abs=0.02)


@pytest.mark.parametrize("kinds", [("random", "completely_random"), ("linear",)])
def test_a_deep_forest_learns_and_is_the_same_at_any_thread_count(digits, kinds):
    images, y, new, truth = digits
    scanner = MultiGrainedScanner((4, 6), kinds=kinds, n_estimators=10, max_components=8)
    cascade = CascadeForestClassifier(MIXED, n_estimators=20, out_of_bag=False, max_layers=2)
    one, three = (DeepForestClassifier(scanner, cascade, n_jobs=jobs, random_state=0).fit(images, y) for jobs in (1, 3))
    np.testing.assert_array_equal(one.predict_proba(new), three.predict_proba(new))
    assert one.score(new, truth) > 0.88


@pytest.mark.parametrize("settings", [FTDRF, FTDRF | {"learners": MIXED}, {"passes_on": "trees"}])
def test_passing_trees_on_stays_at_chance_on_noise(settings):
    rng = np.random.default_rng(0)
    cascade = CascadeForestClassifier(n_estimators=20, max_layers=3, random_state=0, **settings)
    assert cascade.fit(rng.normal(size=(600, 30)), rng.integers(0, 2, 600)).layer_scores_.max() < 0.57


@pytest.mark.parametrize("settings", [{}, {"out_of_bag": False}, FTDRF])
def test_a_regression_explains_nothing_of_noise(settings):
    rng = np.random.default_rng(0)
    cascade = CascadeForestRegressor(n_estimators=30, max_layers=3, random_state=0, **settings)
    assert cascade.fit(rng.normal(size=(400, 20)), rng.normal(size=400)).layer_scores_.max() < 0.03


def test_a_regression_keeps_the_detail_of_targets_far_from_zero():
    X, y = make_friedman1(900, random_state=0)
    X, y = (X * 255).astype(np.uint8), y / 100 + 1e9
    cascade = CascadeForestRegressor(n_estimators=30, max_layers=3, random_state=0).fit(X[:600], y[:600])
    staged = list(cascade.staged_predict(X[600:]))
    errors = [np.std(values - y[600:]) for values in staged]
    assert len(staged) == cascade.n_layers_ > 1
    assert errors[-1] < 0.9 * errors[0] < 0.5 * y.std()
    np.testing.assert_array_equal(staged[-1], cascade.predict(X[600:]))


@pytest.mark.parametrize("Cascade", [CascadeForestClassifier, CascadeForestRegressor])
def test_a_validation_set_gives_the_layer_scores(digits, Cascade):
    images, y, new, truth = digits
    cascade = Cascade(n_estimators=10, max_layers=3, random_state=0).fit(flat(images), y, X_val=flat(new), y_val=truth)
    assert cascade.layer_scores_[cascade.n_layers_ - 1] == cascade.score(flat(new), truth)
    with pytest.raises(ValueError, match="both X_val and y_val"):
        cascade.fit(flat(images), y, X_val=flat(new))


def test_a_deep_forest_stops_on_a_validation_set(digits):
    images, y, new, truth = digits
    model = DeepForestClassifier(MultiGrainedScanner(n_estimators=4), CascadeForestClassifier(n_estimators=10))
    model.set_params(random_state=0).fit(images, y, X_val=new, y_val=truth)
    assert model.layer_scores_[model.n_layers_ - 1] == np.mean([*model.staged_predict(new)][-1] == truth)
    with pytest.raises(ValueError, match="none of the classes"):
        model.fit(images, y, X_val=new, y_val=truth.astype(str))


def test_later_layers_of_ftdrf_read_only_the_trees(digits):
    images, y, new, truth = digits
    cascade = CascadeForestClassifier(n_estimators=20, max_layers=1, predictor="random", random_state=0, **FTDRF)
    cascade.fit(flat(images), y)
    assert [layer.learners[0][0].n_features_in_ for layer in cascade.layers_] == [64, len(cascade.learners) * 20 * 10]
    assert cascade.score(flat(new), truth) > 0.85


def test_columns_take_turns():
    X = np.random.default_rng(0).normal(size=(400, 4))
    cascade = CascadeForestClassifier(n_estimators=20, turns=[[0, 1], range(2, 4)], random_state=0)
    scores = cascade.fit(X, X[:, 3] > 0).layer_scores_
    assert scores[0] < 0.6 < 0.95 < scores[1]
    assert cascade.feature_importances_[3] > 0.7
    with pytest.raises(ValueError, match="column numbers from 0 to 2"):
        cascade.fit(X[:, :3], X[:, 3] > 0)


def test_window_sizes_take_turns(digits):
    images, y, new, truth = digits
    scanner, cascade = MultiGrainedScanner((4, 6), n_estimators=10), CascadeForestClassifier(n_estimators=20)
    model = DeepForestClassifier(scanner, cascade, join_images=False, take_turns=True, random_state=0).fit(images, y)
    assert [layer.columns.tolist() for layer in model.layers_[:2]] == [[*range(80)], [*range(80, 100)]][
        : model.n_layers_
    ]
    assert model.score(new, truth) > 0.8


def test_dropping_a_learner_of_no_power_changes_nothing():
    outputs = list(np.random.default_rng(0).dirichlet(np.ones(2), (3, 5, 1)))
    layer = Layer([["a"], ["b"], ["c"]], 2, None, blend=Blend(np.array([1, 0, 2.0]), np.array([0.1, -0.1])))
    before = layer.combined(outputs)
    layer = layer.without_unused_learners()
    assert layer.learners == [["a"], ["c"]]
    np.testing.assert_allclose(layer.combined(outputs[::2]), before)


def test_a_row_s_probabilities_do_not_depend_on_its_batch(digits):
    images, y, new, _ = digits
    scanner = MultiGrainedScanner((5, 8), kinds=("linear",), max_components=8)
    cascade = CascadeForestClassifier(("random", "logistic"), n_estimators=10, calibrated=True, max_layers=1)
    model = DeepForestClassifier(scanner, cascade, random_state=0).fit(images, y)
    np.testing.assert_array_equal(model.predict_proba(new)[:40], [model.predict_proba([row])[0] for row in new[:40]])


def test_scanned_noise_does_not_tell_a_linear_learner_its_labels():
    scanner = MultiGrainedScanner((4, 6), stride=1, n_estimators=100, min_samples_leaf=100)
    cascade = CascadeForestClassifier(("logistic",), max_layers=1, validation_fraction=None)
    scores = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        images, y = rng.integers(0, 256, (60, 16, 16), np.uint8), np.arange(60) % 2
        scores += [*DeepForestClassifier(scanner, cascade, random_state=seed).fit(images, y).layer_scores_]
    assert np.mean(scores) < 0.58


def test_linear_scores_of_noise_do_not_tell_a_linear_learner_its_labels():
    scanner = MultiGrainedScanner((4, 8), stride=1, kinds=("linear",), max_components=50)
    cascade = CascadeForestClassifier(("logistic",), max_layers=1, validation_fraction=None)
    scores = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        images, y = rng.normal(size=(128, 3)) @ rng.normal(size=(3, 64)), rng.permutation(128) % 2
        forest = DeepForestClassifier(scanner, cascade, random_state=seed)
        scores += [*forest.fit(images.reshape(-1, 8, 8), y).layer_scores_]
    assert np.mean(scores) < 0.55


def test_votes_count_only_for_their_own_class():
    y = np.arange(60) % 2
    X = np.c_[np.zeros(60), y, 1 - y]  # Each vote is always wrong.
    cascade = CascadeForestClassifier(("logistic",), max_layers=1, random_state=0)
    assert cascade.fit(X, y).score(X, y) == 1
    np.testing.assert_allclose(cascade.fit(X, y, votes_for=[-1, 0, 1]).predict_proba(X), 0.5, atol=0.01)


@pytest.mark.parametrize("votes", [{"votes_for": [0, 1]}, {"votes_for": [0, 1, 2]}, {"votes_for": [True] * 3}])
def test_votes_that_fit_neither_the_columns_nor_the_classes_are_refused(votes):
    with pytest.raises(ValueError, match=next(iter(votes))):
        CascadeForestClassifier().fit(np.zeros((6, 3)), np.arange(6) % 2, **votes)


def test_weight_in_one_fold_alone_is_named_as_the_cause():
    groups = np.arange(40) // 10
    with pytest.raises(ValueError, match="one fold"):
        CascadeForestClassifier(["logistic"]).fit(np.eye(40), np.arange(40) % 2, groups == 0, groups)


@pytest.mark.parametrize("setting", [{"balance": -7}, {"balance": 2}, {"validation_fraction": 1}])
def test_settings_out_of_range_are_refused(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        CascadeForestClassifier(**setting).fit(np.eye(10), np.arange(10) % 2)


@pytest.mark.parametrize("through", ["set_params", "parallel_config"])
def test_the_number_of_threads_reaches_every_part_of_a_fitted_model(digits, monkeypatch, through):
    images, y, new, _ = digits
    model = DeepForestClassifier(cascade=CascadeForestClassifier(n_estimators=5, max_layers=1)).fit(images, y)
    asked = []
    for module in ("scanning", "cascade"):
        monkeypatch.setattr(
            f"facegrove.deep.{module}.predictor.thread_map",
            lambda function, items, n_jobs: asked.append(thread_count(n_jobs)) or map(function, items),
        )
    with parallel_config(n_jobs=3 if through == "parallel_config" else None):
        model.set_params(n_jobs=3 if through == "set_params" else None).predict(new)
    assert asked == [3, 3]
