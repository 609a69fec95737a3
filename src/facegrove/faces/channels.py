"""What the learners read from an aligned face: an image of bytes, with nothing fitted."""

from dataclasses import dataclass

import cv2
import numpy as np

from facegrove.faces.alignment import CROP_SIZE, AlignedFace
from facegrove.storage import storable

# Landmarks laid out as they lie on the face, from the brows to the chin. Each row is its own mirror image.
LATTICE = np.array(
    [
        [70, 105, 107, 9, 336, 334, 300],
        [46, 223, 55, 8, 285, 443, 276],
        [33, 159, 133, 6, 362, 386, 263],
        [31, 145, 188, 195, 412, 374, 261],
        [50, 142, 129, 1, 358, 371, 280],
        [207, 206, 167, 0, 393, 426, 427],
        [212, 61, 81, 13, 311, 291, 432],
        [210, 91, 178, 14, 402, 321, 430],
        [211, 194, 83, 200, 313, 418, 431],
    ]
)

HALF_WIDTH = 3 * LATTICE.shape[1] // 2 + 1
"""The columns of a folded face."""

_SIZE = 64
_GAIN = 150
_NO_DIFFERENCE = 128 / _GAIN
_EDGE_ANGLES, _LINE_ANGLES = np.arange(8) * np.pi / 4, np.arange(4) * np.pi / 4
# Where each channel goes in a mirror: eight directions of edges, then four of dark lines and four of light ones.
_MIRRORED = [4, 3, 2, 1, 0, 7, 6, 5, 8, 11, 10, 9, 12, 15, 14, 13]


def equalised(crop: np.ndarray, size: int, box: tuple[int, int, int, int] = (7, 3, 121, 116)) -> np.ndarray:
    """A part of the crop, with an even histogram. The default box is square and reaches from the brows to the mouth."""
    left, top, right, bottom = box
    return cv2.equalizeHist(cv2.resize(crop[top:bottom, left:right], (size, size), interpolation=cv2.INTER_AREA))


@storable
@dataclass(frozen=True)
class Pixels:
    size: int
    box: tuple[int, int, int, int] = (18, 8, 110, 120)
    """Left, top, right and bottom in the crop. Narrow, so that hair and background stay out of the histogram."""

    def __call__(self, face: AlignedFace) -> np.ndarray:
        return equalised(face.crop, self.size, self.box)


@storable
@dataclass(frozen=True)
class Orientations:
    """The strength of edges and lines in each direction, read at 3×3 points around each landmark of the lattice."""

    spacing: float = 9.0
    """Between those points, in the crop's pixels."""
    blur: float = 3.0
    lines: bool = True
    """Whether to add the channels of lines, such as wrinkles, to those of edges."""
    folded: bool = True
    """Whether to average the face with its mirror image and keep one half: mirroring at no cost in rows."""
    asymmetry: bool = False
    """Whether as many columns again follow a folded face, for how it differs from its mirror image."""

    def __call__(self, face: AlignedFace) -> np.ndarray:
        shrink = _SIZE / CROP_SIZE
        grey = cv2.resize(face.crop, (_SIZE, _SIZE), interpolation=cv2.INTER_AREA).astype(np.float32)
        channels = cv2.GaussianBlur(_oriented(grey), (0, 0), self.blur * shrink)
        points = face.landmarks[LATTICE].repeat(3, axis=0).repeat(3, axis=1)
        rows, columns = np.indices(points.shape[:2]) % 3 - 1
        x, y = (
            (points[..., axis] + self.spacing * step + 0.5) * shrink - 0.5 for axis, step in enumerate((columns, rows))
        )
        values = np.sqrt(_bilinear(channels, x, y))
        if self.folded:
            half, mirrored = values[:, :HALF_WIDTH], values[:, ::-1, _MIRRORED][:, :HALF_WIDTH]
            values = (half + mirrored) / 2
            if self.asymmetry:
                values = np.hstack([values, (half - mirrored) / 2 + _NO_DIFFERENCE])
        return np.rint(_GAIN * values[..., : None if self.lines else len(_EDGE_ANGLES)]).clip(0, 255).astype(np.uint8)


def _tuning() -> np.ndarray:
    """From the seven planes of `_oriented` to the channels. Subtracting the magnitude narrows each one's angle."""
    tuning = np.zeros((7, 16), np.float32)
    tuning[:3, :8] = 2.5 * np.cos(_EDGE_ANGLES), 2.5 * np.sin(_EDGE_ANGLES), np.full(8, -1.5)
    dark = np.array([np.cos(2 * _LINE_ANGLES), np.sin(2 * _LINE_ANGLES), np.ones(4)]) / 2
    tuning[3:6, 8:], tuning[6, 8:] = np.hstack([dark, -dark]), -0.25
    return tuning


_TUNING = _tuning()


def _oriented(grey: np.ndarray) -> np.ndarray:
    """First derivatives find edges and second ones lines. Each is divided by its local mean, against lighting."""
    grey = grey * (70 / (grey.std() + 1))
    x, y, xx, yy = (cv2.Sobel(grey, cv2.CV_32F, *order, ksize=1) for order in ((1, 0), (0, 1), (2, 0), (0, 2)))
    stretch, shear = (xx - yy) / 2, cv2.Sobel(grey, cv2.CV_32F, 1, 1, scale=0.25)
    slope, bend = cv2.magnitude(x, y), cv2.magnitude(stretch, shear)
    edges = np.array([x, y, slope]) / (cv2.GaussianBlur(slope, (0, 0), 4) + 4)
    lines = np.array([stretch, shear, (xx + yy) / 2, bend]) / (cv2.GaussianBlur(bend, (0, 0), 4) + 0.5)
    return np.maximum(np.vstack([edges, lines]).reshape(7, -1).T @ _TUNING, 0).reshape(*grey.shape, -1)


def _bilinear(channels: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """OpenCV's `remap` takes only four channels. Points beyond the border read the border."""
    parts = [
        cv2.remap(
            np.ascontiguousarray(part),
            x.astype("f4"),
            y.astype("f4"),
            cv2.INTER_LINEAR,
            borderMode=cv2.BORDER_REPLICATE,
        )
        for part in np.split(channels, 4, axis=2)
    ]
    return np.concatenate(parts, axis=2)
