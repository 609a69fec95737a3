"""Following faces from frame to frame, and keeping a number with each person."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np

from facegrove.faces.finding import Face, find_faces, is_taken, largest_first, refit_face
from facegrove.faces.squares import Square
from facegrove.faces.tracking.likeness import Looks
from facegrove.faces.tracking.person import Person
from facegrove.faces.tracking.surroundings import Surroundings

MEMORY_SECONDS = 2.0
"""How long a face may be out of sight and keep its number."""
_SECONDS_BETWEEN_SEARCHES, _SECONDS_BETWEEN_SEARCHES_OF_A_CALM_SCENE = 0.5, 1.5
_SUDDEN_SECONDS = 0.15
_MOTION_SECONDS = 0.4  # Speed and looks are averaged over this long, which outlasts the start of an occlusion.
_MAX_SPEED = 3.0  # Face sides a second, beyond one side at once.
_LOOKS_WEIGHT = 4.0
_NO_MATCH = 1e6
_PASSING_DISTANCE, _PASSING_SPEED = 1.6, 0.2  # In face sides, and face sides a second.
_UNLIKE_WHILE_PASSING = 0.5


@dataclass(eq=False)
class _Track:
    number: int
    face: Face
    person: Person
    thumbnail: np.ndarray
    first_seen: float
    last_seen: float
    velocity: np.ndarray = field(default_factory=lambda: np.zeros(2))
    is_passing: bool = False
    """One of two passing faces hides part of the other, so their looks count for little until they part."""

    def expected(self, time: float) -> Face:
        return replace(self.face, landmarks=self.face.landmarks + self._shift(time))

    def expected_square(self, time: float) -> Square:
        square, (across, down) = self.face.square, self._shift(time)
        return square._replace(x=square.x + across, y=square.y + down)

    def _shift(self, time: float) -> np.ndarray:
        return self.velocity * min(time - self.last_seen, MEMORY_SECONDS)

    def passes(self, other: _Track, time: float) -> bool:
        side = max(self.face.square.side, other.face.square.side)
        return (
            max(self.first_seen, other.first_seen) <= min(self.last_seen, other.last_seen)
            and math.dist(self.velocity, other.velocity) > _PASSING_SPEED * side
            and self.expected_square(time).distance_to(other.expected_square(time)) < _PASSING_DISTANCE * side
        )

    def mismatches(self, faces: list[Face], looks: list[Looks], time: float) -> list[float]:
        """How unlike this track each face is, in place, size and looks."""
        expected, last = self.expected_square(time), self.face.square
        reach = last.side * (1 + _MAX_SPEED * abs(time - self.last_seen))
        is_sudden = time - self.last_seen < _SUDDEN_SECONDS
        unlike = _UNLIKE_WHILE_PASSING if self.is_passing else _NO_MATCH
        return [
            math.log1p(face.square.distance_to(expected) / last.side)
            + abs(math.log(face.square.side / last.side))
            + _LOOKS_WEIGHT * np.abs(its_looks.thumbnail - self.thumbnail).mean()
            + (0 if self.person.may_have(its_looks, is_sudden) else unlike)
            if min(face.square.distance_to(expected), face.square.distance_to(last)) < reach
            else _NO_MATCH
            for face, its_looks in zip(faces, looks, strict=True)
        ]

    def update(self, face: Face, looks: Looks, time: float) -> None:
        if (elapsed := time - self.last_seen) > 0:
            share = min(1, elapsed / min(_MOTION_SECONDS, max(elapsed, time - self.first_seen)))
            self.velocity += share * (np.subtract(face.square[:2], self.face.square[:2]) / elapsed - self.velocity)
            self.thumbnail = self.thumbnail + share * (looks.thumbnail - self.thumbnail)
        if not self.is_passing:
            self.person.remember(looks, time)
        self.face, self.last_seen = face, time

    def reframe(self, old: np.ndarray, new: np.ndarray) -> None:
        """Keep the face's place about the centre, in a frame of another width and height."""
        scale = math.sqrt(new.prod() / old.prod())
        self.face = replace(self.face, landmarks=(self.face.landmarks - old / 2) * scale + new / 2)
        self.velocity *= scale


class Tracker:
    def __init__(self) -> None:
        self._tracks: list[_Track] = []
        self._visible: list[_Track] = []
        self._numbers = count()
        self._size, self._is_unclear = (0, 0), False
        self._searched: Surroundings | None = None
        self.last_search = -math.inf
        """The time of the last frame that was searched for new faces."""

    def follow(self, image: np.ndarray, time: float, search: bool = False) -> dict[Face, int]:
        """The faces of the next frame, largest first, each with its track's number."""
        if (size := (image.shape[1], image.shape[0])) != self._size:
            for known in self._tracks:
                known.reframe(np.array(self._size), np.array(size))
            self._size, search = size, True
        faces = self._find(image, time, search)
        looks = [Looks(image, face) for face in faces]
        matches = self._match(faces, looks, time)
        self._is_unclear = len(matches) < len(self._tracks) or any(its_looks.doubt for its_looks in looks)
        self._visible = []
        for index, (face, its_looks) in enumerate(zip(faces, looks, strict=True)):
            if track := matches.get(index):
                track.update(face, its_looks, time)
            else:
                track = _Track(next(self._numbers), face, Person(its_looks, time), its_looks.thumbnail, time, time)
                self._tracks.append(track)
            self._visible.append(track)
        self._tracks = [track for track in self._tracks if abs(time - track.last_seen) <= MEMORY_SECONDS]
        return {track.face: track.number for track in self._visible}

    def end_tracks(self) -> None:
        self._tracks, self._visible = [], []

    def _find(self, image: np.ndarray, time: float, search: bool) -> list[Face]:
        """Refit the known faces where that will do. A search also finds new ones, and checks which way up each is."""
        recent = (track for track in self._visible if time - track.last_seen <= _SECONDS_BETWEEN_SEARCHES)
        expected = [track.expected(time) for track in recent]
        if expected and not search and not self._is_search_due(image, time):
            faces: list[Face] = []
            for guess in expected:
                if (face := refit_face(image, guess)) and not is_taken(face.square, faces):
                    faces.append(face)
            if len(faces) == len(expected):
                return largest_first(faces)
        self.last_search, self._searched = time, Surroundings(image)
        return find_faces(image, expected=[guess.square for guess in expected])

    def _is_search_due(self, image: np.ndarray, time: float) -> bool:
        """A face cannot come without changing the picture. An unclear one may have turned over, or hide another."""
        if (elapsed := time - self.last_search) < _SECONDS_BETWEEN_SEARCHES:
            return False
        return (
            elapsed >= _SECONDS_BETWEEN_SEARCHES_OF_A_CALM_SCENE
            or self._is_unclear
            or self._searched is None
            or self._searched.differ_in(image, [track.face.square for track in self._visible])
        )

    def _match(self, faces: list[Face], looks: list[Looks], time: float) -> dict[int, _Track]:
        """Matched afresh in every frame, since a fit that starts on one face can end on another that passes it."""
        if not self._tracks:
            return {}
        for track in self._tracks:
            track.is_passing = any(track.passes(other, time) for other in self._tracks)
        costs = np.array([track.mismatches(faces, looks, time) for track in self._tracks])
        return {index: self._tracks[row] for row, index in _cheapest_pairs(costs) if costs[row, index] < _NO_MATCH}


def _cheapest_pairs(costs: np.ndarray) -> Iterable[tuple[int, int]]:
    """Rows and columns. SciPy is slow to import, and is needed only where two faces are most like the same track."""
    rows, columns = costs.argmin(axis=0).tolist(), np.flatnonzero(costs.min(axis=0) < _NO_MATCH).tolist()
    if len({rows[column] for column in columns}) == len(columns):
        return [(rows[column], column) for column in columns]
    from scipy.optimize import linear_sum_assignment

    return zip(*linear_sum_assignment(costs), strict=True)
