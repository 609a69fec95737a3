"""What, if anything, keeps a face's expression from being read."""

from typing import Literal, NamedTuple

import numpy as np

from facegrove.faces.finding import Face
from facegrove.faces.networks.landmarks import eye_centres
from facegrove.faces.visibility.detector import CLASSES, bundled_detector, face_grids
from facegrove.faces.visibility.lenses import dark_lens_odds


class Obstacle(NamedTuple):
    status: Literal["turned", "covered"]
    reason: str


CLEAR = "clear"
OBSTACLES = {
    "profile": Obstacle("turned", "the head is turned too far to the side"),
    "steep_pitch": Obstacle("turned", "the head is tilted too far up or down"),
    "hidden_mouth": Obstacle("covered", "the mouth is hidden or out of the frame"),
    "hidden_eyes": Obstacle("covered", "the eyes are hidden or out of the frame"),
}
"""Saved models keep these names."""

_MAX_YAW, _MAX_PITCH = 52, 40  # The landmarks understate both: a three-quarter view measures 38°, and a profile 58°.
_MIN_CLEAR_PROBABILITY = 0.4
_UNDER_LOWER_LIP = 18  # A crop repeats the frame's edge, so a lip that touches it would be drawn out into a gape.


def find_obstacle(image: np.ndarray, face: Face) -> str:
    """A name in `OBSTACLES`, or `CLEAR`. A crop that is taken on trust is clear."""
    if face.pose is None:
        return CLEAR
    if abs(face.pose.yaw) > _MAX_YAW:
        return "profile"
    *_, probabilities = bundled_detector().layers(face_grids(face.activations))
    odds = dict(zip(CLASSES, probabilities.tolist(), strict=True))
    odds["hidden_eyes"] *= dark_lens_odds(image, face.landmarks, face.pose.yaw)
    if odds[CLEAR] < _MIN_CLEAR_PROBABILITY * sum(odds.values()):
        return max(CLASSES[1:], key=odds.__getitem__)
    if not _is_in_frame(face.landmarks[_UNDER_LOWER_LIP], image):
        return "hidden_mouth"
    if not any(_is_in_frame(eye, image) for eye in eye_centres(face.landmarks)):
        return "hidden_eyes"
    return "steep_pitch" if abs(face.pose.pitch) > _MAX_PITCH else CLEAR


def _is_in_frame(point: np.ndarray, image: np.ndarray) -> bool:
    x, y = point.tolist()
    return 0 <= x < image.shape[1] and 0 <= y < image.shape[0]
