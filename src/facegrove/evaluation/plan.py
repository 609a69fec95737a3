"""Everything that is settled before a learner is fitted: the faces, the folds, and what to say about them."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facegrove.datasets.duplicates import duplicate_groups
from facegrove.datasets.groups import fold_groups
from facegrove.datasets.prepared import PreparedDataset, prepare_dataset, table_of_samples
from facegrove.datasets.table import Dataset, Sample
from facegrove.errors import FacegroveError
from facegrove.evaluation.leaks import Crossing, count_crossing
from facegrove.evaluation.protocols import DEFAULT_FOLDS, Fold, choose_protocol, make_folds

logger = logging.getLogger("facegrove")

FEW_SUBJECTS = 5


@dataclass(frozen=True, eq=False)
class Plan:
    faces: PreparedDataset
    protocol: str
    """One of the protocols, or `model` where a saved model is scored."""
    folds: list[Fold]
    groups: np.ndarray
    crossing: Crossing | None
    """None for a saved model, whose training images are not at hand."""
    notes: list[str]
    no_face: Sequence[Sample] = ()
    """Pictures that could have been tested, had a face been found."""

    @property
    def seeds(self) -> list[int]:
        return sorted({fold.seed for fold in self.folds})

    @cached_property
    def n_subjects(self) -> int | None:
        return None if self.faces.subjects is None else len(np.unique(self.faces.subjects))

    @cached_property
    def tested(self) -> np.ndarray:
        """Indices into `faces`, each once."""
        return np.unique(np.concatenate([fold.test for fold in self.folds]))

    @property
    def tests_per_image(self) -> float:
        """How often an image that the protocol may test is tested, on average."""
        candidates = len(self.groups) if self.protocol == "paper" else len(self.tested)
        return sum(len(fold.test) for fold in self.folds) / candidates

    @property
    def unit(self) -> str:
        """What folds keep whole, and intervals resample."""
        return _unit(self.faces)

    @property
    def by_subject(self) -> bool | None:
        """Whether no tested person was trained on. None where that depends on what a saved model saw."""
        if self.n_subjects is None:
            return False
        return None if self.crossing is None else self.crossing.subjects == 0

    @property
    def description(self) -> str:
        unit = "duplicate" if self.unit == "image" else self.unit
        count, seeds = len(self.folds) // len(self.seeds), self.seeds
        name = {
            "subject": f"{count} folds that share no {unit}",
            "loso": f"leave-one-subject-out, {count} folds",
            "paper": "the paper's random 80/20 split, stratified by class",
            "given": "the set's own split, trained on train and scored on test",
            "fold": f"the set's own {count} folds",
            "model": "a saved model, scored without training",
        }[self.protocol]
        return name if len(seeds) == 1 else f"{name}, repeated with seeds {seeds[0]} to {seeds[-1]}"

    @property
    def separation(self) -> str:
        """Whether the result is by subject, in words."""
        if self.faces.subjects is None:
            people = "This result is not by subject: without subject ids, a tested person may have been trained on."
        elif self.crossing is None:
            people = "This result is by subject only if the model was trained on other people, which cannot be checked."
        elif self.crossing.subjects:
            count = f"{self.crossing.subjects} of the {len(np.unique(self.faces.subjects[self.tested]))} tested"
            people = f"This result is not by subject. Subjects both tested and trained on: {count}."
        else:
            people = "This result is by subject: nobody is both tested and trained on."
        if self.crossing is None:
            return people
        if self.crossing.groups:
            people += f" Groups, such as clips, both tested and trained on: {self.crossing.groups}."
        return f"{people} Tested images with a duplicate in training: {self.crossing.duplicates}."


def make_plan(
    data: Dataset | PreparedDataset,
    *,
    protocol: str | None = None,
    folds: int | None = None,
    repeats: int = 1,
    seed: int = 0,
    crops: bool | None = None,
    n_jobs: int = -1,
) -> Plan:
    if repeats < 1:
        raise FacegroveError(f"At least 1 repeat is needed, not {repeats}.")
    protocol, notes = choose_protocol(table_of_samples(data), protocol, folds)
    faces = prepare_dataset(data, crops=crops, n_jobs=n_jobs) if isinstance(data, Dataset) else data
    check_two_classes(faces)
    duplicates = duplicate_groups(faces, n_jobs)
    groups = fold_groups(faces, duplicates)
    wanted = folds or DEFAULT_FOLDS
    all_folds = [
        fold
        for repeat_seed in range(seed, seed + repeats)
        for fold in make_folds(protocol, faces.dataset, faces.labels, groups, wanted, repeat_seed)
    ]
    for fold in all_folds:
        _check_fold(fold, faces, groups)
    if protocol == "subject" and (made := len(all_folds) // repeats) < wanted:
        notes.append(f"The set is too small for {wanted} folds, so there are {made}.")
    if faces.subjects is not None and (merged := len(np.unique(faces.subjects)) - len(np.unique(groups))):
        notes.append(f"Subjects who share a duplicate image or a clip with another are grouped with them: {merged}.")
    if faces.subjects is not None and len(np.unique(faces.subjects)) == len(faces.subjects):
        notes.append("Every image has a subject id of its own. Check that the ids name people, not pictures.")
    notes += scarce_classes(faces, groups) + _absent_classes(faces, all_folds)
    no_face = [each for each in without_face(data, faces) if protocol != "given" or each.split == "test"]
    crossing = count_crossing(all_folds, faces, duplicates)
    return announced(Plan(faces, protocol, all_folds, groups, crossing, notes, no_face))


def without_face(data: Dataset | PreparedDataset, faces: PreparedDataset) -> list[Sample]:
    """The samples in which no face was found. A set that came prepared has only their names, so all count as tests."""
    listed = {sample.name: sample for sample in table_of_samples(data).samples}
    return [
        listed.get(image.name) or Sample(image.name, np.empty(0), label="", split="test")
        for image in faces.skipped
        if image.status == "no_face"
    ]


def check_two_classes(faces: PreparedDataset) -> None:
    if len(classes := faces.dataset.classes) < 2:
        found = f"only {classes[0]} has any" if classes else "there are none"
        raise FacegroveError(f"An evaluation needs usable images of at least two classes, and {found}.")


def _check_fold(fold: Fold, faces: PreparedDataset, groups: np.ndarray) -> None:
    if len(fold.test) == 0:
        raise FacegroveError("No usable test image is left to score.")
    # The cascade holds out groups of its own to score its layers.
    if len(np.unique(groups[fold.train])) < 2:
        raise FacegroveError(
            f"Fold {fold.name} leaves fewer than two {_group_noun(faces)} to train on. "
            f"A fair test needs several {_group_noun(faces)} of each class."
        )
    if len(trained := np.unique(faces.labels[fold.train])) < 2:
        missing = ", ".join(name for label, name in enumerate(faces.dataset.classes) if label not in trained)
        raise FacegroveError(f"Fold {fold.name} leaves one class to train on, and no image of {missing}.")


def _unit(faces: PreparedDataset) -> str:
    return "subject" if faces.subjects is not None else "group" if faces.clips is not None else "image"


def _group_noun(faces: PreparedDataset) -> str:
    return {"image": "distinct images", "group": "groups", "subject": "subjects"}[_unit(faces)]


def announced(plan: Plan) -> Plan:
    """Log the notes now, so that the user can stop a long run that would not answer the question."""
    for note in plan.notes:
        logger.warning("%s", note)
    return plan


def scarce_classes(faces: PreparedDataset, groups: np.ndarray) -> list[str]:
    counts = {name: len(np.unique(groups[faces.labels == label])) for label, name in enumerate(faces.dataset.classes)}
    return [
        f"Class {name} has too few {_group_noun(faces)} ({count}) for its scores to be reliable."
        for name, count in counts.items()
        if count < FEW_SUBJECTS
    ]


def _absent_classes(faces: PreparedDataset, folds: list[Fold]) -> list[str]:
    notes = []
    for label, name in enumerate(faces.dataset.classes):
        is_class = faces.labels == label
        if untrained := sum(not is_class[fold.train].any() for fold in folds):
            notes.append(
                f"Class {name} is missing from training in {untrained} of {len(folds)} folds, which cannot predict it."
            )
        if not any(is_class[fold.test].any() for fold in folds):
            notes.append(f"Class {name} is never tested, so it has no recall or AUC.")
    return notes
