import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as reference
from sklearn.calibration import calibration_curve

from facegrove.evaluation import metrics

CLASSES = 5


@pytest.fixture
def table():
    generator = np.random.default_rng(0)
    truth = generator.choice(CLASSES, 400, p=[0.4, 0.3, 0.15, 0.1, 0.05])
    scores = np.exp(generator.normal(size=(400, CLASSES)) + 1.5 * np.eye(CLASSES)[truth])
    probabilities = scores / scores.sum(axis=1, keepdims=True)
    return truth, probabilities, probabilities.argmax(axis=1)


def test_counts_agree_with_scikit_learn(table):
    truth, _, predicted = table
    confusion = metrics.confusion_matrix(truth, predicted, CLASSES)
    assert np.array_equal(confusion, reference.confusion_matrix(truth, predicted))
    assert metrics.recall(confusion) == pytest.approx(reference.recall_score(truth, predicted, average=None))
    assert metrics.f1(confusion) == pytest.approx(reference.f1_score(truth, predicted, average=None))


def test_rankings_agree_with_scikit_learn(table):
    truth, probabilities, _ = table
    expected = reference.roc_auc_score(truth, probabilities, multi_class="ovr", average=None)
    assert metrics.roc_auc(metrics.roc_curves(truth, probabilities), CLASSES) == pytest.approx(expected)
    top_k = [reference.top_k_accuracy_score(truth, probabilities, k=k) for k in range(1, CLASSES)]
    assert metrics.rank_accuracy(truth, probabilities) == pytest.approx([*top_k, 1])


def test_calibration_agrees_with_scikit_learn(table):
    truth, probabilities, predicted = table
    bins = metrics.calibration(predicted == truth, probabilities.max(axis=1))
    accuracy, confidence = calibration_curve(
        predicted == truth, probabilities.max(axis=1), n_bins=10, strategy="uniform"
    )
    assert bins.accuracy == pytest.approx(accuracy)
    assert bins.confidence == pytest.approx(confidence)


def test_calibration_error_weighs_bins_by_their_size():
    bins = metrics.calibration(np.array([True, True, True, False]), np.array([1.0, 1.0, 1.0, 0.6]))
    assert bins.error == pytest.approx(0.6 / 4)


def test_rank_one_is_the_accuracy_even_with_ties():
    assert metrics.rank_accuracy(np.array([0, 0, 0, 1]), np.full((4, 2), 0.5)).tolist() == [0.75, 1]


def test_an_untested_class_has_no_recall_or_auc():
    truth, probabilities = np.array([0, 2]), np.eye(3)[[0, 2]]
    assert np.isnan(metrics.recall(metrics.confusion_matrix(truth, truth, 3))).tolist() == [False, True, False]
    assert np.isnan(metrics.roc_auc(metrics.roc_curves(truth, probabilities), 3)).tolist() == [False, True, False]


def test_the_interval_of_independent_images_is_the_binomial_one():
    correct = np.arange(500) < 400
    expected = stats.binomtest(400, 500).proportion_ci()
    assert metrics.accuracy_interval(correct, np.arange(500), 500, seed=0) == pytest.approx(expected, abs=0.01)


def test_scoring_the_same_subjects_again_does_not_narrow_the_interval():
    correct, subjects = np.arange(60) % 7 > 1, np.arange(60) // 2
    once = metrics.accuracy_interval(correct, subjects, 60, seed=0)
    assert metrics.accuracy_interval(np.tile(correct, 10), np.tile(subjects, 10), 60, seed=0) == pytest.approx(once)


@pytest.mark.parametrize("right", [True, False])
def test_a_perfect_score_is_not_certain(right):
    interval = metrics.accuracy_interval(np.full(40, right), np.arange(40) // 4, 40, seed=0)
    assert interval == pytest.approx(stats.binomtest(10 * right, 10).proportion_ci())


def test_one_subject_gives_no_interval():
    assert metrics.accuracy_interval(np.array([True, False]), np.zeros(2), 2, seed=0) is None


@pytest.mark.parametrize(("subjects", "each"), [(3, 6), (3, 30), (8, 12)])
def test_the_interval_holds_the_truth_with_few_subjects(subjects, each):
    rng, groups, hits = np.random.default_rng(0), np.arange(subjects * each) // each, 0
    for _ in range(200):
        correct = rng.random(len(groups)) < rng.beta(4, 1, subjects)[groups]
        low, high = metrics.accuracy_interval(correct, groups, len(groups), seed=0)
        hits += 0 <= low <= 0.8 <= high <= 1
    assert hits >= 0.91 * 200
