"""The result of an evaluation: a prediction per tested image and repeat, and the scores that follow from them."""

import platform
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from importlib.metadata import version
from typing import Any

import numpy as np

from facegrove.evaluation import metrics
from facegrove.evaluation.baselines import BASELINES
from facegrove.evaluation.breakdown import Values, breakdown
from facegrove.evaluation.outcomes import Outcomes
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
    provenance: Mapping[str, Any] = field(default_factory=dict)
    """The summary's `data`, `test_data`, `model`, `start_from` and `settings`."""
    by: Mapping[str, Values] = field(default_factory=dict)
    """The columns by which the scores are broken down."""
    unrestricted: Outcomes | None = None
    """A saved model's, when it may choose any of its classes and is tested on those that it lacks too."""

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
    def outcomes(self) -> Outcomes:
        plan, samples = self.plan, self.plan.faces.dataset.samples
        tested, groups = [samples[image] for image in self.images], plan.groups[self.images]
        return Outcomes(tested, self.images, groups, self.correct, plan.seeds[0], plan.no_face, plan.tests_per_image)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """Every score as plain JSON values. An undefined score is None."""
        plan, dataset = self.plan, self.plan.faces.dataset
        f1 = metrics.f1(self.confusion)
        calibration = metrics.calibration(self.correct, self.confidence)
        fit_seconds = [score.fit_seconds for score in self.scores if score.fit_seconds is not None]
        return {
            "n": int((~plan.faces.undecided).sum()),
            "undecided": int(plan.faces.undecided.sum()),
            **self.outcomes.scores(),
            "subjects": plan.n_subjects,
            "classes": list(self.classes),
            "known_as": dataset.known_as,
            **{key: self.provenance.get(key) for key in ("data", "test_data", "model", "start_from", "settings")},
            "recipe": self.recipe,
            "protocol": plan.protocol,
            "description": plan.description,
            "folds": len(plan.folds) // len(plan.seeds),
            "seed": plan.seeds[0],
            "by_subject": plan.by_subject,
            "separation": plan.separation,
            "crossing": asdict(plan.crossing) if plan.crossing else None,
            "repeats": self._repeats(self.correct),
            "resampled_by": plan.resampled_by,
            "macro_f1": float(np.nanmean(f1)),
            "recall": self._by_class(metrics.recall(self.confusion)),
            "precision": self._by_class(metrics.precision(self.confusion)),
            "f1": self._by_class(f1),
            "roc_auc": self._by_class(metrics.roc_auc(self.roc_curves, len(self.classes))),
            "confusion": self.confusion.tolist(),
            "rank_accuracy": metrics.rank_accuracy(self.truth, self.probabilities).tolist(),
            "calibration": {"error": calibration.error}
            | {name: values.tolist() for name, values in calibration._asdict().items()},
            "layers": self._layer_summary(),
            "fit_seconds": float(np.median(fit_seconds)) if fit_seconds else None,
            **self._subject_summary(),
            "by": self._breakdowns(self.outcomes),
            "unrestricted": self._unrestricted_summary(),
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

    def _repeats(self, correct: np.ndarray) -> dict[str, Any]:
        seeds = np.array([fold.seed for fold in self.plan.folds])[self.fold_indices]
        each = [float(correct[seeds == seed].mean()) for seed in self.plan.seeds]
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
