"""Ridge regression on several views at once: the baseline, and the test of whether a view is worth keeping."""

from collections.abc import Sequence

import numpy as np

from facegrove._base.targets import Targets
from facegrove.deep.linear.centring import centred, column_spread
from facegrove.deep.linear.ridge import RidgeFit, fit_ridge
from facegrove.deep.scanning.linear_windows import held_out_folds

_PENALTIES = (0.03, 0.1, 0.3, 1, 3, 10, 100)  # For rows with a mean squared length of 1.
_ROWS_TO_COMPARE = 1500
_LEAST_GAIN = 0.1  # A share of the error.


def as_targets(values: np.ndarray, groups: np.ndarray) -> Targets:
    """Scaled from 0 to 1, targets of any size are to a linear window what class shares are."""
    spans, groups = np.ptp(values, axis=0), np.unique(groups, return_inverse=True)[1]
    places = (values - values.min(axis=0)) / np.where(spans > 0, spans, 1)
    return Targets(np.zeros_like(groups), values.shape[1], np.ones(len(groups)), groups, places)


class _JoinedViews:
    """Each view is centred, and weighs the same."""

    def __init__(self, views: Sequence[np.ndarray], targets: Targets, seed: int) -> None:
        self._views, self._spreads = views, [column_spread(view.reshape(len(view), -1)) for view in views]
        self._weights, self._folds = targets.weights, held_out_folds(targets, np.random.default_rng(seed))
        self.aims = (targets.class_shares() - targets.class_shares().mean(axis=0)).astype(np.float32)

    def design(self, views: Sequence[np.ndarray], penalty: float) -> np.ndarray:
        parts = [
            centred(view.reshape(len(view), -1), means)
            / np.float32(np.sqrt(variances.sum() * len(views) * penalty) or 1)
            for view, (means, variances) in zip(views, self._spreads, strict=True)
        ]
        return np.hstack(parts)

    def fit(self, penalty: float, n_jobs: int | None) -> RidgeFit:
        def read(rows: np.ndarray) -> np.ndarray:
            return self.design([view[rows] for view in self._views], penalty)

        return fit_ridge(read, self.aims, self._weights, self._folds, 0, n_jobs)

    def errors(self, fit: RidgeFit) -> np.ndarray:
        """Each target's mean squared error on held-out groups."""
        return ((fit.held_out - self.aims) ** 2).mean(axis=0)


def tuned_ridge_predictions(
    views: Sequence[np.ndarray],
    values: np.ndarray,
    groups: np.ndarray,
    new_views: Sequence[np.ndarray],
    seed: int,
    n_jobs: int | None,
) -> np.ndarray:
    """Each target gets the penalty that does best on held-out training groups, and stays within its training range."""
    joined = _JoinedViews(views, as_targets(values, groups), seed)
    fits = {penalty: joined.fit(penalty, n_jobs) for penalty in _PENALTIES}
    predictions = [
        joined.design(new_views, penalty) @ fit.coefficients + fit.intercept for penalty, fit in fits.items()
    ]
    best = np.argmin(list(map(joined.errors, fits.values())), axis=0)
    chosen = np.array(predictions, float)[best, :, np.arange(len(best))].T
    return (values.mean(axis=0) + chosen * np.ptp(values, axis=0)).clip(values.min(axis=0), values.max(axis=0))


def adds_to_ridge(first: np.ndarray, other: np.ndarray, values: np.ndarray, groups: np.ndarray, seed: int) -> bool:
    """Whether some target's held-out error is clearly less with the `other` view than with the `first` alone."""
    rows = np.random.default_rng(seed).permutation(len(values))[:_ROWS_TO_COMPARE]
    targets = as_targets(values[rows], groups[rows])
    alone, both = (_JoinedViews(views, targets, seed) for views in ([first[rows]], [first[rows], other[rows]]))
    # At half the penalty the first view is fitted as it is alone.
    return bool((both.errors(both.fit(0.5, 1)) < (1 - _LEAST_GAIN) * alone.errors(alone.fit(1, 1))).any())
