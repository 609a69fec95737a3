"""The result of evaluating numeric targets."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from facegrove.evaluation.agreement import agreement, difference, group_sums, point_scores
from facegrove.evaluation.base_result import BaseEvaluation
from facegrove.evaluation.breakdown import natural_order
from facegrove.evaluation.outcomes import counts

Rows = list[int] | np.ndarray | slice


class TargetEvaluation(BaseEvaluation):
    """`truth` and `predicted` have a row for each prediction, and a column for each of `targets`."""

    def __repr__(self) -> str:
        return f"<TargetEvaluation: {', '.join(self.targets)}, {self.plan.description}. {self.plan.separation}>"

    @property
    def targets(self) -> tuple[str, ...]:
        return self.plan.faces.dataset.targets

    @cached_property
    def truth(self) -> np.ndarray:
        return self.plan.faces.values[self.images]

    @cached_property
    def predicted(self) -> np.ndarray:
        return np.concatenate([score.predicted for score in self.scores])

    def _score_summary(self) -> dict[str, Any]:
        everything, plan = np.arange(len(self.images)), self.plan
        subjects = _rows_by(str(sample.subject) for sample in self.samples) if plan.resampled_by == "subject" else {}
        return {
            **self._part(everything),
            "unscored": len(plan.unscored),
            "repeats": {"count": len(plan.seeds), "each": [self._points(self.seeds == seed) for seed in plan.seeds]},
            "subject_scores": {
                name: {"predictions": len(rows), "targets": self._points(rows)} for name, rows in subjects.items()
            },
            "by": {
                column: {
                    value: self._part(rows)
                    for value, rows in _rows_by(cells.get(sample.name) or "" for sample in self.samples).items()
                }
                for column, cells in self.by.items()
            },
            "baselines": {name: self._baseline(predicted) for name, predicted in self.baseline_predictions.items()},
        }

    def _pairs(self, predicted: np.ndarray, rows: Rows = slice(None)) -> Iterable[tuple[str, np.ndarray, np.ndarray]]:
        return zip(self.targets, self.truth[rows].T, predicted[rows].T, strict=True)

    def _points(self, rows: Rows) -> dict[str, Any]:
        return {name: point_scores(*pair) for name, *pair in self._pairs(self.predicted, rows)}

    def _agreements(self, predicted: np.ndarray, rows: Rows = slice(None)) -> dict[str, Any]:
        groups, seed = self.groups[rows], self.plan.seeds[0]
        return {name: agreement(truth, own, groups, seed) for name, truth, own in self._pairs(predicted, rows)}

    def _part(self, rows: list[int] | np.ndarray) -> dict[str, Any]:
        tested = counts([self.samples[row] for row in rows], self.images[rows], self.groups[rows])
        return tested | {"targets": self._agreements(self.predicted, rows)}

    def _baseline(self, predicted: np.ndarray) -> dict[str, Any]:
        groups, seed = np.unique(self.groups, return_inverse=True)[1], self.plan.seeds[0]
        differences = {
            name: difference(group_sums(truth, ours, groups), group_sums(truth, theirs, groups), seed)
            for (name, truth, ours), theirs in zip(self._pairs(self.predicted), predicted.T, strict=True)
        }
        return {"title": "Ridge regression", "targets": self._agreements(predicted), "difference": differences}


def _rows_by(values: Iterable[str]) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for row, value in enumerate(values):
        rows[value].append(row)
    return {value: rows[value] for value in sorted(rows, key=natural_order)}
