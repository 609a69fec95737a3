"""Which regions of a face support a label: each is blurred in turn, and the fall in the label's log odds is noted."""

import cv2
import numpy as np

from facegrove.errors import FacegroveError
from facegrove.faces.alignment import AlignedFace
from facegrove.faces.squares import Square
from facegrove.model import FaceModel

GRID = 7

_BLUR_IN_CELLS = 0.7
_SMALLEST_PROBABILITY = 1e-30  # Forests can vote exactly 0.

_TINT_SIZE = 64
_WEAK_COLOUR, _STRONG_COLOUR = np.array([30, 70, 240]), np.array([0, 240, 255])  # Warm colours are lost on skin.
_MAX_OPACITY = 0.65


def explain(model: FaceModel, face: AlignedFace, label: str, n_jobs: int | None = 1) -> np.ndarray:
    """A GRID × GRID map over the crop. It is positive where a region supports the label, negative where it opposes."""
    if label not in model.classes:
        raise FacegroveError(f"The model has no class called {label!r}. It has {', '.join(model.classes)}.")
    each_cell = np.eye(GRID**2).reshape(-1, GRID, GRID)
    crops = np.concatenate([face.crop[None], hide(face.crop, each_cell)])
    landmarks = np.repeat(face.landmarks[None], len(crops), axis=0)
    probabilities = model.predict_proba(crops, landmarks, n_jobs)
    log_odds = _log_odds(probabilities, model.classes.index(label))
    return (log_odds[0] - log_odds[1:]).reshape(GRID, GRID)


def hide(crop: np.ndarray, choices: np.ndarray) -> np.ndarray:
    """A copy of the crop for each GRID × GRID choice of cells, with those cells blurred.

    The blur fades out over the neighbouring cells, because a hard edge would be read as a feature of the face.
    """
    size = len(crop)
    offsets = (np.arange(size)[:, None] + 0.5) * GRID / size - (np.arange(GRID) + 0.5)
    fade = np.clip(1.25 - np.abs(offsets), 0, 0.75) / 0.75
    fade = (np.sin(fade * np.pi / 2) ** 2).astype(np.float32)
    weights = np.minimum(fade @ choices.astype(np.float32) @ fade.T, 1)
    blurred = cv2.GaussianBlur(crop.astype(np.float32), (0, 0), _BLUR_IN_CELLS * size / GRID)
    return np.rint(crop + weights * (blurred - crop)).astype(np.uint8)


def _log_odds(probabilities: np.ndarray, index: int) -> np.ndarray:
    # The other classes are summed, since 1 − p rounds to 0 long before they do.
    floored = np.maximum(probabilities.astype(float), _SMALLEST_PROBABILITY)
    return np.log(floored[:, index]) - np.log(np.delete(floored, index, axis=1).sum(axis=1))


def tint(support: np.ndarray) -> np.ndarray:
    """The map as a smooth RGBA square: cyan at its strongest support, and clear where it has none."""
    smooth = cv2.resize(np.maximum(support, 0).astype(float), (_TINT_SIZE, _TINT_SIZE), interpolation=cv2.INTER_CUBIC)
    strength = np.maximum(smooth, 0) / (smooth.max() or 1)
    colours = _WEAK_COLOUR + strength[..., None] * (_STRONG_COLOUR - _WEAK_COLOUR)
    # The fade at the rim keeps the square's own outline from showing.
    rim = np.minimum(np.linspace(0, 2 * GRID, _TINT_SIZE), 1)
    rim = rim * rim[::-1]
    opacity = _MAX_OPACITY * np.minimum(1.25 * strength, 1) * np.outer(rim, rim)
    return np.rint(np.dstack([colours, 255 * opacity])).astype(np.uint8)


def overlay(image: np.ndarray, support: np.ndarray, square: Square) -> np.ndarray:
    """Draw an explanation on a copy of its picture.

    Parameters
    ----------
    image : ndarray of shape (height, width, 3)
        Upright RGB bytes.
    support, square
        Those of a `Prediction` that was made with `explain=True`.

    Returns
    -------
    ndarray of shape (height, width, 3)
    """
    corners = square.to_picture(np.array([[0, 0], [1, 0], [0, 1], [1, 1]]))
    first, last = np.clip([corners.min(axis=0), corners.max(axis=0) + 1], 0, image.shape[1::-1]).astype(int)
    drawn = image.copy()
    region = drawn[first[1] : last[1], first[0] : last[0]]
    if region.size:
        tint_corners = np.array([[0, 0], [1, 0], [0, 1]], np.float32) * _TINT_SIZE - 0.5
        matrix = cv2.getAffineTransform(tint_corners, (corners[:3] - first).astype(np.float32))
        layer = cv2.warpAffine(tint(support), matrix, (last - first).tolist())
        opacity = layer[..., 3] / np.float32(255)
        region[:] = cv2.blendLinear(layer[..., :3], region, opacity, 1 - opacity)
    return drawn
