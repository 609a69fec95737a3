"""Everything that is settled before a learner is fitted: the faces, the folds, and what to say about them."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from facegrove.datasets.duplicates import duplicate_groups
from facegrove.datasets.groups import fold_groups
from facegrove.datasets.prepared import PreparedDataset, prepare_dataset, table_of_samples
from facegrove.datasets.table import Dataset, Sample
from facegrove.errors import FacegroveError
from facegrove.evaluation.checks import (
    absent_classes,
    check_fold,
    check_varies,
    fold_unit,
    scarce_classes,
    subject_notes,
)
from facegrove.evaluation.held_out import is_test, not_in_training_set, not_trained_on
from facegrove.evaluation.leaks import Crossing, count_crossing
from facegrove.evaluation.protocols import DEFAULT_FOLDS, Fold, choose_protocol, make_folds
from facegrove.model import FaceModel

logger = logging.getLogger("facegrove")


@dataclass(frozen=True, eq=False)
class Plan:
    faces: PreparedDataset
    protocol: str
    """One of the protocols, `test` where a separate set is scored, or `model` where a saved model is."""
    folds: list[Fold]
    groups: np.ndarray
    crossing: Crossing | None
    """None for a saved model, whose training images are not at hand."""
    notes: list[str]
    unscored: Sequence[Sample] = ()
    """Pictures that could have been tested, had exactly one face been found."""
    seen_subjects: frozenset[str] = frozenset()
    """Subjects with a picture that was left out because it had been trained on."""
    has_base: bool = False
    """Whether training starts from a saved model."""

    @property
    def seeds(self) -> list[int]:
        return sorted({fold.seed for fold in self.folds})

    @cached_property
    def n_subjects(self) -> int | None:
        return None if self.faces.subjects is None else len(np.unique(self.faces.subjects[~self.faces.undecided]))

    @cached_property
    def tested(self) -> np.ndarray:
        """Indices into `faces`, each once."""
        return np.unique(np.concatenate([fold.test for fold in self.folds]))

    @property
    def tests_per_image(self) -> float:
        """How often an image that the protocol may test is tested, on average."""
        candidates = int((~self.faces.undecided).sum()) if self.protocol == "paper" else len(self.tested)
        return sum(len(fold.test) for fold in self.folds) / candidates

    @property
    def resampled_by(self) -> str:
        """What an interval draws. Only the tested images matter: another set may have trained."""
        samples = [self.faces.dataset.samples[image] for image in self.tested]
        if all(sample.subject for sample in samples):
            return "subject"
        return "group" if any(sample.subject or sample.group for sample in samples) else "image"

    @cached_property
    def _tested_subjects(self) -> set[str]:
        return set(filter(None, (self.faces.dataset.samples[image].subject for image in self.tested)))

    @property
    def by_subject(self) -> bool | None:
        """Whether no tested person was trained on. None where that depends on what a saved model saw."""
        if self.n_subjects is None or self.seen_subjects & self._tested_subjects:
            return False
        if self.crossing and self.crossing.subjects:
            return False
        return None if self.crossing is None or self.has_base else True

    @property
    def description(self) -> str:
        unit = fold_unit(self.faces).replace("image", "duplicate")
        count, seeds = len(self.folds) // len(self.seeds), self.seeds
        name = {
            "subject": f"{count} folds that share no {unit}",
            "loso": f"leave-one-subject-out, {count} folds",
            "paper": "the paper's random 80/20 split" + ", stratified by class" * bool(self.faces.dataset.classes),
            "given": "the set's own split, trained on train and scored on test",
            "test": "trained on the data and scored on the test data",
            "fold": f"the set's own {count} folds",
            "model": "a saved model, scored without training",
        }[self.protocol]
        return name if len(seeds) == 1 else f"{name}, repeated with seeds {seeds[0]} to {seeds[-1]}"

    @property
    def separation(self) -> str:
        """Whether the result is by subject, in words."""
        tested = f"of the {len(self._tested_subjects)} tested"
        if self.crossing and self.crossing.subjects:
            people = f"is not by subject. Subjects both tested and trained on: {self.crossing.subjects} {tested}"
        elif seen := len(self.seen_subjects & self._tested_subjects):
            people = f"is not by subject. Subjects with another picture that was trained on: {seen} {tested}"
        elif self.n_subjects is None:
            people = "is not by subject: without subject ids, a tested person may have been trained on"
        elif self.by_subject is None:
            people = "is by subject only if the saved model was trained on other people, which cannot be checked"
        else:
            people = "is by subject: nobody is both tested and trained on"
        people = f"This result {people}."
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
    test_notes: Sequence[str] | None = None,
    base: FaceModel | None = None,
) -> Plan:
    """To score a separate set, `data` and `test_notes` come from `with_test_set`. Training starts from `base`."""
    if repeats < 1:
        raise FacegroveError(f"At least 1 repeat is needed, not {repeats}.")
    if test_notes is None:
        protocol, notes = choose_protocol(table_of_samples(data), protocol, folds)
    else:
        protocol, notes = "test", list(test_notes)
    faces = prepare_dataset(data.with_undecided(), crops=crops, n_jobs=n_jobs) if isinstance(data, Dataset) else data
    check_varies(faces)
    has_split, seen_subjects = protocol in ("given", "test"), frozenset[str]()
    if base:
        faces, remarks, seen_subjects = not_trained_on(faces, base, is_test(faces) if has_split else True)
        notes += remarks
    duplicates = duplicate_groups(faces, n_jobs)
    if protocol == "test":
        rest, remarks, copied_subjects = not_in_training_set(faces, duplicates)
        faces, duplicates = rest, duplicates[np.isin(faces.kept, rest.kept)]
        notes, seen_subjects = notes + remarks, seen_subjects | copied_subjects
    groups = fold_groups(faces, duplicates)
    wanted = folds or DEFAULT_FOLDS
    all_folds = [
        fold
        for repeat_seed in range(seed, seed + repeats)
        for fold in _scored_folds(make_folds(protocol, faces.dataset, faces.labels, groups, wanted, repeat_seed), faces)
    ]
    for fold in all_folds:
        check_fold(fold, faces, groups)
    if protocol == "subject" and (made := len(all_folds) // repeats) < wanted:
        notes.append(f"The set is too small for {wanted} folds, so there are {made}.")
    notes += subject_notes(faces, groups) + scarce_classes(faces, groups) + absent_classes(faces, all_folds)
    unscored = [each for each in unscored_samples(data, faces) if each.split == "test" or not has_split]
    crossing = count_crossing(all_folds, faces, duplicates)
    return announced(Plan(faces, protocol, all_folds, groups, crossing, notes, unscored, seen_subjects, bool(base)))


def _scored_folds(folds: list[Fold], faces: PreparedDataset) -> list[Fold]:
    """A face whose votes gave no label is trained on, but never scored."""
    folds = [replace(fold, test=fold.test[~faces.undecided[fold.test]]) for fold in folds]
    if not (scored := [fold for fold in folds if len(fold.test)]):
        raise FacegroveError("No usable test image is left to score.")
    return scored


def unscored_samples(data: Dataset | PreparedDataset, faces: PreparedDataset) -> list[Sample]:
    """Those with no face or several, which are likely to be the hard ones."""
    names = dict.fromkeys(image.name for image in faces.skipped if image.status in ("no_face", "several_faces"))
    if isinstance(data, Dataset):
        return [sample for sample in data.samples if sample.name in names]
    # A set that came prepared has only their names, so all count as tests.
    return [Sample(name, np.empty(0), label="", split="test") for name in names]


def announced(plan: Plan) -> Plan:
    """Log the notes now, so that the user can stop a long run that would not answer the question."""
    for note in plan.notes:
        logger.warning("%s", note)
    return plan
