"""Which way a head points, from its landmarks in three dimensions."""

import math
from typing import NamedTuple

import numpy as np

# Landmarks that expressions hardly move: the eyes' outer corners, the temples and the cheeks, in mirrored pairs.
_LEFT, _RIGHT = [33, 127, 234], [263, 356, 454]
_FOREHEAD, _UNDER_NOSE = [10, 151], [2, 98, 327]
_RESTING_PITCH = 4.0  # The line from the forehead to the base of the nose leans this far in a level head.


class Pose(NamedTuple):
    """In degrees, as the picture shows it."""

    yaw: float
    """Positive when the nose points to the picture's right."""
    pitch: float
    """Positive when it points up."""
    roll: float
    """Positive when the head leans clockwise."""


def head_axes(mesh: np.ndarray) -> np.ndarray:
    """As rows, unit vectors across the face, down it and into the head. `mesh @ axes.T` faces the camera."""
    across = _unit((mesh[_RIGHT] - mesh[_LEFT]).sum(axis=0))
    down = mesh[_UNDER_NOSE].mean(axis=0) - mesh[_FOREHEAD].mean(axis=0)
    down = _unit(down - across * (down @ across))
    inward, lean = np.cross(across, down), math.radians(_RESTING_PITCH)
    cos, sin = math.cos(lean), math.sin(lean)
    return np.array([across, cos * down + sin * inward, cos * inward - sin * down])


def head_pose(mesh: np.ndarray) -> Pose:
    """The head nods, then turns, then leans in the picture's plane, so a turned picture changes only the roll."""
    across, down, inward = head_axes(mesh).tolist()
    yaw = math.atan2(across[2], math.hypot(*across[:2]))
    angles = yaw, math.atan2(-down[2], inward[2]), math.atan2(across[1], across[0])
    return Pose(*(round(math.degrees(angle), 1) + 0.0 for angle in angles))


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (math.hypot(*vector) or 1)
