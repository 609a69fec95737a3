"""Logistic regression for wide tables."""

from typing import Any, Self

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.utils.validation import check_is_fitted, validate_data

from facegrove.forest.estimator import ProbabilisticClassifier
from facegrove.forest.inputs import FEATURE_CHECKS, encode_targets
from facegrove.storage import storable


@storable
class LogisticLearner(ProbabilisticClassifier):
    def __init__(self, C: float = 1.0, *, class_weight: str | dict[Any, float] | None = None) -> None:
        self.C = C
        self.class_weight = class_weight

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y = validate_data(self, X, y, **FEATURE_CHECKS)
        self.classes_, targets = encode_targets(y, sample_weight, None, self.class_weight)
        Z = X.astype(np.float32)
        self.mean_ = Z.mean(axis=0)
        Z -= self.mean_
        scale = np.sqrt(np.einsum("ij,ij->j", Z, Z) / len(Z))
        scale[scale == 0] = np.inf
        Z /= scale
        model = LogisticRegression(C=self.C, max_iter=200, tol=1e-3)
        if len(Z) < Z.shape[1]:
            gram = Z @ Z.T
            gram[np.diag_indices_from(gram)] += 1e-4 * Z.shape[1]
            factor = cholesky(gram, lower=True)
            model.fit(factor, targets.labels, targets.weights)
            coef = Z.T @ solve_triangular(factor.T, model.coef_.T)
        else:
            coef = model.fit(Z, targets.labels, targets.weights).coef_.T
        intercept = model.intercept_
        if targets.n_classes == 2:
            coef, intercept = np.hstack([0 * coef, coef]), np.r_[0, intercept]
        self.coef_, self.intercept_ = coef / scale[:, None], intercept
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, **FEATURE_CHECKS)
        return softmax(((X - self.mean_) @ self.coef_ + self.intercept_).astype(float), axis=1)
