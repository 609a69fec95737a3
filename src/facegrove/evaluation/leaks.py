"""How much of what should stay on one side of a split did not."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facegrove.datasets.prepared import PreparedDataset
from facegrove.evaluation.protocols import Fold


@dataclass(frozen=True)
class Crossing:
    """Counted once each, in however many folds they cross."""

    subjects: int | None
    """Tested subjects who were also trained on; None without subject ids."""
    duplicates: int
    """Tested images with a duplicate or near-duplicate among the training images."""
    groups: int | None = None
    """Tested groups, such as clips, that were also trained on; None where the set has none."""


def count_crossing(folds: Sequence[Fold], faces: PreparedDataset, duplicates: np.ndarray) -> Crossing:
    def tested_and_trained(ids: np.ndarray) -> np.ndarray:
        return np.unique(np.concatenate([fold.test[np.isin(ids[fold.test], ids[fold.train])] for fold in folds]))

    def count(ids: np.ndarray | None) -> int | None:
        return None if ids is None else len(np.unique(ids[tested_and_trained(ids)]))

    return Crossing(count(faces.subjects), len(tested_and_trained(duplicates)), count(faces.clips))
