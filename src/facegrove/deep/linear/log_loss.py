"""The loss that logistic regression and a layer's blend both minimise."""

import numpy as np


def log_loss(scores: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
    """The weighted loss of a softmax over (classes, rows) scores, and its gradient by each score.

    It is called thousands of times on small arrays, where SciPy's `log_softmax` is mostly overhead.
    """
    shifted = scores - scores.max(axis=0)
    odds = np.exp(shifted)
    totals = odds.sum(axis=0)
    return weights @ (np.log(totals) - (truth * shifted).sum(axis=0)), weights * (odds / totals - truth)
