"""Finding the faces in a picture: the detectors propose, and the landmark network confirms."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter

import numpy as np

from facegrove.faces.networks.detection import COARSE, FINE, close_ups, near_detector, tiles
from facegrove.faces.networks.landmarks import Fit, enclosing_square, fit_landmarks
from facegrove.faces.pose import Pose, head_pose
from facegrove.faces.squares import Square

_MIN_FACE_LOGIT = 5.0
# Upside-down faces reach a logit of 13, so a weaker fit than this must also beat its own half turn, by a margin.
_SURELY_UPRIGHT_LOGIT = 18.0
_UPRIGHT_MARGIN = 3.0
_MAX_REFITS = 3
_SMALL_FACE_SHARE = 1 / 24
_NEAR_FACE_SHARE = 1 / 6  # One look at the whole picture finds the faces that span this much of it.
_COMPARABLE_SIZE = 0.5


@dataclass(frozen=True, eq=False)
class Face:
    box: tuple[int, int, int, int]
    """x, y, width and height in the picture's pixels, clipped to it."""
    landmarks: np.ndarray
    """468 × 2 float32, in the picture's pixels."""
    score: float
    """The landmark network's belief that this is a face, from 0 to 1."""
    depths: np.ndarray | None = None
    """How far behind the head's centre each landmark lies, at the scale of the picture's pixels."""
    activations: Sequence[np.ndarray] = field(default=(), repr=False)
    """The landmark network's inner layers, as it fitted this face."""

    @classmethod
    def from_fit(cls, image: np.ndarray, fit: Fit) -> Face:
        corners = np.clip(np.rint([fit.landmarks.min(axis=0), fit.landmarks.max(axis=0)]), 0, image.shape[1::-1])
        (left, top), (right, bottom) = corners.astype(int).tolist()
        box, score = (left, top, right - left, bottom - top), 1 / (1 + math.exp(-fit.logit))
        return cls(box, fit.landmarks, score, fit.depths, fit.activations)

    def moved(self, right: int, down: int) -> Face:
        x, y, width, height = self.box
        landmarks = self.landmarks + np.array([right, down], "f4")
        return replace(self, box=(x + right, y + down, width, height), landmarks=landmarks)

    @cached_property
    def mesh(self) -> np.ndarray | None:
        """468 × 3: the landmarks with their depths. None where they were placed without seeing a face."""
        return None if self.depths is None else np.column_stack([self.landmarks, self.depths])

    @cached_property
    def pose(self) -> Pose | None:
        return None if self.mesh is None else head_pose(self.mesh)

    @cached_property
    def square(self) -> Square:
        return enclosing_square(self.landmarks)


def find_faces(image: np.ndarray, largest_only: bool = False, expected: Sequence[Square] = ()) -> list[Face]:
    """Find the faces in a picture.

    Parameters
    ----------
    image : ndarray of shape (height, width, 3)
        RGB bytes, as `read_image` gives them.
    largest_only : bool, default=False
        Give at most one face, and skip the search for small faces if there is a large one.
    expected : sequence of Square, optional
        Places to check besides the detectors' proposals, such as the faces of an earlier frame.

    Returns
    -------
    list of Face
        Largest first, each with its `box`, `landmarks`, `pose` and `score`.
    """
    return find_main_faces(image, expected)[:1] if largest_only else _search(image, expected, main_only=False)


def find_main_faces(image: np.ndarray, expected: Sequence[Square] = ()) -> list[Face]:
    """The largest face and those of comparable size: any of them could be the one that a picture's label means."""
    return comparable_to_largest(_search(image, expected, main_only=True))


def comparable_to_largest(faces: list[Face]) -> list[Face]:
    return [face for face in faces if face.square.side >= _COMPARABLE_SIZE * faces[0].square.side]


def _search(image: np.ndarray, expected: Sequence[Square], main_only: bool) -> list[Face]:
    whole = Square.around(image)

    def needs_small_faces(faces: list[Face]) -> bool:
        return not (main_only and faces and _COMPARABLE_SIZE * faces[0].square.side >= _NEAR_FACE_SHARE * whole.side)

    faces = _add_faces(_add_confirmed([], image, expected), image, [whole])
    if needs_small_faces(faces):
        faces = _add_small_faces(faces, image, 0)
    if not faces:
        # The face may overflow the frame, or the picture may be stored turned.
        faces = _add_faces([], image, [whole.scaled(1.5), *map(whole.turned, (1, 2, 3))])
    if faces and (quarters := round(faces[0].square.angle / (math.pi / 2))):
        # Where one face lies turned, the others probably do too.
        faces = _add_small_faces(faces, image, quarters)
    return faces


def refit_face(image: np.ndarray, face: Face) -> Face | None:
    """Follow a face from its landmarks in an earlier frame. None means that it is no longer there."""
    return _as_face(image, _settle(image, face.landmarks))


def _add_small_faces(faces: list[Face], image: np.ndarray, quarters: int) -> list[Face]:
    """Fine tiles cost three times all the rest, so a picture of large faces alone is spared them."""
    whole = Square.around(image)
    faces = _add_faces(faces, image, close_ups(image, [whole, *tiles(image, COARSE)], quarters))
    if faces and faces[-1].square.side > _SMALL_FACE_SHARE * whole.side:
        return faces
    return _add_faces(faces, image, close_ups(image, tiles(image, FINE), quarters))


def _add_faces(faces: list[Face], image: np.ndarray, views: list[Square]) -> list[Face]:
    for view in views:
        if not is_taken(view, faces):
            faces = _add_confirmed(faces, image, [proposal for proposal, _ in near_detector.detect(image, view)])
    return faces


def _add_confirmed(known: list[Face], image: np.ndarray, proposals: Iterable[Square]) -> list[Face]:
    faces = list(known)
    for proposal in proposals:
        if (
            not is_taken(proposal, faces)
            and (face := confirm_face(image, proposal))
            and not is_taken(face.square, faces)
        ):
            faces.append(face)
    return largest_first(faces)


def largest_first(faces: Iterable[Face]) -> list[Face]:
    return sorted(faces, key=lambda face: -face.box[2] * face.box[3])


def is_taken(square: Square, faces: list[Face]) -> bool:
    return any(square.distance_to(face.square) < face.square.side / 2 for face in faces)


def confirm_face(image: np.ndarray, proposal: Square) -> Face | None:
    """Fit a proposed face the right way up. The detectors also fire on turned faces, and take them for upright."""
    fit = _settle(image, fit_landmarks(image, proposal).landmarks)
    if fit.logit >= _SURELY_UPRIGHT_LOGIT:
        return _as_face(image, fit)
    turned = max((fit_landmarks(image, proposal.turned(quarters)) for quarters in (1, 2, 3)), key=attrgetter("logit"))
    fit = max(fit, _settle(image, turned.landmarks), key=attrgetter("logit"))
    face = _as_face(image, fit)
    return face if face and is_right_way_up(image, fit) else None


def is_right_way_up(image: np.ndarray, fit: Fit) -> bool:
    if fit.logit >= _SURELY_UPRIGHT_LOGIT:
        return True
    return fit.logit >= fit_landmarks(image, enclosing_square(fit.landmarks).turned(2)).logit + _UPRIGHT_MARGIN


def _settle(image: np.ndarray, landmarks: np.ndarray) -> Fit:
    """Fit again on the square around the landmarks, until that square hardly moves. Once is usually enough."""
    square = enclosing_square(landmarks)
    for _ in range(_MAX_REFITS):
        fit = fit_landmarks(image, square)
        before, square = square, enclosing_square(fit.landmarks)
        if square.distance_to(before) + abs(square.side - before.side) < 0.1 * before.side:
            break
    return fit


def _as_face(image: np.ndarray, fit: Fit) -> Face | None:
    face = Face.from_fit(image, fit)
    return face if fit.logit >= _MIN_FACE_LOGIT and all(face.box[2:]) else None
