"""The result of an evaluation: a prediction per tested image and repeat, and the scores that follow from them."""

import platform
from dataclasses import asdict, dataclass
from functools import cached_property
from importlib.metadata import version
from typing import Any

import numpy as np

from facegrove.evaluation import metrics
from facegrove.evaluation.baselines import BASELINES
from facegrove.evaluation.plan import Plan
from facegrove.evaluation.published import PUBLISHED
from facegrove.evaluation.scoring import FoldScore

_PACKAGES = (
    "facegrove",
    "numpy",
    "scipy",
    "numba",
    "scikit-learn",
    "scikit-image",
    "pillow",
    "opencv-python-headless",
    "ai-edge-litert",
)


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """Arrays have one row per prediction, in the order of the plan's folds."""

    plan: Plan
    recipe: str
    scores: list[FoldScore]

    def __repr__(self) -> str:
        return f"<Evaluation: accuracy {self.accuracy:.2%}, {self.plan.description}. {self.plan.separation}>"

    @property
    def classes(self) -> tuple[str, ...]:
        return self.plan.faces.dataset.classes

    @cached_property
    def images(self) -> np.ndarray:
        """Indices into `plan.faces`."""
        return np.concatenate([fold.test for fold in self.plan.folds])

    @cached_property
    def fold_indices(self) -> np.ndarray:
        """Indices into `plan.folds`."""
        return np.repeat(np.arange(len(self.plan.folds)), [len(fold.test) for fold in self.plan.folds])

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

    @cached_property
    def baseline_predictions(self) -> dict[str, np.ndarray]:
        names = self.scores[0].baselines
        return {name: np.concatenate([score.baselines[name] for score in self.scores]) for name in names}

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
    def summary(self) -> dict[str, Any]:
        """Every score as plain JSON values. An undefined score is None."""
        plan, dataset = self.plan, self.plan.faces.dataset
        recall = metrics.recall(self.confusion)
        calibration = metrics.calibration(self.correct, self.confidence)
        fit_seconds = [score.fit_seconds for score in self.scores if score.fit_seconds is not None]
        return {
            "n": len(dataset),
            "tested": len(np.unique(self.images)),
            "predictions": len(self.images),
            "subjects": plan.n_subjects,
            "classes": list(self.classes),
            "known_as": dataset.known_as,
            "recipe": self.recipe,
            "protocol": plan.protocol,
            "description": plan.description,
            "folds": len(plan.folds) // len(plan.seeds),
            "seed": plan.seeds[0],
            "by_subject": plan.by_subject,
            "separation": plan.separation,
            "crossing": asdict(plan.crossing) if plan.crossing else None,
            **self._accuracy_summary(self.correct),
            "resampled_by": plan.unit,
            "balanced_accuracy": float(np.nanmean(recall)),
            "macro_f1": float(np.nanmean(metrics.f1(self.confusion))),
            "recall": self._by_class(recall),
            "roc_auc": self._by_class(metrics.roc_auc(self.roc_curves, len(self.classes))),
            "confusion": self.confusion.tolist(),
            "rank_accuracy": metrics.rank_accuracy(self.truth, self.probabilities).tolist(),
            "calibration": {"error": calibration.error}
            | {name: values.tolist() for name, values in calibration._asdict().items()},
            "layers": self._layer_summary(),
            "fit_seconds": float(np.median(fit_seconds)) if fit_seconds else None,
            "subject_accuracy": self._subject_accuracy(),
            "baselines": {name: self._baseline_summary(name) for name in self.baseline_predictions},
            "published": [asdict(figure) for figure in PUBLISHED.get(dataset.known_as, [])],
            "notes": plan.notes,
            "skipped": [
                {"name": image.name, "status": image.status, "reason": image.reason} for image in plan.faces.skipped
            ],
            "versions": {"python": platform.python_version()} | {package: version(package) for package in _PACKAGES},
        }

    def _by_class(self, values: np.ndarray) -> dict[str, float | None]:
        return {
            name: None if np.isnan(value) else float(value) for name, value in zip(self.classes, values, strict=True)
        }

    def _accuracy_summary(self, correct: np.ndarray) -> dict[str, Any]:
        seeds = np.array([fold.seed for fold in self.plan.folds])[self.fold_indices]
        groups = self.plan.groups[self.images]
        each = [float(correct[seeds == seed].mean()) for seed in self.plan.seeds]
        return {
            "accuracy": float(correct.mean()),
            "interval": metrics.accuracy_interval(correct, groups, len(np.unique(self.images)), self.plan.seeds[0]),
            "repeats": {
                "count": len(each),
                "accuracies": each,
                "mean": float(np.mean(each)),
                "std": float(np.std(each, ddof=1)) if len(each) > 1 else None,
                "min": min(each),
                "max": max(each),
            },
        }

    def _baseline_summary(self, name: str) -> dict[str, Any]:
        correct = self.baseline_predictions[name] == self.truth
        difference = correct.astype(int) - self.correct
        return {
            "title": BASELINES[name].title,
            **self._accuracy_summary(correct),
            "difference": float(difference.mean()),
            "difference_interval": metrics.mean_interval(difference, self.plan.groups[self.images], self.plan.seeds[0]),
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

    def _subject_accuracy(self) -> dict[str, float] | None:
        if self.plan.faces.subjects is None:
            return None
        names, subject_of, counts = np.unique(
            self.plan.faces.subjects[self.images], return_inverse=True, return_counts=True
        )
        return dict(zip(names.tolist(), (np.bincount(subject_of, self.correct) / counts).tolist(), strict=True))
