"""Finding the faces in a picture: the detectors propose, and the landmark network confirms."""

import math
from dataclasses import dataclass

import numpy as np

from facegrove.faces.detection import Detection, far_detector, near_detector, tiles
from facegrove.faces.landmarks import enclosing_square, fit_landmarks
from facegrove.faces.squares import Square

_MIN_FACE_LOGIT = 6.0


@dataclass(frozen=True, eq=False)
class Face:
    box: tuple[int, int, int, int]
    """x, y, width and height in the picture's pixels, clipped to it."""
    landmarks: np.ndarray
    """468 × 2 float32, in the picture's pixels."""
    score: float
    """The landmark network's belief that this is a face, from 0 to 1."""


def find_faces(image: np.ndarray, *, largest_only: bool = False) -> list[Face]:
    """Find the faces in RGB bytes, largest first."""
    whole = Square.around(image)
    faces = _confirm(image, near_detector.detect(image, whole), [])
    if not (largest_only and faces):
        faces = _confirm(image, [found for tile in tiles(image) for found in far_detector.detect(image, tile)], faces)
    faces.sort(key=lambda face: -face.box[2] * face.box[3])
    return faces[:1] if largest_only else faces


def refit_face(image: np.ndarray, face: Face) -> Face | None:
    """Follow a face from its landmarks in an earlier frame. None means that it is no longer there."""
    return _refit(image, face.landmarks)


def _confirm(image: np.ndarray, detections: list[Detection], known: list[Face]) -> list[Face]:
    faces = list(known)
    for square, _ in sorted(detections, key=lambda found: -found.logit):
        if any(0 <= square.x - x <= w and 0 <= square.y - y <= h for x, y, w, h in (face.box for face in faces)):
            continue
        if face := _refit(image, fit_landmarks(image, square).landmarks):
            faces.append(face)
    return faces


def _refit(image: np.ndarray, landmarks: np.ndarray) -> Face | None:
    landmarks, logit = fit_landmarks(image, enclosing_square(landmarks))
    if logit < _MIN_FACE_LOGIT:
        return None
    corners = np.clip(np.rint([landmarks.min(axis=0), landmarks.max(axis=0)]), 0, image.shape[1::-1])
    (left, top), (right, bottom) = corners.astype(int).tolist()
    return Face((left, top, right - left, bottom - top), landmarks, 1 / (1 + math.exp(-logit)))
