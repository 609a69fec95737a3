"""Scanning images for numeric targets, and growing a cascade for each."""

from collections.abc import Sequence

import numpy as np

from facegrove.deep.cascade.learners import seeded
from facegrove.deep.cascade.regressor import CascadeForestRegressor
from facegrove.deep.predictor import cascade_inputs
from facegrove.deep.regression.joint_ridge import as_targets
from facegrove.deep.regression.kernel import fit_kernel_scores
from facegrove.deep.regression.predictor import DeepRegressionPredictor
from facegrove.deep.regression.weighted_scores import WeightedScores
from facegrove.deep.scanning.scanner import MultiGrainedScanner, scanners_for


def fit_deep_regression(
    scanner: MultiGrainedScanner,
    cascade: CascadeForestRegressor,
    views: Sequence[np.ndarray],
    unscanned: Sequence[np.ndarray],
    values: np.ndarray,
    groups: np.ndarray,
    seed: int,
    n_jobs: int | None,
) -> DeepRegressionPredictor:
    """`values` is shaped (rows, targets), and the scanner's windows must be linear.

    Every target's cascade reads the scores of all targets, and has one more learner, which weighs its kernel scores.
    """
    rng, targets, n_targets = np.random.default_rng(seed), as_targets(values, groups), values.shape[1]
    scanners = [each.set_params(n_jobs=n_jobs) for each in scanners_for(scanner, views, rng)]
    scans = [each._fit_targets(view, targets, None) for each, view in zip(scanners, views, strict=True)]
    kernels, scores = zip(
        *(fit_kernel_scores(view, targets, rng, n_jobs) for view in [*views, *unscanned]), strict=True
    )
    inputs = cascade_inputs(unscanned, [*scans, *scores])
    score_columns = np.arange(-len(scores) * n_targets, 0).reshape(-1, n_targets).T + inputs.shape[1]
    cascades = []
    for column, own_scores in zip(targets.class_shares().T, score_columns, strict=True):
        own = seeded(cascade, rng).set_params(learners=[*cascade.learners, WeightedScores(own_scores)], n_jobs=n_jobs)
        cascades.append(own.fit(inputs, column, groups=targets.groups)._predictor)
    fitted = [each._predictor for each in scanners]
    return DeepRegressionPredictor(list(kernels), fitted, cascades, values.min(axis=0), values.max(axis=0))
