"""A data set's aligned faces, computed once for every fold and learner that uses them."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facegrove.datasets.table import Dataset, check_dataset
from facegrove.datasets.text import log
from facegrove.faces.preparation import prepare_faces


@dataclass(frozen=True)
class SkippedImage:
    name: str
    status: str
    """`unreadable` or `no_face`."""
    reason: str


@dataclass(frozen=True, eq=False)
class PreparedDataset:
    dataset: Dataset
    """The usable samples, in the order of the arrays."""
    crops: np.ndarray
    landmarks: np.ndarray
    digests: tuple[str, ...]
    """A hash of each image's decoded pixels."""
    ready_made: bool
    skipped: tuple[SkippedImage, ...]
    thumbnails: np.ndarray | None = None
    """Small ready-made crops as they were before alignment; blank for large ones. None if there is no small one."""

    @cached_property
    def labels(self) -> np.ndarray:
        """Each image's index into `dataset.classes`."""
        index = {name: number for number, name in enumerate(self.dataset.classes)}
        return np.array([index[sample.label] for sample in self.dataset.samples], dtype=np.intp)

    @cached_property
    def subjects(self) -> np.ndarray | None:
        subjects = [sample.subject for sample in self.dataset.samples]
        return np.array(subjects, dtype=str) if subjects and all(subjects) else None


def table_of_samples(data: Dataset | PreparedDataset) -> Dataset:
    return data.dataset if isinstance(data, PreparedDataset) else check_dataset(data)


def prepare_dataset(dataset: Dataset, *, crops: bool | None = None, n_jobs: int | None = -1) -> PreparedDataset:
    """Decode and align every image. `crops` says whether they are ready-made crops; None decides from the set."""
    faces = prepare_faces([sample.source for sample in dataset.samples], crops=crops, n_jobs=n_jobs)
    usable = dataset.with_samples(dataset.samples[index] for index in faces.kept)
    skipped = tuple(SkippedImage(dataset.samples[skip.index].name, skip.status, skip.reason) for skip in faces.skipped)
    for image in skipped:
        log.warning("Skipped %s: %s", image.name, image.reason)
    if skipped:
        counts = Counter(image.status for image in skipped)
        log.warning(
            "Using %d of %d images: %d unreadable, %d with no face.",
            *(len(usable), len(dataset), counts["unreadable"], counts["no_face"]),
        )
    if lost := [name for name in dataset.classes if name not in usable.classes]:
        log.warning("No usable image is left of %s.", ", ".join(lost))
    return PreparedDataset(
        usable, faces.crops, faces.landmarks, faces.digests, faces.ready_made, skipped, faces.thumbnails
    )
