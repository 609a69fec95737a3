"""Turned squares of a picture: what the networks look at, and what a crop is cut from."""

import math
from typing import NamedTuple

import cv2
import numpy as np


class Square(NamedTuple):
    """A centre, a side and a clockwise angle in radians. Pixel (0, 0) has its centre at (0, 0), as in OpenCV."""

    x: float
    y: float
    side: float
    angle: float = 0.0

    @classmethod
    def around(cls, image: np.ndarray) -> "Square":
        height, width = image.shape[:2]
        return cls((width - 1) / 2, (height - 1) / 2, max(height, width))

    def scaled(self, factor: float) -> "Square":
        return self._replace(side=self.side * factor)

    def turned(self, quarters: int) -> "Square":
        return self._replace(angle=self.angle + quarters * math.pi / 2)

    def distance_to(self, other: "Square") -> float:
        return math.hypot(self.x - other.x, self.y - other.y)

    def to_picture(self, points: np.ndarray) -> np.ndarray:
        """Place points given from (0, 0) at the square's top left corner to (1, 1) at its bottom right."""
        return (points - 0.5) @ self._axes() + (self.x, self.y)

    def from_picture(self, points: np.ndarray) -> np.ndarray:
        return (points - (self.x, self.y)) @ self._axes().T / self.side**2 + 0.5

    def cut(self, image: np.ndarray, size: int, border: int = cv2.BORDER_CONSTANT) -> np.ndarray:
        """Resample the square to `size` pixels a side. `border` is OpenCV's rule for what lies outside the picture."""
        # A warp only samples, so blocks of pixels are averaged first, or fine detail would alias.
        centre, extent, axes = np.array([self.x, self.y]), np.array(image.shape[1::-1]), self._axes()
        block = np.minimum(max(int(self.side / size), 1), extent)
        reach = np.abs(axes).sum(axis=0) / 2 + 2 * block
        first = np.clip((centre - reach) // block, 0, extent // block - 1).astype(int)
        last = np.clip((centre + reach) // block + 1, first + 1, extent // block).astype(int)
        (left, top), (right, bottom) = first * block, last * block
        blocks = cv2.resize(image[top:bottom, left:right], (last - first).tolist(), interpolation=cv2.INTER_AREA)
        origin = (self.to_picture(np.full(2, 0.5 / size)) + 0.5) / block - 0.5 - first
        matrix = np.column_stack([*axes / size / block, origin])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(blocks, matrix, (size, size), flags=flags, borderMode=border)

    def _axes(self) -> np.ndarray:
        """The top edge and the left edge, as rows."""
        cos, sin = self.side * math.cos(self.angle), self.side * math.sin(self.angle)
        return np.array([[cos, sin], [-sin, cos]])


def direction(start: np.ndarray, end: np.ndarray) -> float:
    return math.atan2(end[1] - start[1], end[0] - start[0])
