"""Which of a recipe's feature sources a model keeps. The first always stays, and some others must earn their place."""

from collections.abc import Callable, Sequence

import numpy as np

from facegrove.deep.regression.joint_ridge import adds_to_ridge
from facegrove.features.activations import Activations
from facegrove.features.orientations import Asymmetry
from facegrove.features.reading import Features, FeatureSource
from facegrove.features.selection import adds_to_scores, classes_differ_by_side

Test = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray, int], bool]
"""Of the first source's features, another's, the labels or values, the groups and a seed."""

FOR_CLASSES: dict[type, Test] = {Asymmetry: classes_differ_by_side, Activations: adds_to_scores}
FOR_TARGETS: dict[type, Test] = {Asymmetry: adds_to_ridge}


def useful_sources(
    sources: Sequence[FeatureSource],
    tests: dict[type, Test],
    features: Features,
    truth: np.ndarray,
    groups: np.ndarray,
    seed: int,
) -> tuple[FeatureSource, ...]:
    def is_useful(source: FeatureSource) -> bool:
        test = tests.get(type(source))
        return not test or test(features[first], features[source], truth, groups, seed)

    first, *others = sources
    return first, *filter(is_useful, others)
