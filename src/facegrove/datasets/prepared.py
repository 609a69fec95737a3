"""A data set's aligned faces, computed once for every fold and learner that uses them."""

from collections import Counter
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from facegrove._utils.options import option
from facegrove.datasets.table import Dataset, check_dataset
from facegrove.datasets.text import counted, log, some
from facegrove.errors import FacegroveError
from facegrove.faces.preparation import PreparedFaces, Skipped, prepare_faces

_FEWEST_FACES_FOR_TARGETS = 5
_SKIPPED_AS = {"unreadable": "unreadable", "no_face": "with no face", "several_faces": "with several faces"}


@dataclass(frozen=True, eq=False)
class PreparedDataset(PreparedFaces):
    dataset: Dataset
    """The usable samples, in the order of the arrays."""

    @cached_property
    def labels(self) -> np.ndarray:
        """Each image's index into `dataset.classes`, or -1 if it has no label."""
        index = {name: number for number, name in enumerate(self.dataset.classes)} | {"": -1}
        return np.array([index[sample.label] for sample in self.dataset.samples], dtype=np.intp)

    @cached_property
    def shares(self) -> np.ndarray | None:
        """Faces × `dataset.classes`, in rows that sum to 1. None if no face has votes; one without has 1 for its label.

        To train on the faces with no majority too, prepare `dataset.with_undecided()`, before choosing splits or other
        samples. `undecided` then marks them: keep them out of every score and count.
        """
        samples, classes = self.dataset.samples, self.dataset.classes
        if not any(sample.shares for sample in samples):
            return None
        shares = np.array([[(sample.shares or {}).get(name, 0.0) for name in classes] for sample in samples])
        without = np.flatnonzero(~shares.any(axis=1))
        shares[without, self.labels[without]] = 1
        return shares / shares.sum(axis=1, keepdims=True)

    @cached_property
    def undecided(self) -> np.ndarray:
        """Whether each face's votes gave no label. `labels` has the class with most votes, which serves to stratify."""
        return np.array([sample.undecided for sample in self.dataset.samples], dtype=bool)

    @cached_property
    def values(self) -> np.ndarray:
        """Faces × `dataset.targets`, with no value missing."""
        samples, targets = self.dataset.samples, self.dataset.targets
        return np.array([sample.values for sample in samples], float).reshape(len(samples), len(targets))

    @cached_property
    def subjects(self) -> np.ndarray | None:
        """None unless every face has one."""
        subjects = [sample.subject for sample in self.dataset.samples]
        return np.array(subjects, dtype=str) if subjects and all(subjects) else None

    @cached_property
    def clips(self) -> np.ndarray | None:
        """An id for each sample's `group`, or its subject where only some have one. The rest have ids of their own."""
        samples, partly = self.dataset.samples, self.subjects is None
        return shared_ids([sample.group or (sample.subject if partly else None) for sample in samples])

    def without_trained(self, trained_on: np.ndarray) -> PreparedDataset:
        """The same set, with the marked images among the skipped ones."""
        samples, reason = self.dataset.samples, "the model was trained on it, or on a copy of it"
        skipped = tuple(Skipped(samples[index].name, "trained_on", reason) for index in np.flatnonzero(trained_on))
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        arrays = {name: value[~trained_on] for name, value in values.items() if isinstance(value, np.ndarray)}
        rest = self.dataset.with_samples(samples[index] for index in np.flatnonzero(~trained_on))
        return replace(self, dataset=rest, skipped=self.skipped + skipped, **arrays)


def shared_ids(names: list[str | None]) -> np.ndarray | None:
    """An id for each name, and one of its own for each None. None if there are no names."""
    firsts: dict[str | int, int] = {}
    ids = [firsts.setdefault(name or index, index) for index, name in enumerate(names)]
    return np.array(ids) if any(names) else None


def table_of_samples(data: Dataset | PreparedDataset) -> Dataset:
    return data.dataset if isinstance(data, PreparedDataset) else check_dataset(data)


def check_targets_vary(faces: PreparedDataset) -> None:
    values = faces.values
    if len(values) < _FEWEST_FACES_FOR_TARGETS:
        raise FacegroveError(f"Learning numbers needs {_FEWEST_FACES_FOR_TARGETS} faces or more, not {len(values)}.")
    for name, column in zip(faces.dataset.targets, values.T, strict=True):
        if column.min() == column.max():
            raise FacegroveError(
                f"Every face has {column[0]:g} for {name!r}, so there is nothing to learn. "
                f"Leave it out of {option('target')}."
            )


def input_files(dataset: Dataset) -> list[Path]:
    return [*dataset.files, *(sample.source for sample in dataset.samples if isinstance(sample.source, Path))]


def prepare_dataset(dataset: Dataset, *, crops: bool | None = None, n_jobs: int | None = -1) -> PreparedDataset:
    """Decode and align every image. `crops` says that all are crops, or all photos; None decides for each."""
    samples = dataset.samples
    sources, boxes = [sample.source for sample in samples], [sample.box for sample in samples]
    faces = prepare_faces(sources, crops=crops, boxes=boxes, names=[sample.name for sample in samples], n_jobs=n_jobs)
    usable = dataset.with_samples(samples[index] for index in faces.kept)
    _report_usable(usable, faces)
    _report_skipped(faces.skipped, len(dataset), mostly_crops=crops is None and 2 * faces.is_crop.sum() > len(usable))
    if lost := [name for name in dataset.classes if name not in usable.classes]:
        log.warning("No usable image is left of %s.", ", ".join(lost))
    return PreparedDataset(**vars(faces), dataset=usable)


def picture_kinds(crops: int, photos: int) -> str:
    counts = {"ready-made crop": crops, "photo": photos}
    return " and ".join(counted(count, kind) for kind, count in counts.items() if count)


def _report_usable(usable: Dataset, faces: PreparedFaces) -> None:
    if len(usable):
        log.info("Read %s.", picture_kinds(faces.is_crop.sum(), (~faces.is_crop).sum()))
    if trusted := [usable.samples[index].name for index in np.flatnonzero(faces.on_trust)]:
        log.warning("Using %s in which no face was recognised: %s.", counted(len(trusted), "crop"), some(trusted, 3))


def _report_skipped(skipped: tuple[Skipped, ...], listed: int, mostly_crops: bool) -> None:
    for image in skipped:
        log.warning("Skipped %s: %s", image.name, image.reason)
    counts: Counter[str] = Counter(image.status for image in skipped)
    if counts:
        reasons = ", ".join(f"{counts[status]} {words}" for status, words in _SKIPPED_AS.items() if counts[status])
        log.warning("Using %d of %d images: %s.", listed - len(skipped), listed, reasons)
    if counts["no_face"] and mostly_crops:
        log.warning("If all the pictures are face crops, %s uses every one.", option("crops", True))
    if counts["several_faces"]:
        log.warning("To say which face is meant, give a manifest the columns x, y, width and height.")
