"""Giving the faces in pictures and videos their labels, a batch at a time."""

import math
import os
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from facegrove._utils.parallel import thread_map
from facegrove.errors import FacegroveError
from facegrove.explanation import explain
from facegrove.faces.alignment import AlignedFace
from facegrove.faces.images import ImageSource
from facegrove.model import FaceModel
from facegrove.progress import hiding_progress
from facegrove.recognition.extraction import BATCH_SIZE, Extracted, extract_from_frames, frames_and_gaps
from facegrove.recognition.predictions import UNCERTAIN, Prediction
from facegrove.recognition.smoothing import Smoother
from facegrove.recognition.stills import extract_from_picture


@dataclass(frozen=True)
class Request:
    """The options of `Recognizer.predict_files`, checked."""

    crops: bool | None = None
    every: float = 0
    smooth: float = 0
    min_confidence: float = 0
    explain: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.min_confidence <= 1:
            raise FacegroveError(f"The minimum confidence must be from 0 to 1, not {self.min_confidence}.")
        for name, seconds in ("every", self.every), ("smooth", self.smooth):
            if not 0 <= seconds < math.inf:
                raise FacegroveError(f"'{name}' must be a number of seconds, 0 or more, not {seconds}.")

    def checked_for(self, model: FaceModel) -> Request:
        for keyword in "min_confidence", "explain":
            if getattr(self, keyword):
                model.check_has_classes(keyword)
        return self


def label_pictures(
    model: FaceModel, pictures: Iterable[ImageSource], request: Request, n_jobs: int | None
) -> Generator[list[Prediction]]:
    extracted = thread_map(lambda picture: extract_from_picture(picture, request.crops, model.scope), pictures, n_jobs)
    return _label(model, extracted, replace(request, smooth=0), n_jobs)


def label_video(
    model: FaceModel, path: str | os.PathLike[str], request: Request, n_jobs: int | None
) -> Generator[list[Prediction]]:
    extracted = extract_from_frames(os.fspath(path), frames_and_gaps(path, request.every), model.scope, n_jobs)
    return _label(model, extracted, replace(request, explain=False), n_jobs)


def _label(
    model: FaceModel, extracted: Iterable[Extracted], request: Request, n_jobs: int | None
) -> Generator[list[Prediction]]:
    smoother = Smoother(request.smooth) if request.smooth else None
    for batch in _growing_batches(extracted):
        yield from label_batch(model, batch, request, smoother, n_jobs)


def label_batch(
    model: FaceModel, batch: list[Extracted], request: Request, smoother: Smoother | None, n_jobs: int | None
) -> Generator[list[Prediction]]:
    """Turned and covered faces get no label, and add nothing to their track's average."""
    readable = [[index for index, result in enumerate(item.results) if result.status == "ok"] for item in batch]
    wanted = [item.faces[index] for item, indexes in zip(batch, readable, strict=True) for index in indexes]
    with hiding_progress():  # A bar for each batch would only flash.
        vectors = iter(_vectors(model, wanted, n_jobs))
    for (results, faces, squares), indexes in zip(batch, readable, strict=True):
        for index in indexes:
            vector = smoother.smoothed(results[index], next(vectors)) if smoother else next(vectors)
            if model.targets:
                results[index] = replace(results[index], values=dict(zip(model.targets, vector, strict=True)))
                continue
            likeliest = model.classes[np.argmax(vector)]
            results[index] = replace(
                results[index],
                label=likeliest if max(vector) >= request.min_confidence else UNCERTAIN,
                probabilities=dict(zip(model.classes, vector, strict=True)),
                support=explain(model, faces[index], likeliest, n_jobs) if request.explain else None,
                square=squares[index] if request.explain else None,
            )
        yield results


def _vectors(model: FaceModel, faces: list[AlignedFace], n_jobs: int | None) -> list[list[float]]:
    if not faces:
        return []
    crops, landmarks = map(np.stack, zip(*faces, strict=True))
    if model.targets:
        return model.predict_values(model.features(crops, landmarks, n_jobs), n_jobs).tolist()
    return model.predict_proba(crops, landmarks, n_jobs).tolist()


def _growing_batches(extracted: Iterable[Extracted]) -> Iterator[list[Extracted]]:
    """Large batches cost least for each face, and small ones at the start give the first results at once."""
    remaining, size = iter(extracted), 1
    while batch := list(islice(remaining, size)):
        yield batch
        size = min(4 * size, BATCH_SIZE)
