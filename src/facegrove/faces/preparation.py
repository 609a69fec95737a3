"""Turning a set of pictures into aligned faces, one a picture."""

import hashlib
import logging
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, NamedTuple

import cv2
import numpy as np

from facegrove.faces.alignment import CROP_SIZE, AlignedFace, align, align_crop
from facegrove.faces.finding import find_faces
from facegrove.faces.images import ImageSource, UnreadableImageError, longer_side, read_image
from facegrove.faces.landmarks import LANDMARK_COUNT
from facegrove.parallel import thread_map
from facegrove.progress import track

THUMBNAIL_SIZE = 32

_SAMPLE_SIZE = 48
_MAX_THUMBNAIL_SIDE = 64  # Nothing this small is a photo with a face somewhere in it.
_MAX_CROP_SIDE = 320  # In larger pictures the detectors find even a face that fills the frame.
_MIN_FACE_SHARE = 0.7


class Skipped(NamedTuple):
    index: int  # type: ignore[assignment]
    status: Literal["unreadable", "no_face"]
    reason: str


@dataclass(frozen=True, eq=False)
class PreparedFaces:
    crops: np.ndarray
    """k × 128 × 128 grey bytes."""
    landmarks: np.ndarray
    """k × 468 × 2 float32, in the crops' pixels."""
    kept: np.ndarray
    """For each crop, the index of its source."""
    skipped: tuple[Skipped, ...]
    ready_made: bool
    """Whether the sources were taken as ready-made crops."""
    digests: tuple[str, ...]
    """For each crop, a hash of its source's decoded pixels: exact duplicates share one."""
    thumbnails: np.ndarray | None
    """Small ready-made crops as they were before alignment; blank for large ones. None if there is no small one."""


def prepare_faces(
    sources: Sequence[ImageSource], *, crops: bool | None = None, n_jobs: int | None = -1
) -> PreparedFaces:
    """Align the largest face of each picture.

    `crops` says whether the pictures are ready-made crops, which are all used without looking for a face.
    None decides that from a sample, once for the whole set.
    """
    sample = _read_small_sample(sources) if crops is None else {}
    ready_made = _are_crops(sample.values()) if crops is None else crops
    count = len(sources)
    thumbnails = np.zeros((count, THUMBNAIL_SIZE, THUMBNAIL_SIZE), np.uint8)

    def prepare(index: int) -> tuple[AlignedFace, str] | Skipped:
        try:
            image = read_image(sources[index] if (decoded := sample.get(index)) is None else decoded)
        except UnreadableImageError as error:
            return Skipped(index, "unreadable", str(error))
        if ready_made:
            if longer_side(image) <= CROP_SIZE:
                thumbnails[index] = thumbnail(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))
            return align_crop(image), _digest(image)
        faces = find_faces(image, largest_only=True)
        return (align(image, faces[0]), _digest(image)) if faces else Skipped(index, "no_face", "no face was found")

    aligned = np.empty((count, CROP_SIZE, CROP_SIZE), np.uint8)
    landmarks = np.empty((count, LANDMARK_COUNT, 2), np.float32)
    kept: list[int] = []
    digests, skipped = [], []
    for index, result in enumerate(track(thread_map(prepare, range(count), n_jobs), "Aligning faces", count)):
        if isinstance(result, Skipped):
            skipped.append(result)
        else:
            (aligned[len(kept)], landmarks[len(kept)]), digest = result
            kept.append(index)
            digests.append(digest)
    return PreparedFaces(
        aligned[: len(kept)],
        landmarks[: len(kept)],
        np.array(kept, int),
        tuple(skipped),
        ready_made,
        tuple(digests),
        thumbnails[kept] if thumbnails.any() else None,
    )


def thumbnail(grey: np.ndarray) -> np.ndarray:
    return cv2.resize(grey, (THUMBNAIL_SIZE, THUMBNAIL_SIZE), interpolation=cv2.INTER_AREA)


def _digest(image: np.ndarray) -> str:
    digest = hashlib.sha256(repr(image.shape).encode())
    digest.update(image.data)
    return digest.hexdigest()


def _read_small_sample(sources: Sequence[ImageSource]) -> dict[int, np.ndarray | None]:
    """Read pictures spread over the set, by index. Those too large to be crops are None, and are not decoded."""
    sample = {}
    for index in np.linspace(0, len(sources) - 1, min(len(sources), _SAMPLE_SIZE)).astype(int).tolist():
        with suppress(UnreadableImageError):
            sample[index] = read_image(sources[index]) if longer_side(sources[index]) <= _MAX_CROP_SIDE else None
    return sample


def _are_crops(sample: Collection[np.ndarray | None]) -> bool:
    votes = [False if image is None else _looks_like_crop(image) for image in sample]
    # A photo taken for a crop is ruined, so a few photos outvote many crops.
    ready_made = votes.count(True) > len(votes) / 2 and votes.count(False) <= len(votes) / 5
    if sample:
        logging.getLogger("facegrove").info(
            "The pictures are ready-made face crops: using every one, without detection."
            if ready_made
            else "The pictures are photos: using the largest face in each."
        )
    return ready_made


def _looks_like_crop(image: np.ndarray) -> bool | None:
    """None where no face is found, as happens in both kinds of set."""
    side = longer_side(image)
    if side <= _MAX_THUMBNAIL_SIDE:
        return True
    faces = find_faces(image, largest_only=True)
    return max(faces[0].box[2:]) >= _MIN_FACE_SHARE * side if faces else None
