"""Labelling on a cluster: packing pictures and videos for its workers, and what they do with them."""

import io
import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from facegrove._utils.parallel import job_map
from facegrove.errors import FacegroveError
from facegrove.faces.images import ImageSource, UnreadableImageError, longer_side, path_of, read_image
from facegrove.faces.video import is_video_file
from facegrove.model import FaceModel
from facegrove.recognition.inference import Request, label_pictures, label_video
from facegrove.recognition.predictions import Prediction

Frames = list[list[Prediction]]
"""One file's results. A picture has one frame."""

_PICTURES_A_PACK, _BYTES_A_PACK = 16, 4_000_000


class PackedPicture(NamedTuple):
    """A picture for a machine that cannot see our files: the file's bytes, pixels, or why there are neither."""

    path: str | None
    content: bytes | np.ndarray | UnreadableImageError

    @classmethod
    def of(cls, picture: ImageSource) -> PackedPicture:
        path = path_of(picture)
        with suppress(UnreadableImageError, OSError):  # Decoding, below, puts the reason into words.
            if path is not None and longer_side(path):  # What does not begin as a picture is not sent.
                return cls(path, Path(path).read_bytes())
        try:
            return cls(path, read_image(picture))
        except UnreadableImageError as error:
            return cls(path, error)


class SharedVideo(NamedTuple):
    """A video is too large to send, so the other machine must find it in the same place."""

    path: str
    place: str
    size: int | None

    @classmethod
    def of(cls, path: str | os.PathLike[str]) -> SharedVideo:
        return cls(os.fspath(path), str(Path(path).absolute()), _file_size(path))

    def find(self) -> str:
        if _file_size(self.place) != self.size:
            raise FacegroveError(f"A worker does not have the same file at {self.place}. Videos need shared storage.")
        return self.place


Job = list[PackedPicture] | SharedVideo


def packs(pictures: Iterable[ImageSource]) -> Iterator[list[PackedPicture]]:
    """Enough pictures at a time to repay a trip to a worker."""
    pack, size = [], 0
    for picture in map(PackedPicture.of, pictures):
        pack.append(picture)
        size += len(picture.content) if isinstance(picture.content, bytes) else getattr(picture.content, "size", 0)
        if len(pack) == _PICTURES_A_PACK or size >= _BYTES_A_PACK:
            yield pack
            pack, size = [], 0
    if pack:
        yield pack


def file_jobs(paths: Iterable[str | os.PathLike[str]]) -> Iterator[Job]:
    for videos, run in groupby(paths, is_video_file):
        if videos:
            yield from map(SharedVideo.of, run)
        else:
            yield from packs(run)


def label_on_cluster(model: FaceModel, jobs: Iterable[Job], request: Request) -> Generator[Frames]:
    with closing(job_map(partial(_label_job, request), jobs, model, n_jobs=1)) as done:
        yield from chain.from_iterable(done)


def _label_job(request: Request, model: FaceModel, job: Job) -> list[Frames]:
    cv2.setNumThreads(1)  # It would take every core of the worker's machine.
    if isinstance(job, SharedVideo):
        return [_named(job.path, label_video(model, job.find(), request, n_jobs=1))]
    contents = (content for _, content in job if not isinstance(content, UnreadableImageError))
    pictures = (io.BytesIO(content) if isinstance(content, bytes) else content for content in contents)
    labelled = label_pictures(model, pictures, request, n_jobs=1)
    return [
        [[Prediction(path, "unreadable", reason=str(content))]]
        if isinstance(content, UnreadableImageError)
        else _named(path, [next(labelled)])
        for path, content in job
    ]


def _named(path: str | None, frames: Iterable[list[Prediction]]) -> Frames:
    return [[replace(result, path=path) for result in results] for results in frames]


def _file_size(path: str | os.PathLike[str]) -> int | None:
    try:
        return Path(path).stat().st_size
    except OSError:
        return None
