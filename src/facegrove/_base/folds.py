"""Dividing the training rows so that groups stay whole and classes even."""

import numpy as np

from facegrove._base.targets import Targets


def assign_folds(targets: Targets, n_folds: int, rng: np.random.Generator) -> np.ndarray:
    """The fold of each row. No fold is empty, so there are fewer if there are fewer groups.

    Groups are dealt out in order of their rarest class. Unlike scikit-learn's StratifiedGroupKFold, this takes
    no time on a million groups and accepts classes with fewer members than folds.
    """
    return _ranks(_rarest_classes(targets), rng)[targets.groups] % n_folds


def validation_rows(targets: Targets, fraction: float | None) -> np.ndarray:
    """Which rows to hold out: that fraction of each class's groups, or none if the rest would be too few.

    No seed has a say, so that a scanner and the cascade after it hold out the same rows.
    """
    if fraction is None:
        return np.zeros(len(targets.labels), bool)
    strata = _rarest_classes(targets)
    sizes = np.bincount(strata)
    places = _ranks(strata, np.random.default_rng(0)) - (np.cumsum(sizes) - sizes)[strata]
    held = (places + 0.5 < fraction * sizes[strata])[targets.groups]
    # A class that would be left with under two groups keeps them all, so that folds can learn it.
    labels = _strata_labels(targets)
    pairs_left = np.unique((labels * len(labels) + targets.groups)[~held])
    is_scarce = np.bincount(pairs_left // len(labels), minlength=labels.max() + 1) < 2
    held &= ~np.isin(targets.groups, targets.groups[is_scarce[labels]])
    return held & (np.count_nonzero(targets.weights[held]) > 1 and targets.weights[~held].any())


def _strata_labels(targets: Targets) -> np.ndarray:
    return targets.labels if targets.n_classes else np.zeros_like(targets.groups)


def _rarest_classes(targets: Targets) -> np.ndarray:
    """For each group, the rank of its rarest class."""
    labels = _strata_labels(targets)
    rarity = np.argsort(np.argsort(np.bincount(labels), kind="stable"))
    rarest = np.full(targets.groups.max() + 1, targets.n_classes)
    np.minimum.at(rarest, targets.groups, rarity[labels])
    return rarest


def _ranks(strata: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each group's place when they are sorted by stratum, and shuffled within it."""
    return np.argsort(np.lexsort((rng.permutation(len(strata)), strata)))
