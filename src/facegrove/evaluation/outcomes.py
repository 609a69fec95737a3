"""Which predictions were right, for a whole run or for a part of its faces."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from facegrove.datasets.classes import ordered_classes
from facegrove.datasets.table import Sample
from facegrove.evaluation import metrics


def counts(samples: Sequence[Sample], images: np.ndarray, groups: np.ndarray) -> dict[str, Any]:
    """What a score rests on. Each argument has an entry for each prediction."""
    subjects = {sample.subject for sample in samples}
    return {
        "tested": len(np.unique(images)),
        "predictions": len(images),
        "tested_subjects": len(subjects) if all(subjects) else None,
        "resampled": len(np.unique(groups)),
    }


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The first four have an entry for each prediction."""

    samples: Sequence[Sample]
    images: np.ndarray
    groups: np.ndarray
    correct: np.ndarray
    seed: int
    unscored: Sequence[Sample] = ()
    """Pictures that could have been tested, had exactly one face been found."""
    tests_per_image: float = 1
    """How often the protocol tests such a picture, on average."""

    def split_by(self, key: Callable[[Sample], str]) -> dict[str, Outcomes]:
        rows, unscored = defaultdict(list), defaultdict(list)
        for row, sample in enumerate(self.samples):
            rows[key(sample)].append(row)
        for sample in self.unscored:
            unscored[key(sample)].append(sample)
        return {value: self._part(rows[value], unscored[value]) for value in [*(rows | unscored)]}

    def _part(self, rows: list[int], unscored: list[Sample]) -> Outcomes:
        arrays = {name: getattr(self, name)[rows] for name in ("images", "groups", "correct")}
        return replace(self, samples=[self.samples[row] for row in rows], unscored=unscored, **arrays)

    def scores(self) -> dict[str, Any]:
        """Counts and accuracies as plain JSON values. An undefined one is None."""
        count, right, recall = len(self.correct), int(self.correct.sum()), self.recall()
        tested = counts(self.samples, self.images, self.groups)
        return tested | {
            "right": right,
            "accuracy": right / count if count else None,
            "interval": metrics.accuracy_interval(self.correct, self.groups, tested["tested"], self.seed),
            "balanced_accuracy": float(np.mean(list(recall.values()))) if count else None,
            "unscored": len(self.unscored),
            "accuracy_with_unscored": right / (count + len(self.unscored) * self.tests_per_image),
        }

    def recall(self) -> dict[str, float]:
        """For each class that was tested."""
        labels = np.array([sample.label for sample in self.samples])
        return {name: float(self.correct[labels == name].mean()) for name in ordered_classes(set(labels.tolist()))}
