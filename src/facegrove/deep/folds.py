"""Folds that keep groups whole and classes even."""

import numpy as np

from facegrove.forest.planting import Targets


def assign_folds(targets: Targets, n_folds: int, rng: np.random.Generator) -> np.ndarray:
    """The fold of each row. No fold is empty, so there are fewer if there are fewer groups.

    Groups are dealt out in order of their rarest class. Unlike scikit-learn's StratifiedGroupKFold, this takes
    no time on a million groups and accepts classes with fewer members than folds.
    """
    n_groups = targets.groups.max() + 1
    labels = targets.labels if targets.n_classes else np.zeros_like(targets.groups)
    rarity = np.argsort(np.argsort(np.bincount(labels), kind="stable"))
    rarest = np.full(n_groups, targets.n_classes)
    np.minimum.at(rarest, targets.groups, rarity[labels])
    turns = np.argsort(np.lexsort((rng.permutation(n_groups), rarest)))
    return turns[targets.groups] % n_folds
