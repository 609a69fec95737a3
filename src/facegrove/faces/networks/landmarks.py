"""The landmark network, which places 468 points on a face and says how much like a face it looks."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from facegrove.faces.networks.runtime import LANDMARKER, Network
from facegrove.faces.squares import Square, direction

LANDMARK_COUNT = 468

_EYE_CORNERS = np.array([[33, 133], [362, 263]])
_MARGIN = 1.5  # The network expects to see this many times the face's box.
_OUTPUTS = [213, 210, 113, 141]  # The points, the logit, and the last tensors of 12 × 12 and of 6 × 6 cells.

_network = Network(LANDMARKER, input_size=192, black_level=0, outputs=_OUTPUTS)


class Fit(NamedTuple):
    landmarks: np.ndarray
    logit: float
    depths: np.ndarray
    """How far behind the head's centre each landmark lies, at the scale of the picture's pixels."""
    activations: Sequence[np.ndarray]
    """Two of the network's inner layers, 12 × 12 × 128 and 6 × 6 × 128."""


def fit_landmarks(image: np.ndarray, face: Square) -> Fit:
    """Fit landmarks, in the picture's pixels, to the face that roughly fills a square."""
    view = face.scaled(_MARGIN)
    # Beyond the frame the network expects the edge repeated, as MediaPipe gives it.
    points, logit, *activations = _network.run(view.cut(image, _network.input_size, cv2.BORDER_REPLICATE))
    points = points.reshape(LANDMARK_COUNT, 3) / _network.input_size
    landmarks, depths = view.to_picture(points[:, :2]).astype(np.float32), points[:, 2] * np.float32(view.side)
    return Fit(landmarks, logit.item(), depths, activations)


def eye_centres(landmarks: np.ndarray) -> np.ndarray:
    """The eye on the left of an upright picture, then the other. Corners stay put when the eyes shut."""
    return landmarks[_EYE_CORNERS].mean(axis=1)


def enclosing_square(landmarks: np.ndarray) -> Square:
    """The smallest square around the landmarks in which the eyes are level."""
    frame = Square(0, 0, 1, direction(*eye_centres(landmarks)))
    level = frame.from_picture(landmarks).T.copy()
    low, high = level.min(axis=1), level.max(axis=1)
    x, y = frame.to_picture((low + high) / 2)
    return Square(x, y, (high - low).max(), frame.angle)


@cache
def average_face() -> np.ndarray:
    """Shown nothing, the network answers with its average face. The points are relative to the face's square."""
    blank = np.full((128, 128, 3), 128, np.uint8)
    landmarks = fit_landmarks(blank, Square.around(blank)).landmarks
    return enclosing_square(landmarks).from_picture(landmarks)
