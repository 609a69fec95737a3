"""Keeping what is tested apart from what was learned, by a training set or by a saved model."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from facegrove.datasets.combining import combine
from facegrove.datasets.digests import is_known, picture_digests
from facegrove.datasets.prepared import PreparedDataset
from facegrove.datasets.table import Dataset, Sample
from facegrove.datasets.text import counted, some, spelling_key
from facegrove.errors import FacegroveError
from facegrove.model import FaceModel

_NO_RECORD = (
    "This model, or one that it started from, keeps no record of its training pictures, so they cannot be left out. "
    "If it was trained on any of these, the score is too high."
)


class Unseen(NamedTuple):
    """The faces that are left once those that were learned are left out."""

    faces: PreparedDataset
    notes: list[str]
    seen_subjects: frozenset[str] = frozenset()
    """Those of the faces that were left out. Their other pictures are no strangers' either."""


def own_part(dataset: Dataset, split: str) -> tuple[Dataset, list[str]]:
    """Of each set, that split if it has one, and otherwise all. Also returns a note if any image is left out."""
    samples = dataset.samples
    divided = {sample.set_name for sample in samples if sample.split == split}
    part = [sample for sample in samples if sample.split == split or sample.set_name not in divided]
    cut = sorted(
        {sample.set_name or "The set" for sample in samples if sample.set_name in divided and sample.split != split}
    )
    use = "scored" if split == "test" else "trained on"
    notes = [f"{name} has a split of its own, so only its {split} images are {use}." for name in cut]
    return dataset.with_samples(part), notes


def with_test_set(training: Dataset, test: Dataset) -> tuple[Dataset, list[str]]:
    """One set whose split says which of the two an image comes from, and notes on it."""
    parts, notes = [], []
    for dataset, split in (training.with_undecided(), "train"), (test, "test"):
        part, remarks = own_part(dataset, split)
        parts.append(part.with_samples(replace(sample, split=split) for sample in part.samples))
        notes += remarks
    if not (training.targets or test.targets) and not set(parts[0].classes) & set(parts[1].classes):
        raise FacegroveError(
            f"The test set shares no class with the training set. It has {some(test.classes, 20)}; "
            f"the training set has {some(training.classes, 20)}."
        )
    were_read_together = training.paths and training.paths == test.paths
    joined = training.with_samples(parts[0].samples + parts[1].samples) if were_read_together else combine(parts)
    return joined.without_undecided(), notes + _namesakes(joined.samples)


def _namesakes(samples: Iterable[Sample]) -> list[str]:
    """Two tables of one study may well mean the same people, and then the result is not by subject."""
    subjects = {(sample.split, sample.subject) for sample in samples if sample.subject}
    trained, tested = ({name for split, name in subjects if split == part} for part in ("train", "test"))
    ids = {spelling_key(name.rpartition("/")[2]) for name in trained}
    if alike := sorted(name for name in tested - trained if spelling_key(name.rpartition("/")[2]) in ids):
        return [
            f"Tested subjects with an id that a training set uses too: {some(alike, 3)}. They are taken for different "
            "people. If they are the same, this result is not by subject."
        ]
    return []


def is_test(faces: PreparedDataset) -> np.ndarray:
    return np.array([sample.split == "test" for sample in faces.dataset.samples], bool)


def not_in_training_set(faces: PreparedDataset, duplicates: np.ndarray) -> Unseen:
    tested = is_test(faces)
    copies = tested & np.isin(duplicates, duplicates[~tested])
    if copies.any() and not (tested & ~copies).any():
        raise FacegroveError(f"All {copies.sum()} test pictures lie in the training set too, so none is left to score.")
    return _without(faces, copies, f"Left out {counted(copies.sum(), 'test picture')} that the training set holds too.")


def not_trained_on(faces: PreparedDataset, model: FaceModel, candidates: np.ndarray | bool = True) -> Unseen:
    """`candidates` marks the faces that could be tested. The others stay, since training on them again is fair."""
    cautions = [] if _has_full_record(model) else [_NO_RECORD]
    if model.digests is None:
        return Unseen(faces, cautions)
    candidates = np.broadcast_to(candidates, len(faces.labels))
    known = candidates & is_known(picture_digests(faces), model.digests)
    before, after = (len(np.unique(faces.labels[rows])) for rows in (candidates, candidates & ~known))
    if after < min(2, before):
        raise FacegroveError(
            f"The model was trained on {known.sum()} of these {candidates.sum()} pictures, which leaves too few to "
            "score. Score other pictures, or cross-validate without the model."
        )
    unseen = _without(faces, known, f"Left out {counted(known.sum(), 'picture')} that the model was trained on.")
    return unseen._replace(notes=unseen.notes + cautions)


def _has_full_record(model: FaceModel) -> bool:
    return model.digests is not None and (model.base is None or _has_full_record(model.base))


def _without(faces: PreparedDataset, seen: np.ndarray, note: str) -> Unseen:
    if not seen.any():
        return Unseen(faces, [])
    rest, notes = faces.without_trained(seen), [note]
    if lost := [name for name in faces.dataset.classes if name not in rest.dataset.classes]:
        notes.append(f"No picture is left of {', '.join(lost)}.")
    subjects = (faces.dataset.samples[index].subject for index in np.flatnonzero(seen))
    return Unseen(rest, notes, frozenset(filter(None, subjects)))
