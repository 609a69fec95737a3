"""Scanning images for numeric targets, and growing a cascade for each."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from facegrove._base.targets import Targets
from facegrove.deep.cascade.blend import fit_weighted_mean
from facegrove.deep.cascade.learners import seeded
from facegrove.deep.cascade.predictor import Layer, Outputs, learner_vectors
from facegrove.deep.cascade.regressor import CascadeForestRegressor
from facegrove.deep.predictor import cascade_inputs
from facegrove.deep.regression.joint_ridge import as_targets
from facegrove.deep.regression.kernel import fit_kernel_scores
from facegrove.deep.regression.predictor import DeepRegressionPredictor
from facegrove.deep.regression.weighted_scores import WeightedScores
from facegrove.deep.scanning.predictor import ScannerPredictor
from facegrove.deep.scanning.scanner import MultiGrainedScanner, scanners_for

_MOST_STRETCH = 1.5


class _StretchedCascade(CascadeForestRegressor):
    """For a centred target. A mean of learners is drawn to the centre, so it is stretched to fit the held-out rows."""

    def _calibrated(self, layer: Layer, outputs: Outputs, targets: Targets) -> Layer:
        blend = fit_weighted_mean(vectors := learner_vectors(outputs), targets)
        held_out = blend(vectors)[:, 0]
        stretch = np.clip(held_out @ targets.labels / (held_out @ held_out or 1), 1, _MOST_STRETCH)
        return replace(layer, blend=replace(blend, powers=stretch * blend.powers))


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

    Every target's cascade reads the scores of all targets. Beside its forests, one learner weighs its kernel scores,
    and one for each view passes on the whole image's linear score, which is best where the trend is straight.
    """
    rng, targets, n_targets = np.random.default_rng(seed), as_targets(values, groups), values.shape[1]
    scanners = [each.set_params(n_jobs=n_jobs) for each in scanners_for(scanner, views, rng)]
    scans = [each._fit_targets(view, targets, None) for each, view in zip(scanners, views, strict=True)]
    kernel_fits = [fit_kernel_scores(view, targets, rng, n_jobs) for view in [*views, *unscanned]]
    fitted, (kernels, scores) = [each._predictor for each in scanners], zip(*kernel_fits, strict=True)
    inputs = cascade_inputs(unscanned, [*scans, *scores])
    kernel_columns = inputs.shape[1] - n_targets * np.arange(len(scores), 0, -1)
    linear_columns = _whole_image_columns(fitted, first=sum(view[0].size for view in unscanned))
    centres, template = targets.class_shares().mean(axis=0), _StretchedCascade(**cascade.get_params(deep=False))
    cascades = []
    for place, column in enumerate((targets.class_shares() - centres).T):
        weighted = [WeightedScores(columns + place) for columns in (kernel_columns, *linear_columns[:, None])]
        own = seeded(template, rng).set_params(learners=[*cascade.learners, *weighted], n_jobs=n_jobs)
        cascades.append(own.fit(inputs, column, groups=targets.groups)._predictor)
    return DeepRegressionPredictor(list(kernels), fitted, cascades, centres, values.min(axis=0), values.max(axis=0))


def _whole_image_columns(scanners: list[ScannerPredictor], first: int) -> np.ndarray:
    """Where the scores of each window that covers its whole image begin, if the scans begin at column `first`."""
    widths = [width for each in scanners for width in each.widths]
    is_whole = [windows.size == max(each.image_shape[:2]) for each in scanners for windows in each.windows]
    return (first + np.cumsum(widths) - widths)[is_whole]
