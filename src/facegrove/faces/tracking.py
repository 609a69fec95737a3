"""Following faces from frame to frame, and keeping a number with each."""

import math
from dataclasses import dataclass, field, replace
from itertools import count

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

from facegrove.faces.finding import Face, find_faces, is_taken, largest_first, refit_face

MEMORY_SECONDS = 2.0
"""How long a face may be out of sight and keep its number."""
_SECONDS_BETWEEN_SEARCHES = 0.5
_SECONDS_BETWEEN_SEARCHES_FOR_A_LOST_FACE = 0.1
_MOTION_SECONDS = 0.4  # Speed and looks are averaged over this long, which outlasts the start of an occlusion.
_MAX_SPEED = 3.0  # Face sides a second, beyond one side at once.
_LOOKS_SIZE = 12
_LOOKS_WEIGHT = 4.0
_NO_MATCH = 1e6


@dataclass(eq=False)
class _Track:
    number: int
    face: Face
    looks: np.ndarray
    first_seen: float
    last_seen: float
    velocity: np.ndarray = field(default_factory=lambda: np.zeros(2))

    def expected(self, time: float) -> Face:
        shift = self.velocity * min(time - self.last_seen, MEMORY_SECONDS)
        return replace(self.face, landmarks=self.face.landmarks + shift)

    def mismatches(self, faces: list[Face], looks: list[np.ndarray], time: float) -> list[float]:
        """How unlike this track each face is, in place, size and looks."""
        expected, last = self.expected(time).square, self.face.square
        reach = last.side * (1 + _MAX_SPEED * abs(time - self.last_seen))
        return [
            math.log1p(face.square.distance_to(expected) / last.side)
            + abs(math.log(face.square.side / last.side))
            + _LOOKS_WEIGHT * np.abs(its_looks - self.looks).mean()
            if min(face.square.distance_to(expected), face.square.distance_to(last)) < reach
            else _NO_MATCH
            for face, its_looks in zip(faces, looks, strict=True)
        ]

    def update(self, face: Face, looks: np.ndarray, time: float) -> None:
        if (elapsed := time - self.last_seen) > 0:
            share = min(1, elapsed / min(_MOTION_SECONDS, max(elapsed, time - self.first_seen)))
            self.velocity += share * (np.subtract(face.square[:2], self.face.square[:2]) / elapsed - self.velocity)
            self.looks += share * (looks - self.looks)
        self.face, self.last_seen = face, time


class Tracker:
    def __init__(self) -> None:
        self._tracks: list[_Track] = []
        self._visible: list[_Track] = []
        self._numbers = count()
        self._last_search = -math.inf

    def follow(self, image: np.ndarray, time: float) -> dict[Face, int]:
        """The faces of the next frame, largest first, each with its track's number."""
        faces = self._find(image, time)
        looks = [_looks(image, face) for face in faces]
        matches = self._match(faces, looks, time)
        self._visible = []
        for index, face in enumerate(faces):
            if track := matches.get(index):
                track.update(face, looks[index], time)
            else:
                self._tracks.append(track := _Track(next(self._numbers), face, looks[index], time, time))
            self._visible.append(track)
        self._tracks = [track for track in self._tracks if abs(time - track.last_seen) <= MEMORY_SECONDS]
        return {track.face: track.number for track in self._visible}

    def _find(self, image: np.ndarray, time: float) -> list[Face]:
        """Refit the known faces where that will do. A search also finds new ones, and checks which way up each is."""
        expected = [track.expected(time) for track in self._visible]
        all_in_sight = len(self._visible) == len(self._tracks)
        pause = _SECONDS_BETWEEN_SEARCHES if all_in_sight else _SECONDS_BETWEEN_SEARCHES_FOR_A_LOST_FACE
        if expected and abs(time - self._last_search) < pause:
            faces: list[Face] = []
            for guess in expected:
                if (face := refit_face(image, guess)) and not is_taken(face.square, faces):
                    faces.append(face)
            if len(faces) == len(expected):
                return largest_first(faces)
        self._last_search = time
        return find_faces(image, expected=[guess.square for guess in expected])

    def _match(self, faces: list[Face], looks: list[np.ndarray], time: float) -> dict[int, _Track]:
        """Matched afresh in every frame, since a fit that starts on one face can end on another that passes it."""
        if not self._tracks:
            return {}
        costs = np.array([track.mismatches(faces, looks, time) for track in self._tracks])
        pairs = zip(*linear_sum_assignment(costs), strict=True)
        return {index: self._tracks[row] for row, index in pairs if costs[row, index] < _NO_MATCH}


def _looks(image: np.ndarray, face: Face) -> np.ndarray:
    """A few coloured pixels: enough to tell apart the faces in one scene, not to recognise anybody."""
    return face.square.cut(image, _LOOKS_SIZE, cv2.BORDER_REPLICATE) / 255
