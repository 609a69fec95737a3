"""Logistic regression that needs no preparation of its input, and is quick on wide tables."""

from typing import Any, Self

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import Bounds, minimize
from sklearn.utils.validation import validate_data

from facegrove._base.estimator import Classifier, saved_as
from facegrove._base.targets import Targets
from facegrove._base.validation import FEATURE_CHECKS, encode_targets, finite_rows
from facegrove.deep.linear.centring import centred, column_spread
from facegrove.deep.linear.log_loss import log_loss
from facegrove.deep.linear.predictor import LogisticPredictor


@saved_as("LogisticLearner")
class LogisticLearner(Classifier):
    """Multinomial logistic regression on standardised features, with missing values at the mean.

    `C` is scikit-learn's inverse penalty times the number of features, so one value suits narrow and wide tables.
    """

    def __init__(self, C: float = 10.0, *, class_weight: str | dict[Any, float] | None = None) -> None:
        self.C = C
        self.class_weight = class_weight

    def fit(self, X: Any, y: Any, sample_weight: Any = None, votes_for: Any = None) -> Self:
        """`votes_for` names the class that each column is an earlier learner's vote for, or -1 where it is no vote.

        A vote may only count for its own class. Free to subtract held-out votes, the regression would
        recover from them the labels that they were trained on, and score far above chance on noise.
        """
        X, y = validate_data(self, X, y, **FEATURE_CHECKS)
        if not self.C > 0:
            raise ValueError(f"C must be above 0, not {self.C}.")
        self.classes_, targets = encode_targets(y, sample_weight, None, self.class_weight)
        means, variances = column_spread(X)
        votes_for = np.full(X.shape[1], -1) if votes_for is None else np.asarray(votes_for)
        order, n_plain = np.argsort(votes_for >= 0, kind="stable"), np.count_nonzero(votes_for < 0)  # Votes go last.
        rows, deviations = centred(np.take(X, order, axis=1), means[order]), np.sqrt(variances[order])
        scales = np.divide(X.shape[1] ** -0.5, deviations, out=np.zeros(X.shape[1]), where=deviations > 1e-30)
        rows *= scales.astype(np.float32)
        votes = votes_for[order[n_plain:], None] == self.classes_
        if len(rows) < n_plain:
            # The solution lies in the span of the rows, so solve in that smaller space.
            plain = rows[:, :n_plain]
            factor = cholesky(plain @ plain.T + 1e-3 * np.eye(len(rows), dtype=np.float32), True, check_finite=False)
            reduced, intercept = _minimise_log_loss(np.c_[factor, rows[:, n_plain:]], votes, targets, self.C)
            duals = solve_triangular(factor.T, reduced[: len(rows)], check_finite=False)
            coefficients = np.r_[plain.T @ duals, reduced[len(rows) :]]
        else:
            coefficients, intercept = _minimise_log_loss(rows, votes, targets, self.C)
        as_given = np.argsort(order)
        coefficients, scales = coefficients[as_given], scales[as_given]
        sizes = np.linalg.norm(coefficients, axis=1)
        # In the order that a model file gives back, since the order changes a product's last bits.
        unscaled = (coefficients * scales[:, None]).astype(np.float32, order="C")
        self._predictor = LogisticPredictor(means, unscaled, intercept, (sizes / (sizes.max() or 1)).astype(np.float16))
        return self

    @property
    def feature_importances_(self) -> np.ndarray:
        return self._fitted().feature_importances

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._fitted().predict(finite_rows(self, X))


def _minimise_log_loss(
    rows: np.ndarray, votes: np.ndarray, targets: Targets, C: float
) -> tuple[np.ndarray, np.ndarray]:
    """scikit-learn's solver finds the same optimum, but at this size its overhead outweighs a layer's forests."""
    truth, weights = np.eye(targets.n_classes)[:, targets.labels], targets.weights / targets.weights.sum()
    penalty, step = 1 / (C * targets.weights.sum()), 8.0  # The step puts coefficients on the intercept's scale.

    lowest, last = np.full((targets.n_classes, rows.shape[1] + 1), -np.inf), slice(rows.shape[1] - len(votes), -1)
    (table, gradient), is_free = np.zeros((2, *lowest.shape)), np.ones(lowest.shape, bool)
    lowest[:, last], is_free[:, last] = 0, votes.T

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        table[is_free] = parameters
        coefficients, intercept = step * table[:, :-1], table[:, -1:]
        misfit, errors = log_loss(coefficients.astype(np.float32) @ rows.T + intercept, truth, weights)
        gradient[:, :-1] = step * (errors.astype(np.float32) @ rows + penalty * coefficients)
        gradient[:, -1] = errors.sum(axis=1)
        return misfit + penalty * np.vdot(coefficients, coefficients) / 2, gradient[is_free]

    bounds, options = Bounds(lowest[is_free], np.inf) if len(votes) else None, {"ftol": 1e-5, "maxiter": 500}
    table[is_free] = minimize(loss, table[is_free], jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    return (step * table[:, :-1].T).astype(np.float32), table[:, -1].copy()
