"""The result of an evaluation: a prediction per tested image and repeat, and the scores that follow from them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from facegrove.evaluation import metrics
from facegrove.evaluation.base_result import BaseEvaluation
from facegrove.evaluation.baselines import BASELINES
from facegrove.evaluation.breakdown import breakdown
from facegrove.evaluation.outcomes import Outcomes
from facegrove.evaluation.published import PUBLISHED
from facegrove.evaluation.scoring import FoldScore


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(BaseEvaluation):
    """The result of evaluating classes."""

    scores: Sequence[FoldScore]
    unrestricted: Outcomes | None = None
    """A saved model's, when it may choose any of its classes and is tested on those that it lacks too."""

    def __repr__(self) -> str:
        return f"<Evaluation: accuracy {self.accuracy:.2%}, {self.plan.description}. {self.plan.separation}>"

    @property
    def classes(self) -> tuple[str, ...]:
        return self.plan.faces.dataset.classes

    @cached_property
    def truth(self) -> np.ndarray:
        return self.plan.faces.labels[self.images]

    @cached_property
    def probabilities(self) -> np.ndarray:
        return np.concatenate([score.staged[-1] for score in self.scores])

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.probabilities.argmax(axis=1)

    @cached_property
    def confidence(self) -> np.ndarray:
        return self.probabilities.max(axis=1)

    @cached_property
    def correct(self) -> np.ndarray:
        return self.predicted == self.truth

    @property
    def accuracy(self) -> float:
        return float(self.correct.mean())

    @cached_property
    def confusion(self) -> np.ndarray:
        return metrics.confusion_matrix(self.truth, self.predicted, len(self.classes))

    @cached_property
    def roc_curves(self) -> dict[int, tuple[np.ndarray, np.ndarray]]:
        return metrics.roc_curves(self.truth, self.probabilities)

    @cached_property
    def outcomes(self) -> Outcomes:
        plan = self.plan
        arrays = self.images, self.groups, self.correct
        return Outcomes(self.samples, *arrays, plan.seeds[0], plan.unscored, plan.tests_per_image)

    def _score_summary(self) -> dict[str, Any]:
        f1 = metrics.f1(self.confusion)
        return {
            **self.outcomes.scores(),
            "classes": list(self.classes),
            "repeats": self._repeats(self.correct),
            "macro_f1": float(np.nanmean(f1)),
            "recall": self._by_class(metrics.recall(self.confusion)),
            "precision": self._by_class(metrics.precision(self.confusion)),
            "f1": self._by_class(f1),
            "roc_auc": self._by_class(metrics.roc_auc(self.roc_curves, len(self.classes))),
            "confusion": self.confusion.tolist(),
            "rank_accuracy": metrics.rank_accuracy(self.truth, self.probabilities).tolist(),
            "calibration": self._calibration_summary(),
            "layers": self._layer_summary(),
            **self._subject_summary(),
            "by": self._breakdowns(self.outcomes),
            "unrestricted": self._unrestricted_summary(),
            "baselines": {name: self._baseline_summary(name) for name in self.baseline_predictions},
            "published": [asdict(figure) for figure in PUBLISHED.get(self.plan.faces.dataset.known_as, [])],
        }

    def _by_class(self, values: np.ndarray) -> dict[str, float | None]:
        return {
            name: None if np.isnan(value) else float(value) for name, value in zip(self.classes, values, strict=True)
        }

    def _calibration_summary(self) -> dict[str, Any]:
        """Trained on votes, a model estimates each class's share of them, so that is what its confidence must match."""
        samples, faces = self.samples, self.plan.faces
        on_votes = any(faces.dataset.samples[image].shares for fold in self.plan.folds for image in fold.train)
        if faces.shares is not None and on_votes and any(sample.shares for sample in samples):
            against, outcome = "votes", faces.shares[self.images, self.predicted]
        else:
            against, outcome = "labels", self.correct
        calibration = metrics.calibration(outcome, self.confidence)
        bins = {name: values.tolist() for name, values in calibration._asdict().items()}
        return {"error": calibration.error, "against": against} | bins

    def _repeats(self, correct: np.ndarray) -> dict[str, Any]:
        each = [float(correct[self.seeds == seed].mean()) for seed in self.plan.seeds]
        return {
            "count": len(each),
            "accuracies": each,
            "mean": float(np.mean(each)),
            "std": float(np.std(each, ddof=1)) if len(each) > 1 else None,
            "min": min(each),
            "max": max(each),
        }

    def _breakdowns(self, outcomes: Outcomes) -> dict[str, Any]:
        return {column: breakdown(outcomes, values) for column, values in self.by.items()}

    def _unrestricted_summary(self) -> dict[str, Any] | None:
        if (outcomes := self.unrestricted) is None:
            return None
        return outcomes.scores() | {"recall": outcomes.recall(), "by": self._breakdowns(outcomes)}

    def _baseline_summary(self, name: str) -> dict[str, Any]:
        correct = self.baseline_predictions[name] == self.truth
        difference = correct.astype(int) - self.correct
        groups, seed = self.outcomes.groups, self.outcomes.seed
        return {
            "title": BASELINES[name].title,
            "accuracy": float(correct.mean()),
            "interval": metrics.accuracy_interval(correct, groups, len(self.plan.tested), seed),
            "repeats": self._repeats(correct),
            "difference": float(difference.mean()),
            "difference_interval": metrics.mean_interval(difference, groups, seed),
        }

    def _layer_summary(self) -> dict[str, Any]:
        kept = [len(score.staged) for score in self.scores]
        grown = [len(score.layer_scores) for score in self.scores]
        # A fold with fewer layers answers with its last, so that every depth is scored on the same images.
        by_depth = [
            np.concatenate([score.staged[:depth][-1] for score in self.scores]).argmax(axis=1)
            for depth in range(1, max(kept) + 1)
        ]
        return {
            "kept": kept,
            "grown": grown,
            "accuracy": [float((predicted == self.truth).mean()) for predicted in by_depth],
            "out_of_fold_accuracy": [[float(value) for value in score.layer_scores] for score in self.scores],
        }

    def _subject_summary(self) -> dict[str, Any]:
        if self.plan.resampled_by != "subject":
            return {"subject_accuracy": None, "subject_predictions": None}
        names, subject_of, counts = np.unique(
            [str(sample.subject) for sample in self.outcomes.samples], return_inverse=True, return_counts=True
        )
        columns = {"subject_accuracy": np.bincount(subject_of, self.correct) / counts, "subject_predictions": counts}
        return {key: dict(zip(names.tolist(), values.tolist(), strict=True)) for key, values in columns.items()}
