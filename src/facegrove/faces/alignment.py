"""Cutting faces out at one size, with the eyes level about one point."""

import math
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from facegrove.faces.finding import Face
from facegrove.faces.landmarks import enclosing_square, eye_centres, fit_landmarks
from facegrove.faces.squares import Square, direction

CROP_SIZE = 128

# Both are in radii of the landmarks. The distance between the eyes is a poorer measure: it shrinks as a head turns.
_CROP_SIDE = 3.08
_CENTRE_BELOW_EYES = 0.7

_FACE_SHARE_OF_CROP = 0.9
_MIN_CROP_LOGIT = -3.0
_AVERAGE_FACE_SHARE = 0.8  # Puts the eyes where they lie on average in FER2013.


class AlignedFace(NamedTuple):
    crop: np.ndarray
    """128 × 128 grey bytes, not equalised."""
    landmarks: np.ndarray
    """468 × 2 float32, in the crop's pixels."""


def align(image: np.ndarray, face: Face) -> AlignedFace:
    """Cut a found face out of the RGB picture that it was found in."""
    return _align(image, face.landmarks)


def align_crop(image: np.ndarray) -> AlignedFace:
    """Align a ready-made RGB crop as a photo would be. It is taken on trust that it shows a face."""
    whole = Square.around(image)
    first = fit_landmarks(image, whole.scaled(_FACE_SHARE_OF_CROP), cv2.BORDER_REPLICATE)
    landmarks, logit = fit_landmarks(image, enclosing_square(first.landmarks), cv2.BORDER_REPLICATE)
    if logit < _MIN_CROP_LOGIT:
        landmarks = whole.scaled(_AVERAGE_FACE_SHARE).to_picture(_average_face())
    return _align(image, landmarks)


@cache
def _average_face() -> np.ndarray:
    """Shown nothing, the network answers with its average face. The points are relative to the face's square."""
    blank = np.full((CROP_SIZE, CROP_SIZE, 3), 128, np.uint8)
    landmarks = fit_landmarks(blank, Square.around(blank), cv2.BORDER_REPLICATE).landmarks
    return enclosing_square(landmarks).from_picture(landmarks)


def crop_square(landmarks: np.ndarray) -> Square:
    """The part of the picture that a face's crop shows."""
    left_eye, right_eye = eye_centres(landmarks).astype(float)
    radius = math.sqrt(landmarks.var(axis=0, dtype=float).sum())
    angle = direction(left_eye, right_eye)
    x, y = (left_eye + right_eye) / 2 + _CENTRE_BELOW_EYES * radius * np.array([-math.sin(angle), math.cos(angle)])
    return Square(x, y, _CROP_SIDE * radius, angle)


def _align(image: np.ndarray, landmarks: np.ndarray) -> AlignedFace:
    square = crop_square(landmarks)
    # Sampling at twice the size and averaging keeps the crop equally sharp at any size of picture.
    doubled = cv2.cvtColor(square.cut(image, 2 * CROP_SIZE, cv2.BORDER_REPLICATE), cv2.COLOR_RGB2GRAY)
    crop = cv2.resize(doubled, (CROP_SIZE, CROP_SIZE), interpolation=cv2.INTER_AREA)
    return AlignedFace(crop, (square.from_picture(landmarks) * CROP_SIZE - 0.5).astype(np.float32))
