"""What the results of classes and of numeric targets share: which images were tested, how, and with what."""

import platform
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from importlib.metadata import version
from typing import Any

import numpy as np

from facegrove.datasets.table import Sample
from facegrove.evaluation.breakdown import Values
from facegrove.evaluation.plan import Plan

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
class BaseEvaluation:
    """Arrays have one row per prediction, in the order of the plan's folds."""

    plan: Plan
    recipe: str
    scores: Sequence[Any]
    """One for each fold."""
    provenance: Mapping[str, Any] = field(default_factory=dict)
    """The summary's `data`, `test_data`, `model`, `start_from` and `settings`."""
    by: Mapping[str, Values] = field(default_factory=dict)
    """The columns by which the scores are broken down."""

    @cached_property
    def images(self) -> np.ndarray:
        """Indices into `plan.faces`."""
        return np.concatenate([fold.test for fold in self.plan.folds])

    @cached_property
    def fold_indices(self) -> np.ndarray:
        """Indices into `plan.folds`."""
        return np.repeat(np.arange(len(self.plan.folds)), [len(fold.test) for fold in self.plan.folds])

    @cached_property
    def samples(self) -> list[Sample]:
        return [self.plan.faces.dataset.samples[image] for image in self.images]

    @cached_property
    def groups(self) -> np.ndarray:
        return self.plan.groups[self.images]

    @cached_property
    def seeds(self) -> np.ndarray:
        """Each repeat has its own."""
        return np.array([fold.seed for fold in self.plan.folds])[self.fold_indices]

    @cached_property
    def baseline_predictions(self) -> dict[str, np.ndarray]:
        names = self.scores[0].baselines
        return {name: np.concatenate([score.baselines[name] for score in self.scores]) for name in names}

    @cached_property
    def summary(self) -> dict[str, Any]:
        """Every score as plain JSON values. An undefined score is None."""
        plan = self.plan
        fit_seconds = [score.fit_seconds for score in self.scores if score.fit_seconds is not None]
        return {
            "n": int((~plan.faces.undecided).sum()),
            "undecided": int(plan.faces.undecided.sum()),
            "subjects": plan.n_subjects,
            "known_as": plan.faces.dataset.known_as,
            **{key: self.provenance.get(key) for key in ("data", "test_data", "model", "start_from", "settings")},
            "recipe": self.recipe,
            "protocol": plan.protocol,
            "description": plan.description,
            "folds": len(plan.folds) // len(plan.seeds),
            "seed": plan.seeds[0],
            "by_subject": plan.by_subject,
            "separation": plan.separation,
            "crossing": asdict(plan.crossing) if plan.crossing else None,
            "resampled_by": plan.resampled_by,
            **self._score_summary(),
            "fit_seconds": float(np.median(fit_seconds)) if fit_seconds else None,
            "notes": plan.notes,
            "skipped": [
                {"name": image.name, "status": image.status, "reason": image.reason} for image in plan.faces.skipped
            ],
            "versions": {"python": platform.python_version()} | {package: version(package) for package in _PACKAGES},
        }

    def _score_summary(self) -> dict[str, Any]:
        raise NotImplementedError
