"""Training on the labels so far, suggesting the next ones, and measuring the model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from facegrove.datasets.duplicates import duplicate_groups
from facegrove.datasets.groups import fold_groups, is_in_lone_group
from facegrove.datasets.prepared import PreparedDataset
from facegrove.datasets.table import Dataset, Sample
from facegrove.faces.preparation import PreparedFaces
from facegrove.faces.visibility.scope import Scope
from facegrove.features.reading import Features, take
from facegrove.labelling.order import Suggestion, is_in_random_share
from facegrove.labelling.photos import PhotoFace
from facegrove.model import BASE_OUTPUTS, LEVELS_A_NAT, FaceModel
from facegrove.recipes import Recipe

LEAST_TESTED = 10
_FOLDS = 5
_SEED = 0


@dataclass(frozen=True, eq=False)
class Examples:
    classes: tuple[str, ...]
    features: Features
    labels: np.ndarray
    groups: np.ndarray
    """Shared by the faces of one person or take, and by duplicates."""
    obstacles: np.ndarray
    is_random: np.ndarray
    by_person: bool


@dataclass(frozen=True, eq=False)
class Score:
    correct: np.ndarray
    """For each face of the random share, by a model that saw nothing of its group."""
    groups: np.ndarray
    by_person: bool
    labelled: int


@dataclass(frozen=True)
class Learner:
    recipe: Recipe
    """If it has a base, that model suggests those of its classes that have no example yet."""
    n_jobs: int = -2  # One core is left to the page.

    def examples(self, faces: Sequence[PhotoFace], samples: Sequence[Sample]) -> Examples:
        names = [each.name for each in fields(PreparedFaces) if each.name != "skipped"]
        arrays = {name: np.concatenate([getattr(face.prepared, name) for face in faces]) for name in names}
        prepared = PreparedDataset(**arrays, skipped=(), dataset=Dataset.of(samples, "labelled faces"))
        groups = fold_groups(prepared, duplicate_groups(prepared, self.n_jobs))
        is_random = np.array([is_in_random_share(face.photo.name) for face in faces])
        classes, by_person = prepared.dataset.classes, prepared.subjects is not None
        return Examples(classes, _features(faces), prepared.labels, groups, prepared.obstacles, is_random, by_person)

    def train(self, examples: Examples, held_out: np.ndarray | None = None) -> FaceModel | None:
        """None until two classes have an example."""
        rows = np.arange(len(examples.labels)) if held_out is None else np.flatnonzero(~held_out)
        labels, features = examples.labels[rows], take(examples.features, rows)
        if len(np.unique(labels)) < 2:
            return None
        model = self.recipe.train(features, labels, examples.classes, examples.groups[rows], _SEED, self.n_jobs)
        return replace(model, scope=Scope.of(examples.obstacles[rows], labels))

    def probabilities(self, model: FaceModel, features: Features) -> np.ndarray:
        *_, last = model.staged_predict_proba(features, self.n_jobs)
        return last

    def suggest(
        self, model: FaceModel | None, faces: Sequence[PhotoFace], classes: Sequence[str]
    ) -> list[Suggestion | None]:
        """None for a face that is turned or covered, and for all while the models know fewer than two classes."""
        base = self.recipe.base
        taught, known = model.classes if model else (), base.classes if base else ()
        untaught = [name for name in classes if name in known and name not in taught]
        if len(names := [*taught, *untaught]) < 2:
            return [None] * len(faces)
        features = _features(faces)
        own = self.probabilities(model, features) if model else np.zeros((len(faces), 0))
        table = own
        if untaught:
            of_base = np.exp(features[BASE_OUTPUTS][:, list(map(known.index, untaught))] / -LEVELS_A_NAT)
            table = np.hstack([own * np.maximum(1 - of_base.sum(axis=1, keepdims=True), 0), of_base])
            table /= table.sum(axis=1, keepdims=True)
        # The model gains more from faces that it doubts itself than from those that the base doubts.
        second, first = np.sort(own if model else table)[:, -2:].T
        made = map(
            Suggestion,
            np.array(names)[table.argmax(axis=1)].tolist(),
            table.max(axis=1).tolist(),
            (first - second).tolist(),
        )
        scope = model.scope if model else Scope()
        return [each if face.obstacle in scope else None for face, each in zip(faces, made, strict=True)]

    def score(self, examples: Examples, give_up: Callable[[], bool] = bool) -> Score | None:
        """None if the random share has too few faces or groups, or if `give_up` says so between two folds."""
        tested_groups = np.unique(examples.groups[examples.is_random])
        is_lone = is_in_lone_group(examples.labels, examples.groups)[examples.is_random]
        if len(is_lone) < LEAST_TESTED or len(tested_groups) < 2 or is_lone.mean() > 0.5:
            return None
        correct = np.zeros(len(examples.labels), bool)
        for fold in range(min(_FOLDS, len(tested_groups))):
            if give_up():
                return None
            is_held_out = np.isin(examples.groups, tested_groups[fold::_FOLDS])
            tested = np.flatnonzero(is_held_out & examples.is_random)
            if (model := self.train(examples, is_held_out)) is None:
                return None
            predicted = self.probabilities(model, take(examples.features, tested)).argmax(axis=1)
            correct[tested] = np.array(model.classes)[predicted] == np.array(examples.classes)[examples.labels[tested]]
        share = examples.is_random
        return Score(correct[share], examples.groups[share], examples.by_person, len(correct))


def _features(faces: Sequence[PhotoFace]) -> Features:
    return {source: np.concatenate([face.features[source] for face in faces]) for source in faces[0].features}
