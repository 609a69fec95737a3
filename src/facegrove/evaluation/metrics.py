"""Scores of a table of predictions. A score that the data leaves undefined is NaN."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, ndtri, stdtrit
from sklearn.metrics import auc, roc_curve

from facegrove._utils.parallel import slices

RESAMPLES = 4000
TAIL = 0.025


class Calibration(NamedTuple):
    """One entry per confidence bin that holds a prediction."""

    confidence: np.ndarray
    accuracy: np.ndarray
    counts: np.ndarray

    @property
    def error(self) -> float:
        return float(np.average(np.abs(self.accuracy - self.confidence), weights=self.counts))


def confusion_matrix(truth: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    """Rows are true classes, columns predicted ones."""
    return np.bincount(truth * n_classes + predicted, minlength=n_classes**2).reshape(n_classes, n_classes)


def recall(confusion: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return confusion.diagonal() / confusion.sum(axis=1)


def precision(confusion: np.ndarray) -> np.ndarray:
    return recall(confusion.T)


def f1(confusion: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return 2 * confusion.diagonal() / (confusion.sum(axis=0) + confusion.sum(axis=1))


def roc_curves(truth: np.ndarray, probabilities: np.ndarray) -> dict[int, tuple[np.ndarray, np.ndarray]]:
    """False and true positive rates of each class against the rest, where both sides were tested."""
    tested = np.unique(truth).tolist()
    return {label: roc_curve(truth == label, probabilities[:, label])[:2] for label in tested if len(tested) > 1}


def roc_auc(curves: dict[int, tuple[np.ndarray, np.ndarray]], n_classes: int) -> np.ndarray:
    return np.array([auc(*curves[label]) if label in curves else np.nan for label in range(n_classes)])


def rank_accuracy(truth: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """The share of faces whose class is among the top k, for each k from 1. Ties fall as they do in argmax."""
    ranked = np.argsort(-probabilities, axis=1, kind="stable")
    return (ranked == truth[:, None]).sum(axis=0).cumsum() / len(truth)


def calibration(correct: np.ndarray, confidence: np.ndarray, bins: int = 10) -> Calibration:
    _, bin_of, count = np.unique(
        np.searchsorted(np.linspace(0, 1, bins + 1)[1:-1], confidence), return_inverse=True, return_counts=True
    )
    return Calibration(np.bincount(bin_of, confidence) / count, np.bincount(bin_of, correct) / count, count)


def mean_interval(values: np.ndarray, groups: np.ndarray, seed: int) -> tuple[float, float] | None:
    """A 95% bootstrap interval of the mean of values from -1 to 1, or None with a single group.

    A group is drawn with all of its values, so scoring the same faces again does not narrow the interval.
    """
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    return ratio_interval(np.bincount(group_of, values)[None], sizes[None], seed) if len(sizes) else None


def ratio_interval(sums: np.ndarray, sizes: np.ndarray, seed: int) -> tuple[float, float] | None:
    """The same for a sum of means. Each mean has a row, with a column for each group's sum and size."""
    if sizes.shape[1] < 2:
        return None

    def sum_of_means(totals: np.ndarray) -> np.ndarray:
        return (totals[: len(sums)] / totals[len(sums) :]).sum(axis=0, keepdims=True)

    [(low, high)] = resampled_interval(sum_of_means, np.vstack([sums, sizes]), seed).clip(-1, 1)
    return float(low), float(high)


def resampled_interval(scores: Callable[[np.ndarray], np.ndarray], sums: np.ndarray, seed: int) -> np.ndarray:
    """A row with the 95% bootstrap interval of each of the `scores` of totals over groups. It is NaN if undefined.

    `sums` has a column for each group. `scores` takes totals, and gives scores, along its first axis.
    """
    count, whole = sums.shape[1], scores(sums.sum(axis=1))
    bounds = np.full((len(whole), 2), np.nan)
    if count < 2:
        return bounds
    generator, totals = np.random.default_rng(seed), np.zeros((len(sums), RESAMPLES))
    for batch in slices(RESAMPLES, 100):
        drawn = generator.integers(count, size=(batch.stop - batch.start, count))
        totals[:, batch] = sums @ np.array([np.bincount(each, minlength=count) for each in drawn], float).T
    # Resampling few groups understates their spread, as a normal interval does beside Student's.
    widening = stdtrit(count - 1, TAIL) / ndtri(TAIL) * np.sqrt(count / (count - 1))
    for place, (score, resampled) in enumerate(zip(whole, scores(totals), strict=True)):
        if not np.isnan(score):
            bounds[place] = score + widening * (np.nanquantile(resampled, [TAIL, 1 - TAIL]) - score)
    return bounds


def accuracy_interval(correct: np.ndarray, groups: np.ndarray, n_images: int, seed: int) -> tuple[float, float] | None:
    """The bootstrap interval, but no narrower than the exact one for that many independent images."""
    if (resampled := mean_interval(correct, groups, seed)) is None:
        return None
    # Resampling a perfect score would claim certainty, so there only the groups count as trials.
    trials = len(np.unique(groups)) if correct.min() == correct.max() else n_images
    right = trials * correct.mean()
    low = betaincinv(right, trials - right + 1, TAIL) if right else 0
    high = betaincinv(right + 1, trials - right, 1 - TAIL) if right < trials else 1
    return float(max(0, min(low, resampled[0]))), float(max(high, resampled[1]))
