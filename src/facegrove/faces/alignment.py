"""Cutting faces out at one size, with the eyes level about one point."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from facegrove.faces.finding import Face
from facegrove.faces.networks.landmarks import eye_centres
from facegrove.faces.squares import Square, direction

CROP_SIZE = 128

# Both are in radii of the landmarks. The distance between the eyes is a poorer measure: it shrinks as a head turns.
_CROP_SIDE = 3.08
_CENTRE_BELOW_EYES = 0.7


class AlignedFace(NamedTuple):
    crop: np.ndarray
    """128 × 128 grey bytes, not equalised."""
    landmarks: np.ndarray
    """468 × 2 float32, in the crop's pixels."""


def align(image: np.ndarray, face: Face) -> AlignedFace:
    """Cut a face out of its picture, at one size and with the eyes level.

    Parameters
    ----------
    image : ndarray of shape (height, width, 3)
        The RGB bytes that the face was found in.
    face : Face
        From `find_faces`.

    Returns
    -------
    AlignedFace
        The grey `crop`, and the `landmarks` in its pixels.
    """
    square = crop_square(face.landmarks)
    # Sampling at twice the size and averaging keeps the crop equally sharp at any size of picture.
    doubled = cv2.cvtColor(square.cut(image, 2 * CROP_SIZE, cv2.BORDER_REPLICATE), cv2.COLOR_RGB2GRAY)
    crop = cv2.resize(doubled, (CROP_SIZE, CROP_SIZE), interpolation=cv2.INTER_AREA)
    return AlignedFace(crop, (square.from_picture(face.landmarks) * CROP_SIZE - 0.5).astype(np.float32))


def crop_square(landmarks: np.ndarray) -> Square:
    """The part of the picture that a face's crop shows."""
    left_eye, right_eye = eye_centres(landmarks).astype(float)
    radius = math.sqrt(landmarks.var(axis=0, dtype=float).sum())
    angle = direction(left_eye, right_eye)
    x, y = (left_eye + right_eye) / 2 + _CENTRE_BELOW_EYES * radius * np.array([-math.sin(angle), math.cos(angle)])
    return Square(x, y, _CROP_SIDE * radius, angle)
