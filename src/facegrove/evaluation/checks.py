"""What is wrong with a set or its folds: errors where no fair test is possible, and otherwise notes."""

import numpy as np

from facegrove.datasets.prepared import PreparedDataset, check_targets_vary
from facegrove.errors import FacegroveError
from facegrove.evaluation.protocols import Fold

FEW_SUBJECTS = 5


def subject_notes(faces: PreparedDataset, groups: np.ndarray) -> list[str]:
    if faces.subjects is None:
        return []
    notes, count = [], len(np.unique(faces.subjects))
    if merged := count - len(np.unique(groups)):
        notes.append(f"Subjects who share a duplicate image or a clip with another are grouped with them: {merged}.")
    if count == len(faces.subjects):
        notes.append("Every image has a subject id of its own. Check that the ids name people, not pictures.")
    return notes


def check_varies(faces: PreparedDataset) -> None:
    if faces.dataset.targets:
        check_targets_vary(faces)
    elif len(classes := faces.dataset.classes) < 2:
        found = f"only {classes[0]} has any" if classes else "there are none"
        raise FacegroveError(f"An evaluation needs usable images of at least two classes, and {found}.")


def check_fold(fold: Fold, faces: PreparedDataset, groups: np.ndarray) -> None:
    # The cascade holds out groups of its own to score its layers.
    if len(np.unique(groups[fold.train])) < 2:
        raise FacegroveError(
            f"Fold {fold.name} leaves fewer than two {_group_noun(faces)} to train on. "
            f"A fair test needs several {_group_noun(faces)}{' of each class' * bool(faces.dataset.classes)}."
        )
    if faces.dataset.classes and len(trained := np.unique(faces.labels[fold.train])) < 2:
        missing = ", ".join(name for label, name in enumerate(faces.dataset.classes) if label not in trained)
        raise FacegroveError(f"Fold {fold.name} leaves one class to train on, and no image of {missing}.")


def fold_unit(faces: PreparedDataset) -> str:
    return "subject" if faces.subjects is not None else "group" if faces.clips is not None else "image"


def _group_noun(faces: PreparedDataset) -> str:
    return {"image": "distinct images", "group": "groups", "subject": "subjects"}[fold_unit(faces)]


def scarce_classes(faces: PreparedDataset, groups: np.ndarray) -> list[str]:
    labels = np.where(faces.undecided, -1, faces.labels)
    counts = {name: len(np.unique(groups[labels == label])) for label, name in enumerate(faces.dataset.classes)}
    return [
        f"Class {name} has too few {_group_noun(faces)} ({count}) for its scores to be reliable."
        for name, count in counts.items()
        if count < FEW_SUBJECTS
    ]


def absent_classes(faces: PreparedDataset, folds: list[Fold]) -> list[str]:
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
