"""Edges and lines in each direction, read around the landmarks."""

from dataclasses import dataclass

import cv2
import numpy as np

from facegrove._utils.model_file import stored_as
from facegrove.faces.alignment import CROP_SIZE, AlignedFace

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

_SIZE = 64
_EDGE_ANGLES, _LINE_ANGLES = np.arange(8) * np.pi / 4, np.arange(4) * np.pi / 4
# Where each channel goes in a mirror: eight directions of edges, then four of dark lines and four of light ones.
_MIRRORED = [4, 3, 2, 1, 0, 7, 6, 5, 8, 11, 10, 9, 12, 15, 14, 13]


@stored_as("orientations", "spacing", "blur", "lines", "folded")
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

    def __call__(self, face: AlignedFace) -> np.ndarray:
        return self.from_strengths(self.strengths(face))

    def from_strengths(self, strengths: np.ndarray) -> np.ndarray:
        return self.as_bytes(np.add(*_halves(strengths)) / 2 if self.folded else strengths)

    def strengths(self, face: AlignedFace) -> np.ndarray:
        shrink = _SIZE / CROP_SIZE
        grey = cv2.resize(face.crop, (_SIZE, _SIZE), interpolation=cv2.INTER_AREA).astype(np.float32)
        channels = cv2.GaussianBlur(_oriented(grey), (0, 0), self.blur * shrink)
        points = face.landmarks[LATTICE].repeat(3, axis=0).repeat(3, axis=1)
        rows, columns = np.indices(points.shape[:2]) % 3 - 1
        x, y = (
            (points[..., axis] + self.spacing * step + 0.5) * shrink - 0.5 for axis, step in enumerate((columns, rows))
        )
        return np.sqrt(_bilinear(channels, x, y))

    def as_bytes(self, strengths: np.ndarray, zero: int = 0) -> np.ndarray:
        chosen = strengths[..., : None if self.lines else len(_EDGE_ANGLES)]
        return np.rint(150 * chosen + zero).clip(0, 255).astype(np.uint8)


@stored_as("asymmetry", "orientations")
@dataclass(frozen=True)
class Asymmetry:
    """What folding takes away: how a face's orientations differ from its mirror image's.

    That is mostly pose and lighting, so a recipe keeps this source only where the classes differ by side.
    """

    orientations: Orientations = Orientations()

    def __call__(self, face: AlignedFace) -> np.ndarray:
        return self.from_strengths(self.orientations.strengths(face))

    def from_strengths(self, strengths: np.ndarray) -> np.ndarray:
        return self.orientations.as_bytes(np.subtract(*_halves(strengths)) / 2, zero=128)


def _halves(strengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The left half of the face, and that of its mirror image."""
    width = strengths.shape[1] // 2 + 1
    return strengths[:, :width], strengths[:, ::-1, _MIRRORED][:, :width]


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
    places = np.array([x, y], np.float32).clip(0, _SIZE - 1)
    corners = np.minimum(places.astype(np.int32), _SIZE - 2)
    (left, top), (across, down) = corners, places - corners.astype(np.float32)
    around = channels.reshape(_SIZE**2, -1).take((top * _SIZE + left)[..., None] + (0, 1, _SIZE, _SIZE + 1), axis=0)
    weights = np.stack([(1 - across) * (1 - down), across * (1 - down), (1 - across) * down, across * down], axis=-1)
    return (weights[..., None, :] @ around)[..., 0, :]
