"""What must stay on one side of a split, and how much of it did not."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from facegrove.evaluation.protocols import Fold


@dataclass(frozen=True)
class Crossing:
    """Counted once each, in however many folds they cross."""

    subjects: int | None
    """Tested subjects who were also trained on; None without subject ids."""
    duplicates: int
    """Tested images with a duplicate or near-duplicate among the training images."""


def leak_groups(subjects: np.ndarray | None, duplicates: np.ndarray) -> np.ndarray:
    """An id per image, shared by a subject's images and by duplicates, even those filed under two subjects."""
    if subjects is None:
        return duplicates
    subject_node = np.unique(subjects, return_inverse=True)[1]
    picture_node = np.unique(duplicates, return_inverse=True)[1] + subject_node.max() + 1
    links = coo_array((np.ones(len(subjects)), (subject_node, picture_node)), shape=(picture_node.max() + 1,) * 2)
    return connected_components(links, directed=False)[1][subject_node]


def count_crossing(folds: Sequence[Fold], subjects: np.ndarray | None, duplicates: np.ndarray) -> Crossing:
    def tested_and_trained(ids: np.ndarray) -> np.ndarray:
        return np.unique(np.concatenate([fold.test[np.isin(ids[fold.test], ids[fold.train])] for fold in folds]))

    return Crossing(
        subjects=None if subjects is None else len(np.unique(subjects[tested_and_trained(subjects)])),
        duplicates=len(tested_and_trained(duplicates)),
    )
