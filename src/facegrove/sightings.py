"""From pictures and videos to aligned faces, each with the result that waits for its label."""

import io
import os
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from facegrove.errors import FacegroveError
from facegrove.faces.alignment import AlignedFace, align, align_crop, crop_square
from facegrove.faces.finding import Face, find_faces
from facegrove.faces.images import ImageSource, UnreadableImageError, longer_side, read_image
from facegrove.faces.squares import Square
from facegrove.faces.tracking import Tracker
from facegrove.faces.video import read_frames
from facegrove.parallel import thread_count
from facegrove.predictions import Prediction

Item = TypeVar("Item")

BATCH_SIZE = 64
"""The most pictures or frames that are classified at once."""
_FRAMES_AHEAD = 3
_PICTURES_A_PACK, _BYTES_A_PACK = 16, 4_000_000


class Sighting(NamedTuple):
    """What one picture or frame shows: a result for each face, or a single one that says why there is none."""

    results: list[Prediction]
    faces: Sequence[AlignedFace] = ()
    squares: Sequence[Square] = ()


class PackedPicture(NamedTuple):
    """A picture for a machine that cannot see our files: the file's bytes, pixels, or why there are neither."""

    path: str | None
    content: bytes | np.ndarray | UnreadableImageError

    @classmethod
    def of(cls, picture: ImageSource) -> "PackedPicture":
        path = _path_of(picture)
        with suppress(UnreadableImageError, OSError):  # Decoding, below, puts the reason into words.
            if path is not None and longer_side(path):  # What does not begin as a picture is not sent.
                return cls(path, Path(path).read_bytes())
        try:
            return cls(path, read_image(picture))
        except UnreadableImageError as error:
            return cls(path, error)

    def read(self) -> np.ndarray:
        if isinstance(self.content, UnreadableImageError):
            raise self.content
        return read_image(io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content)


class SharedVideo(NamedTuple):
    """A video is too large to send, so the other machine must find it in the same place."""

    path: str
    place: str
    size: int | None

    @classmethod
    def of(cls, path: str | os.PathLike[str]) -> "SharedVideo":
        return cls(os.fspath(path), str(Path(path).absolute()), _file_size(path))

    def find(self) -> str:
        if _file_size(self.place) != self.size:
            raise FacegroveError(f"A worker does not have the same file at {self.place}. Videos need shared storage.")
        return self.place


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


def _path_of(picture: ImageSource) -> str | None:
    return os.fspath(picture) if isinstance(picture, str | os.PathLike) else None


def _file_size(path: str | os.PathLike[str]) -> int | None:
    try:
        return Path(path).stat().st_size
    except OSError:
        return None


def look(picture: ImageSource | PackedPicture, is_crop: bool) -> Sighting:
    path = picture.path if isinstance(picture, PackedPicture) else _path_of(picture)
    try:
        image = picture.read() if isinstance(picture, PackedPicture) else read_image(picture)
    except UnreadableImageError as error:
        return Sighting([Prediction(path, "unreadable", reason=str(error))])
    if is_crop:
        return Sighting([Prediction(path, "ok", 0, box=(0, 0, image.shape[1], image.shape[0]))], [align_crop(image)])
    return _sighting(Prediction(path, "no_face"), image, dict.fromkeys(find_faces(image)))


def watch(path: str | os.PathLike[str], every: float, n_jobs: int | None) -> Generator[Sighting]:
    """Each frame depends on the last, so the stages overlap instead: decoding, tracking, and the caller's own work."""

    def follow() -> Generator[Sighting]:
        name, tracker = os.fspath(path), Tracker()
        try:
            with closing(_ahead(read_frames(path, every), _FRAMES_AHEAD, n_jobs)) as frames:
                for number, time, image in frames:
                    blank = Prediction(name, "no_face", frame=number, time=time)
                    yield _sighting(blank, image, tracker.follow(image, time))
        except UnreadableImageError as error:
            yield Sighting([Prediction(name, "unreadable", reason=str(error))])

    return _ahead(follow(), BATCH_SIZE, n_jobs)


def _sighting(blank: Prediction, image: np.ndarray, tracks: Mapping[Face, int | None]) -> Sighting:
    results = [
        replace(blank, status="ok", face=number, box=face.box, track=track)
        for number, (face, track) in enumerate(tracks.items())
    ]
    return Sighting(
        results or [blank], [align(image, face) for face in tracks], [crop_square(face.landmarks) for face in tracks]
    )


def _ahead(items: Generator[Item], count: int, n_jobs: int | None) -> Generator[Item]:
    """Run a generator in a thread of its own, up to `count` items ahead of the caller."""
    if thread_count(n_jobs) == 1:
        yield from items
        return
    pool = ThreadPoolExecutor(1)
    try:
        pending = deque(pool.submit(next, items, None) for _ in range(count))
        while (item := pending.popleft().result()) is not None:
            pending.append(pool.submit(next, items, None))
            yield item
    finally:
        pool.shutdown(cancel_futures=True)
        items.close()
