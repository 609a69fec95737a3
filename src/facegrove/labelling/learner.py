"""Training on the labels so far, suggesting the next ones, and measuring the model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields

import numpy as np

from facegrove.datasets.digests import is_known, picture_digests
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
from facegrove.recognition.training import with_record

LEAST_TESTED = 10
_FOLDS = 5
_SEED = 0


@dataclass(frozen=True, eq=False)
class Examples:
    faces: PreparedDataset
    features: Features
    groups: np.ndarray
    """Shared by the faces of one person or take, and by duplicates."""
    is_random: np.ndarray
    """Whether it was labelled however hard it is."""
    is_seen: np.ndarray
    """Whether the base was trained on a face of its group."""

    @property
    def classes(self) -> tuple[str, ...]:
        return self.faces.dataset.classes

    @property
    def labels(self) -> np.ndarray:
        return self.faces.labels

    @property
    def is_tested(self) -> np.ndarray:
        return self.is_random & ~self.is_seen


@dataclass(frozen=True, eq=False)
class Score:
    correct: np.ndarray
    """For each tested face, by a model that saw nothing of its group."""
    groups: np.ndarray
    by_person: bool
    is_sample: bool
    """Whether only the random share was tested."""
    labelled: int


@dataclass(frozen=True)
class Learner:
    recipe: Recipe
    """If it has a base, that model suggests those of its classes that have no example yet."""
    n_jobs: int = -2  # One core is left to the page.

    def examples(self, faces: Sequence[PhotoFace], samples: Sequence[Sample], is_complete: bool = False) -> Examples:
        """`is_complete` says that no face waits for a label, so none is here for being hard."""
        names = [each.name for each in fields(PreparedFaces) if each.name != "skipped"]
        arrays = {name: np.concatenate([getattr(face.prepared, name) for face in faces]) for name in names}
        prepared = PreparedDataset(**arrays, skipped=(), dataset=Dataset.of(samples, "labelled faces"))
        groups = fold_groups(prepared, duplicate_groups(prepared, self.n_jobs))
        is_random = np.array([is_complete or is_in_random_share(face.photo.name) for face in faces])
        is_seen = np.zeros(len(faces), bool)
        if (base := self.recipe.base) and base.digests is not None:
            is_seen = np.isin(groups, groups[is_known(picture_digests(prepared), base.digests)])
        return Examples(prepared, _features(faces), groups, is_random, is_seen)

    def train(self, examples: Examples) -> FaceModel | None:
        """None until two classes have an example."""
        model = self._train_on(examples, np.arange(len(examples.groups)))
        return model and with_record(model, examples.faces, _SEED)

    def _train_on(self, examples: Examples, rows: np.ndarray) -> FaceModel | None:
        labels = examples.labels[rows]
        if len(np.unique(labels)) < 2:
            return None
        features = take(examples.features, rows)
        return self.recipe.train(features, labels, examples.classes, examples.groups[rows], _SEED, self.n_jobs)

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
            strict=True,
        )
        scope = model.scope if model else base.scope if base else Scope()
        return [each if face.obstacle in scope else None for face, each in zip(faces, made, strict=True)]

    def score(self, examples: Examples, give_up: Callable[[], bool] = bool) -> Score | None:
        """None if too few faces or groups can be tested, or if `give_up` says so between two folds."""
        labels, groups, is_tested = examples.labels, examples.groups, examples.is_tested
        tested_groups = np.unique(groups[is_tested])
        is_lone = is_in_lone_group(labels, groups)[is_tested]
        if len(is_lone) < LEAST_TESTED or len(tested_groups) < 2 or is_lone.mean() > 0.5:
            return None
        truth, correct = np.array(examples.classes)[labels], np.zeros(len(groups), bool)
        for fold in range(min(_FOLDS, len(tested_groups))):
            is_held_out = np.isin(groups, tested_groups[fold::_FOLDS])
            if give_up() or (model := self._train_on(examples, np.flatnonzero(~is_held_out))) is None:
                return None
            rows = np.flatnonzero(is_held_out & is_tested)
            predicted = self.probabilities(model, take(examples.features, rows)).argmax(axis=1)
            correct[rows] = np.array(model.classes)[predicted] == truth[rows]
        by_person, is_sample = examples.faces.subjects is not None, not examples.is_random.all()
        return Score(correct[is_tested], groups[is_tested], by_person, is_sample, len(correct))


def _features(faces: Sequence[PhotoFace]) -> Features:
    return {source: np.concatenate([face.features[source] for face in faces]) for source in faces[0].features}
