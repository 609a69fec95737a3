"""Logistic regression that needs no preparation of its input, and is quick on wide tables."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import spstrf
from scipy.optimize import Bounds, minimize
from sklearn.utils.extmath import randomized_svd

from facegrove._base.class_shares import checked_y, encode_classes
from facegrove._base.estimator import Learner, saved_as
from facegrove._base.targets import Targets
from facegrove._base.validation import items_to_fit
from facegrove.deep.linear.centring import centred, column_spread
from facegrove.deep.linear.log_loss import log_loss
from facegrove.deep.linear.predictor import LogisticPredictor

_STEP = 8.0  # It puts coefficients on the intercept's scale.
_LIGHT_PENALTY, _DIRECTIONS, _LEAST_VARIANCE = 5e-7, 128, 1e-4


@saved_as("LogisticLearner")
class LogisticLearner(Learner):
    """Multinomial logistic regression on standardised features, with missing values at the mean.

    `C` is the number of features over scikit-learn's penalty `alpha`, so one value suits narrow and wide tables.
    """

    def __init__(self, C: float = 10.0, *, class_weight: str | dict[Any, float] | None = None) -> None:
        self.C = C
        self.class_weight = class_weight

    def fit(self, X: Any, y: Any, sample_weight: Any = None, votes_for: Any = None) -> Self:
        """`votes_for` names the class that each column is an earlier learner's vote for, or -1 where it is no vote.

        A vote may only count for its own class. Free to subtract held-out votes, the regression would
        recover from them the labels that they were trained on, and score far above chance on noise.
        """
        X, checked = items_to_fit(self, X, checked_y(y))
        if not self.C > 0:
            raise ValueError(f"C must be above 0, not {self.C}.")
        self.classes_, targets = encode_classes(y, checked, sample_weight, None, self.class_weight)
        means, variances = column_spread(X)
        votes_for = np.full(X.shape[1], -1) if votes_for is None else np.asarray(votes_for)
        order, n_plain = np.argsort(votes_for >= 0, kind="stable"), np.count_nonzero(votes_for < 0)  # Votes go last.
        rows, deviations = centred(np.take(X, order, axis=1), means[order]), np.sqrt(variances[order])
        scales = np.divide(X.shape[1] ** -0.5, deviations, out=np.zeros(X.shape[1]), where=deviations > 1e-30)
        rows *= scales.astype(np.float32)
        votes = votes_for[order[n_plain:], None] == self.classes_
        if len(rows) < n_plain:
            # The solution lies in the span of the rows, so solve in that smaller space.
            factor, basis = _row_space(rows[:, :n_plain])
            reduced, intercept = _minimise_log_loss(np.c_[factor, rows[:, n_plain:]], votes, targets, self.C)
            duals = np.zeros((len(rows), targets.n_classes), np.float32)
            if len(basis):
                duals[basis] = solve_triangular(factor[basis].T, reduced[: len(basis)], check_finite=False)
            coefficients = np.r_[rows[:, :n_plain].T @ duals, reduced[len(basis) :]]
        else:
            coefficients, intercept = _minimise_log_loss(rows, votes, targets, self.C)
        as_given = np.argsort(order)
        coefficients, scales = coefficients[as_given], scales[as_given]
        sizes = np.linalg.norm(coefficients, axis=1)
        # In the order that a model file gives back, since the order changes a product's last bits.
        unscaled = (coefficients * scales[:, None]).astype(np.float32, order="C")
        self._predictor = LogisticPredictor(means, unscaled, intercept, (sizes / (sizes.max() or 1)).astype(np.float16))
        return self


def _row_space(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows' coordinates in their own span, and the independent rows, whose coordinates form a lower triangle."""
    factor, pivots, rank, _ = spstrf((rows @ rows.T).T, lower=True, overwrite_a=True)
    return np.tril(factor[:, :rank])[np.argsort(pivots)], pivots[:rank] - 1


def _minimise_log_loss(
    rows: np.ndarray, votes: np.ndarray, targets: Targets, C: float
) -> tuple[np.ndarray, np.ndarray]:
    """scikit-learn's solver finds the same optimum, but at this size its overhead outweighs a layer's forests.

    The last columns are votes, and `votes` marks each one's class.
    """
    truth, weights = targets.class_shares().T.copy(), targets.weights / targets.weights.sum()
    penalty, n_plain = 1 / (C * targets.weights.sum()), rows.shape[1] - len(votes)
    plain, (voters, voted) = rows[:, :n_plain], np.nonzero(votes)
    # Each class's votes are a table of their own, which spares multiplying them by the other classes' zeros.
    places = votes.cumsum(axis=0)[voters, voted] - 1
    by_class = np.zeros((targets.n_classes, places.max(initial=-1) + 1, len(rows)), np.float32)
    by_class[voted, places] = rows.T[n_plain + voters]
    stretch, vote_step = _preconditioner(plain, penalty)
    first_vote, strengths = targets.n_classes * n_plain, np.zeros(by_class.shape[:2], np.float32)

    def unpacked(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        coefficients = stretch(parameters[:first_vote].reshape(targets.n_classes, n_plain))
        return coefficients, vote_step * parameters[first_vote : -targets.n_classes], parameters[-targets.n_classes :]

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        coefficients, of_votes, intercept = unpacked(parameters)
        strengths[voted, places] = of_votes
        scores = coefficients.astype(np.float32) @ plain.T + (strengths[:, None] @ by_class)[:, 0]
        misfit, errors = log_loss(scores + intercept[:, None], truth, weights)
        rounded = errors.astype(np.float32)
        gradients = (
            stretch(rounded @ plain + penalty * coefficients).ravel(),
            vote_step * ((by_class @ rounded[..., None])[voted, places, 0] + penalty * of_votes),
            errors.sum(axis=1),
        )
        return misfit + penalty * (np.vdot(coefficients, coefficients) + of_votes @ of_votes) / 2, np.hstack(gradients)

    lowest = np.repeat([-np.inf, 0, -np.inf], [first_vote, len(voters), targets.n_classes])
    bounds, options = Bounds(lowest, np.inf) if len(voters) else None, {"ftol": 1e-5, "maxiter": 500}
    best = minimize(loss, np.zeros(len(lowest)), jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    table = np.zeros((rows.shape[1], targets.n_classes), np.float32)
    table.T[:, :n_plain], table[n_plain + voters, voted], intercept = unpacked(best)
    return table, intercept.copy()


def _preconditioner(plain: np.ndarray, penalty: float) -> tuple[Callable[[np.ndarray], np.ndarray], float]:
    """A symmetric map from the solver's parameters to coefficients, and the same for votes as one factor.

    Under a light penalty the loss is far steeper along the rows' leading directions than along the rest, and the
    solver's steps grow in number with the rows. Evening that out leaves the optimum where it is.
    """
    if penalty > _LIGHT_PENALTY or not plain.size:
        return lambda parameters: _STEP * parameters, _STEP
    _, lengths, directions = randomized_svd(plain, min(_DIRECTIONS, *plain.shape), n_iter=1, random_state=0)
    variances = lengths.astype(float) ** 2 / len(plain)
    floor = max(variances[-1], _LEAST_VARIANCE)
    step, shrinkage, directions = floor**-0.5, 1 - np.sqrt(floor / (variances + floor)), directions.astype(float)
    return lambda parameters: step * (parameters - (parameters @ directions.T * shrinkage) @ directions), 0.4 * step
