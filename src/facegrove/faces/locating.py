"""Where a still picture's faces are, be it a photo or a ready-made crop. Each picture is judged by itself."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from facegrove.faces.finding import Face, comparable_to_largest, find_faces, find_main_faces, is_right_way_up
from facegrove.faces.images import Box
from facegrove.faces.networks.landmarks import Fit, average_face, enclosing_square, fit_landmarks
from facegrove.faces.squares import Square

_MAX_CROP_SIDE = 320  # In larger pictures the detectors find even a face that fills the frame.
_MAX_CROP_ASPECT = 1.5
_MIN_CROP_SHARE = 0.55
# In a small photo, a weak fit to the whole head can span nearly the first of these, and a strong one the second.
_SURE_CROP_SHARE, _CLEAR_CROP_SHARE = 0.8, 0.75
_USUAL_CROP_SHARE = 0.9
_AVERAGE_FACE_SHARE = 0.8  # Puts the eyes where they lie on average in FER2013.
_TRUSTED_SIDES = range(16, 65)

_SURE_LOGIT = 7.0  # Crops that lie on their side stay under this.
_UPRIGHT_LOGIT = 13.0  # So do those that are upside down.
_LIKELY_LOGIT = 0.0
_MIN_USABLE_LOGIT = -3.0


class Located(NamedTuple):
    faces: list[Face]
    """Largest first."""
    is_crop: bool = False
    on_trust: bool = False
    """Whether the picture is used as a crop although no face was recognised in it."""


def locate_faces(
    image: np.ndarray, crops: bool | None = None, box: Box | None = None, *, main_only: bool = False
) -> Located:
    """The faces of an RGB picture, or of a box in it.

    `crops` says that the picture or box is a crop to take on trust, or a photo to search. None lets it decide.
    `main_only` leaves out faces that are much smaller than the largest.
    """
    if box and not _region(image, box, margin=0)[0].size:
        return Located([])
    area = _square_around(box) if box else Square.around(image)
    # A fit costs far less than a search, so what may be a crop is tried as one first.
    fit = _fit_crop(image, area) if crops or (crops is None and (box or _has_crop_shape(image))) else None
    if fit and _is_surely_a_crop(image, fit, area):
        return _as_crop(image, fit, area)
    faces = _faces_in_box(image, box) if box else (find_main_faces if main_only else find_faces)(image)
    if crops:  # A search aligns a doubtful crop better, but a small face within it is not the one meant.
        faces = [face for face in faces[:1] if face.square.side >= _MIN_CROP_SHARE * area.side]
    if not faces and fit and (crops or fit.logit >= _LIKELY_LOGIT or _is_grey_thumbnail(image)):
        return _as_crop(image, fit, area)
    return Located(faces, crops is not False and len(faces) == 1 and _fills_picture(faces[0].square, image))


def _square_around(box: Box) -> Square:
    x, y, width, height = box
    return Square(x + (width - 1) / 2, y + (height - 1) / 2, max(width, height))


def _has_crop_shape(image: np.ndarray) -> bool:
    shorter, longer = sorted(image.shape[:2])
    return longer <= min(_MAX_CROP_SIDE, _MAX_CROP_ASPECT * shorter)


def _is_grey_thumbnail(image: np.ndarray) -> bool:
    """Face sets come in this form, and at this size the networks miss many profiles and half-hidden faces."""
    is_small_square = image.shape[0] == image.shape[1] and len(image) in _TRUSTED_SIDES
    return is_small_square and not np.ptp(image, axis=2).any() and image.std() > 1


def _is_surely_a_crop(image: np.ndarray, fit: Fit, area: Square) -> bool:
    face = enclosing_square(fit.landmarks)
    if face.distance_to(area) >= area.side / 2:
        return False
    if fit.logit >= _UPRIGHT_LOGIT:
        return face.side >= _CLEAR_CROP_SHARE * area.side
    return face.side >= _SURE_CROP_SHARE * area.side and fit.logit >= _SURE_LOGIT and is_right_way_up(image, fit)


def _fills_picture(square: Square, image: np.ndarray) -> bool:
    return bool(square.side >= _MIN_CROP_SHARE * max(image.shape[:2]))


def _fit_crop(image: np.ndarray, area: Square) -> Fit:
    first = fit_landmarks(image, area.scaled(_USUAL_CROP_SHARE))
    return fit_landmarks(image, enclosing_square(first.landmarks))


def _as_crop(image: np.ndarray, fit: Fit, area: Square) -> Located:
    face = Face.from_fit(image, fit)
    if on_trust := fit.logit < _MIN_USABLE_LOGIT:
        average = fit._replace(landmarks=area.scaled(_AVERAGE_FACE_SHARE).to_picture(average_face()))
        face = replace(Face.from_fit(image, average), depths=None)
    return Located([face], _fills_picture(area, image), on_trust)


def _faces_in_box(image: np.ndarray, box: Box) -> list[Face]:
    """The main faces whose centres lie in the box, which may be drawn around a head or a whole person."""
    x, y, width, height = box
    region, corner = _region(image, box, margin=min(width, height) / 2)
    faces = (face.moved(*corner) for face in find_faces(region))
    return comparable_to_largest(
        [face for face in faces if 0 <= face.square.x - x <= width and 0 <= face.square.y - y <= height]
    )


def _region(image: np.ndarray, box: Box, margin: float) -> tuple[np.ndarray, tuple[int, int]]:
    """The pixels within a margin of the box, and where their top left corner lies."""
    x, y, width, height = box
    corners = np.clip([(x - margin, y - margin), (x + width + margin, y + height + margin)], 0, image.shape[1::-1])
    (left, top), (right, bottom) = corners.astype(int).tolist()
    return image[top:bottom, left:right], (left, top)
