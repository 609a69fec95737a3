"""Distances on a face, from its landmarks in three dimensions, and blinks. They are not action units."""

from collections import deque
from statistics import median
from typing import NamedTuple

import numpy as np

from facegrove.faces.networks.landmarks import LANDMARK_COUNT
from facegrove.faces.pose import head_axes

_ACROSS, _DOWN = 0, 1
# Each distance runs along one of the head's axes, from the mean of some landmarks to the mean of others.
_DISTANCES = {
    "unit": (_ACROSS, [33], [263]),
    "eye_opening": (_DOWN, [158, 159, 160, 385, 386, 387], [144, 145, 153, 373, 374, 380]),
    "brow_height": (_DOWN, [52, 55, 65, 282, 285, 295], [33, 133, 263, 362]),
    "mouth_opening": (_DOWN, [13, 82, 312], [14, 87, 317]),
    "mouth_width": (_ACROSS, [61], [291]),
    "lip_corner_lift": (_DOWN, [61, 291], [13, 14]),
}
# The network narrows the eyes of a turned head by this share of the yaw's squared sine. Fitted to half of the people
# in the Face Research Lab London Set (DeBruine and Jones, CC BY 4.0).
_EYE_NARROWING = 0.29

# The network never quite shuts an eye: a closed one keeps about 60% of its opening.
_BLINK_SHARE, _LEAST_BLINK_DEPTH, _REOPENED_SHARE = 0.15, 0.013, 0.6
_LONGEST_BLINK, _SECONDS_BEFORE_BLINK, _FRAMES_BEFORE_BLINK = 0.5, 0.5, 3
_LONGEST_STEP = 0.15  # In seconds. A blink could pass between frames that lie further apart.


class Measures(NamedTuple):
    """In units of the distance between the eyes' outer corners, as if the head faced the camera."""

    eye_opening: float
    """From the upper lids to the lower."""
    brow_height: float
    """From the eyes' corners up to the brows' lower edge."""
    mouth_opening: float
    """Between the lips' inner edges."""
    mouth_width: float
    lip_corner_lift: float
    """From the middle of the mouth up to its corners."""


def _weights() -> np.ndarray:
    weights = np.zeros((len(_DISTANCES), LANDMARK_COUNT))
    for row, (_, start, end) in zip(weights, _DISTANCES.values(), strict=True):
        row[start], row[end] = -1 / len(start), 1 / len(end)
    return weights


_WEIGHTS, _AXES = _weights(), [axis for axis, _, _ in _DISTANCES.values()]


def measure(mesh: np.ndarray) -> Measures:
    axes = head_axes(mesh)
    unit, eyes, *others = ((_WEIGHTS @ mesh) * axes[_AXES]).sum(axis=1).tolist()
    eyes /= 1 - _EYE_NARROWING * axes[_ACROSS, 2].item() ** 2
    return Measures(*(round(distance / unit, 4) + 0.0 for distance in (eyes, *others)))


class BlinkDetector:
    """Finds brief dips in one face's eye opening, from past frames alone, so that rows can stream."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, float]] = deque()
        self._closed_at: float | None = None
        self._before = self._least = 0.0

    def ends_blink(self, time: float, opening: float) -> bool | None:
        """Whether the eyes reopen in this frame. None if the frame before is too long ago to tell."""
        if not self._recent or time - self._recent[-1][0] > _LONGEST_STEP:
            self._recent, self._closed_at = deque([(time, opening)]), None
            return None
        reopens = False
        if self._closed_at is not None:
            self._least = min(self._least, opening)
            if time - self._closed_at > _LONGEST_BLINK:  # The eyes stay lowered, so that is their level now.
                self._closed_at = None
                self._recent.clear()
            elif opening - self._least >= _REOPENED_SHARE * (self._before - self._least):
                self._closed_at, reopens = None, True
        elif len(self._recent) >= _FRAMES_BEFORE_BLINK:
            self._before = median(earlier for _, earlier in self._recent)
            if self._before - opening > max(_BLINK_SHARE * self._before, _LEAST_BLINK_DEPTH):
                self._closed_at, self._least = time, opening
        self._recent.append((time, opening))
        while time - self._recent[0][0] > _SECONDS_BEFORE_BLINK:
            self._recent.popleft()
        return reopens
