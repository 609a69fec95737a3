"""Turning a set of pictures into aligned faces, one a picture."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from facegrove._utils.parallel import thread_map
from facegrove.faces.alignment import CROP_SIZE, AlignedFace, align
from facegrove.faces.detail import THUMBNAIL_SIZE, thumbnail
from facegrove.faces.images import Box, ImageSource, UnreadableImageError, path_of, read_image
from facegrove.faces.locating import locate_faces
from facegrove.faces.networks.landmarks import LANDMARK_COUNT
from facegrove.faces.visibility.obstacles import find_obstacle
from facegrove.progress import track


@dataclass(frozen=True)
class Skipped:
    name: str
    """The picture's name or path, or else its place among the sources."""
    status: Literal["unreadable", "no_face", "several_faces", "trained_on"]
    reason: str


@dataclass(frozen=True, eq=False)
class PreparedFaces:
    """Each array has a row for each of the k usable pictures."""

    crops: np.ndarray
    """k × 128 × 128 grey bytes."""
    landmarks: np.ndarray
    """k × 468 × 2 float32, in the crops' pixels."""
    kept: np.ndarray
    """The index of the source."""
    is_crop: np.ndarray
    """Whether the source is a ready-made crop."""
    on_trust: np.ndarray
    """Whether it is used although no face was recognised in it."""
    digests: np.ndarray
    """A 64-bit hash of its decoded pixels and box, which exact duplicates share."""
    whole_digests: np.ndarray
    """The same without the box, which all the faces of one picture share."""
    thumbnails: np.ndarray
    """A small ready-made crop as it was before alignment. It is blank for any other picture."""
    obstacles: np.ndarray
    """The name that `find_obstacle` gives the face. Turned and covered faces are kept."""
    skipped: tuple[Skipped, ...]


def prepare_faces(
    sources: Sequence[ImageSource],
    *,
    crops: bool | None = None,
    boxes: Sequence[Box | None] | None = None,
    names: Sequence[str] | None = None,
    n_jobs: int | None = -1,
) -> PreparedFaces:
    """Align the one main face of each picture, or the face in its box.

    Parameters
    ----------
    sources : sequence
        Pictures, as `read_image` takes them.
    crops : bool, optional
        Whether all are ready-made crops, or all photos. By default each picture is judged by itself.
    boxes : sequence, optional
        For each picture, its face's x, y, width and height, or None.
    names : sequence of str, optional
        What to call the pictures that are skipped.
    n_jobs : int, default=-1

    Returns
    -------
    PreparedFaces
    """
    count = len(sources)
    aligned = np.empty((count, CROP_SIZE, CROP_SIZE), np.uint8)
    landmarks = np.empty((count, LANDMARK_COUNT, 2), np.float32)
    is_crop, on_trust = np.empty((2, count), bool)
    digests, whole_digests = np.empty((2, count), np.uint64)
    thumbnails = np.zeros((count, THUMBNAIL_SIZE, THUMBNAIL_SIZE), np.uint8)
    obstacles = np.empty(count, object)

    def prepare(index: int) -> AlignedFace | Skipped:
        name = names[index] if names else path_of(sources[index]) or str(index)
        try:
            image = read_image(sources[index])
        except UnreadableImageError as error:
            return Skipped(name, "unreadable", str(error))
        box = boxes[index] if boxes else None
        faces, is_crop[index], on_trust[index] = locate_faces(image, crops, box, main_only=True)
        if not faces:
            return Skipped(name, "no_face", f"no face was found{' in its box' if box else ''}")
        if len(faces) > 1:
            shown = f"{'its box holds' if box else 'it shows'} {len(faces)} faces of comparable size"
            return Skipped(name, "several_faces", f"{shown}, and the label could mean any of them")
        if is_crop[index] and max(image.shape[:2]) <= CROP_SIZE:
            thumbnails[index] = thumbnail(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))
        digests[index] = pixel_digest(image, box)
        whole_digests[index] = pixel_digest(image) if box else digests[index]
        obstacles[index] = find_obstacle(image, faces[0])
        return align(image, faces[0])

    kept: list[int] = []
    skipped = []
    for index, result in enumerate(track(thread_map(prepare, range(count), n_jobs), "Aligning faces", count)):
        if isinstance(result, Skipped):
            skipped.append(result)
        else:
            aligned[len(kept)], landmarks[len(kept)] = result
            kept.append(index)
    return PreparedFaces(
        aligned[: len(kept)],
        landmarks[: len(kept)],
        np.array(kept, int),
        is_crop[kept],
        on_trust[kept],
        digests[kept],
        whole_digests[kept],
        thumbnails[kept],
        obstacles[kept].astype(str),
        tuple(skipped),
    )


def pixel_digest(image: np.ndarray, box: Box | None = None) -> int:
    """Saved models keep these, so the rule is part of the model format."""
    digest = hashlib.sha256(repr((*image.shape[:2], *map(round, box or ()))).encode())
    if image.ndim == 2:
        image = cv2.cvtColor(image, cv2.COLOR_GRAY2RGB)
    digest.update(image.data)
    return int.from_bytes(digest.digest()[:8])
