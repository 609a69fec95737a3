"""Whether two sights of a face, moments apart in one shot, can be one person. It recognises nobody."""

import math
from functools import cache, partial
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from facegrove.faces.finding import Face
from facegrove.faces.networks.landmarks import average_face
from facegrove.faces.tracking.triangles import enclosing_triangles

_VIEW_SIZE, _VIEW_MARGIN, _THUMBNAIL_SIZE = 96, 1.2, 12
_SKIN_SIZE, _PATCH_SIZE, _DETAIL_BLUR = 32, 8, 2.5
_NOSE_TIP, _CHEEKS = 1, [234, 454]
_OUTLINE = [
    *(10, 338, 297, 332, 284, 251, 389, 356, 454, 323, 361, 288, 397, 365, 379, 378, 400, 377),
    *(152, 148, 176, 149, 150, 136, 172, 58, 132, 93, 234, 127, 162, 21, 54, 103, 67, 109),
]
_RIM_SCALES = np.array([1.1, 1.2], np.float32)[:, None, None]
_GREY = 0.02  # A spread of log colours. Below it a picture has no hues, so their being equal says nothing.
_UNCHANGED = 0.12  # Of a thumbnail's contrast.
# The landmark network's logit falls below this as a face is covered, and its looks then say ever less.
_CLEAR_LOGIT, _DOUBT_PER_LOGIT = 18.0, 0.8

# The ways to be one person, each as weights of differences and a constant. They come from one logistic fit to half
# of the people in the Face Research Lab London Set (DeBruine and Jones, CC BY 4.0), and to a video of one person.
_SAME_DETAIL = {"best_patches": 7.21, "rim": 3.11, "shape": -1.58}, 21.54
_SAME_COLOURS_IN_A_CHANGED_FACE = (
    {"hue": 2.18, "hues": 8.27, "hair": 1.51, "hair_hue": 0.45, "tones": 0.49, "shape": -1.16, "patches": -3.53},
    42.12,
)
_SAME_COLOURS_IN_A_TURNED_HEAD = {"hue": 1.47, "hair": 1.01, "tones": 1.71, "turn": -6.68}, 16.17


class _Traits(NamedTuple):
    """Colours are logarithms, so that a change of exposure adds a constant."""

    patches: np.ndarray
    """The detail in each patch of skin, as a unit vector."""
    skin: np.ndarray
    tones: np.ndarray
    """The skin's quantiles, of which the second is the median."""
    rim: np.ndarray
    hair: np.ndarray
    """The rim's lower quantiles."""
    shape: np.ndarray
    turn: float


class Looks:
    def __init__(self, image: np.ndarray, face: Face) -> None:
        logit = math.log(face.score) - math.log(max(1 - face.score, 1e-12))
        self.doubt = _DOUBT_PER_LOGIT * max(0, _CLEAR_LOGIT - logit)
        """How much unlikeness is put down to something in front of the face."""
        x, y, width, height = face.box
        sampled = cv2.resize(image[y : y + height, x : x + width], (4 * _THUMBNAIL_SIZE,) * 2)
        self.thumbnail = cv2.resize(sampled, (_THUMBNAIL_SIZE,) * 2, interpolation=cv2.INTER_AREA) / 255
        self._traits: _Traits | partial[_Traits] = partial(_measure, image, face)

    def kept(self) -> Looks:
        """These looks, no longer holding on to their frame."""
        self._measured()
        return self

    def _measured(self) -> _Traits:
        if isinstance(self._traits, partial):
            self._traits = self._traits()
        return self._traits

    def is_unchanged_from(self, other: Looks) -> bool:
        """A quick test that most frames pass, which spares them the full comparison."""
        return bool(np.abs(self.thumbnail - other.thumbnail).mean() < _UNCHANGED * self.thumbnail[..., 1].std())

    def turn_from(self, other: Looks) -> float:
        return abs(self._measured().turn - other._measured().turn)

    def unlikeness(self, other: Looks) -> float:
        """The log odds that these are two people."""
        found = _differences(self._measured(), other._measured())
        ways = _SAME_DETAIL, _SAME_COLOURS_IN_A_CHANGED_FACE, _SAME_COLOURS_IN_A_TURNED_HEAD
        odds = min(constant + sum(weight * found[name] for name, weight in way.items()) for way, constant in ways)
        return odds - abs(self.doubt - other.doubt)


def _measure(image: np.ndarray, face: Face) -> _Traits:
    """The skin is stretched onto the average face, which undoes much of an expression or a turn."""
    square, mesh = face.square.scaled(_VIEW_MARGIN), _mesh()
    view = cv2.GaussianBlur(square.cut(image, _VIEW_SIZE, cv2.BORDER_REPLICATE), (0, 0), 1.0)
    landmarks = (square.from_picture(face.landmarks) * _VIEW_SIZE - 0.5).astype(np.float32)

    def colours(places: np.ndarray) -> np.ndarray:
        return np.log(cv2.remap(view, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE) + np.float32(8))

    centre = landmarks.mean(axis=0)
    rim = colours(centre + (landmarks[_OUTLINE] - centre) * _RIM_SCALES).reshape(-1, 3)
    skin = colours((mesh.weights @ landmarks[mesh.corners]).reshape(_SKIN_SIZE, _SKIN_SIZE, 2))
    grey = skin.mean(axis=2) * mesh.inside
    detail = (grey - cv2.GaussianBlur(grey, (0, 0), _DETAIL_BLUR) / mesh.coverage) * mesh.inside
    patches = detail.ravel()[mesh.patches]
    patches -= patches.mean(axis=1, keepdims=True)
    patches /= np.linalg.norm(patches, axis=1, keepdims=True) + 1e-6
    left, right = np.linalg.norm(landmarks[_CHEEKS] - landmarks[_NOSE_TIP], axis=1)
    turn = (left - right) / np.linalg.norm(np.subtract(*landmarks[_CHEEKS]))
    skin = skin[mesh.inside]
    tones, hair = _quantiles(skin, 0.3, 0.5, 0.7, 0.9), _quantiles(rim, 0.1, 0.25, 0.4)
    return _Traits(patches, skin, tones, rim, hair, (landmarks - centre) / landmarks.std(), turn)


def _differences(first: _Traits, second: _Traits) -> dict[str, float]:
    """Each has a floor for noise. The best patches are those that no hand or grimace has reached."""
    patches = np.sort(1 - (first.patches * second.patches).sum(axis=1)) + 0.01
    tones, hair = first.tones - second.tones, first.hair - second.hair
    exposure = tones[1]
    greyness = _GREY * (max(first.tones[1].std(), second.tones[1].std()) < _GREY)
    sizes = {
        "patches": patches.mean(),
        "best_patches": patches[: len(patches) // 4].mean(),
        "rim": _quantiles(np.abs(first.rim - second.rim - exposure).ravel(), 0.5)[0] + 0.02,
        "shape": np.linalg.norm(first.shape - second.shape, axis=1).mean() + 0.005,
        "tones": np.abs(tones).mean() + 0.02,
        "hue": exposure.std() + 0.003 + greyness,
        "hues": _quantiles((first.skin - second.skin - exposure).std(axis=1), 0.5)[0] + 0.002 + greyness,
        "hair": np.abs(hair).mean() + 0.03,
        "hair_hue": hair.mean(axis=0).std() + 0.005 + greyness,
    }
    return {name: math.log(size) for name, size in sizes.items()} | {"turn": abs(first.turn - second.turn)}


def _quantiles(values: np.ndarray, *shares: float) -> np.ndarray:
    """Many times quicker than NumPy's own, on so few values."""
    return np.sort(values, axis=0)[[round(share * (len(values) - 1)) for share in shares]]


class _Mesh(NamedTuple):
    """A grid of pixels over the average face, each of them a weighted mean of three landmarks."""

    corners: np.ndarray
    weights: np.ndarray
    inside: np.ndarray
    coverage: np.ndarray
    """How much of the blur about each pixel falls inside the face."""
    patches: np.ndarray
    """The pixels of each patch that lies mostly inside."""


@cache
def _mesh() -> _Mesh:
    face = average_face()
    ticks = (np.arange(_SKIN_SIZE) + 0.5) / _SKIN_SIZE
    grid = face.min(axis=0) + np.ptp(face, axis=0) * np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)
    corners, weights = enclosing_triangles(face, grid)
    inside = (weights.min(axis=1) >= 0).reshape(_SKIN_SIZE, _SKIN_SIZE)
    coverage = cv2.GaussianBlur(inside.astype(np.float32), (0, 0), _DETAIL_BLUR) + 1e-6
    pixels, stride = np.arange(inside.size).reshape(inside.shape), _PATCH_SIZE // 2
    patches = sliding_window_view(pixels, (_PATCH_SIZE, _PATCH_SIZE))[::stride, ::stride].reshape(-1, _PATCH_SIZE**2)
    patches = patches[inside.ravel()[patches].mean(axis=1) > 0.7]
    return _Mesh(corners, weights.astype(np.float32)[:, None], inside, coverage, patches)
