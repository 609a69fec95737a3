"""How well predicted numbers agree with the true ones. A score that the data leaves undefined is None."""

from typing import Any

import numpy as np

from facegrove.evaluation.metrics import resampled_interval

SCORES = ("r", "ccc", "mae")
_LIMITS = np.array([(-1, -1, 0), (1, 1, np.inf)])
_NO_SPREAD = 1e-12  # A variance below this share of the mean square is rounding.


def agreement(truth: np.ndarray, predicted: np.ndarray, groups: np.ndarray, seed: int) -> dict[str, Any]:
    """One target's Pearson's r, Lin's concordance and mean absolute error, each with an interval over groups."""
    sums = group_sums(truth, predicted, np.unique(groups, return_inverse=True)[1])
    bounds = resampled_interval(_scores, sums, seed).clip(*_LIMITS[..., None])
    return _named(_scores(sums.sum(axis=1)), bounds)


def point_scores(truth: np.ndarray, predicted: np.ndarray) -> dict[str, float | None]:
    sums = group_sums(truth, predicted, np.zeros(len(truth), int))
    return dict(zip(SCORES, map(_plain, _scores(sums[:, 0])), strict=True))


def difference(first: np.ndarray, second: np.ndarray, seed: int) -> dict[str, Any]:
    """The second's scores minus the first's, paired by group. Both come from `group_sums`."""

    def change(totals: np.ndarray) -> np.ndarray:
        return _scores(totals[len(first) :]) - _scores(totals[: len(first)])

    sums = np.vstack([first, second])
    return _named(change(sums.sum(axis=1)), resampled_interval(change, sums, seed))


def group_sums(truth: np.ndarray, predicted: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """All that the scores need, with a column for each group. Groups are numbered from 0."""
    x, y = truth - truth[0], predicted - truth[0]  # So that the squares of values far from zero keep their detail.
    return np.array([np.bincount(groups, term) for term in (np.ones(len(x)), x, y, x * x, y * y, x * y, abs(x - y))])


def _scores(totals: np.ndarray) -> np.ndarray:
    x, y, xx, yy, xy, error = totals[1:] / totals[0]
    spread_x, spread_y, covariance = xx - x * x, yy - y * y, xy - x * y
    spread_x = np.where(spread_x > _NO_SPREAD * xx, spread_x, np.nan)
    r = covariance / np.sqrt(spread_x) / np.sqrt(np.where(spread_y > _NO_SPREAD * yy, spread_y, np.nan))
    return np.array([r.clip(-1, 1), 2 * covariance / (spread_x + spread_y + (x - y) ** 2), error])


def _named(scores: np.ndarray, bounds: np.ndarray) -> dict[str, Any]:
    intervals = [None if np.isnan(pair).any() else pair.tolist() for pair in bounds]
    named = dict(zip(SCORES, map(_plain, scores), strict=True))
    return named | {f"{name}_interval": pair for name, pair in zip(SCORES, intervals, strict=True)}


def _plain(score: float) -> float | None:
    return None if np.isnan(score) else float(score)
