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
    def around(cls, image: np.ndarray) -> Square:
        height, width = image.shape[:2]
        return cls((width - 1) / 2, (height - 1) / 2, max(height, width))

    def scaled(self, factor: float) -> Square:
        return self._replace(side=self.side * factor)

    def turned(self, quarters: int) -> Square:
        return self._replace(angle=self.angle + quarters * math.pi / 2)

    def distance_to(self, other: Square) -> float:
        return math.hypot(self.x - other.x, self.y - other.y)

    def to_picture(self, points: np.ndarray) -> np.ndarray:
        """Place points given from (0, 0) at the square's top left corner to (1, 1) at its bottom right."""
        return (points - 0.5) @ self._axes() + (self.x, self.y)

    def from_picture(self, points: np.ndarray) -> np.ndarray:
        return (points - (self.x, self.y)) @ self._axes().T / self.side**2 + 0.5

    def cut(self, image: np.ndarray, size: int, border: int = cv2.BORDER_CONSTANT) -> np.ndarray:
        """Resample the square to `size` pixels a side. `border` is OpenCV's rule for what lies outside the picture."""
        # Plain floats, because NumPy's calls on pairs of numbers would take as long as the warp.
        x, y, side, angle = map(float, self)
        cos, sin = side / size * math.cos(angle), side / size * math.sin(angle)
        reach = (abs(cos) + abs(sin)) * size / 2
        # A warp only samples, so blocks of pixels are averaged first, or fine detail would alias.
        rows, height = _blocks_around(y, reach, int(side / size), image.shape[0])
        columns, width = _blocks_around(x, reach, int(side / size), image.shape[1])
        blocks = image[rows, columns]
        if width * height > 1:
            blocks = cv2.resize(blocks, (blocks.shape[1] // width, len(blocks) // height), interpolation=cv2.INTER_AREA)
        half = (size - 1) / 2
        left, top = x - half * (cos - sin) + 0.5 - columns.start, y - half * (sin + cos) + 0.5 - rows.start
        matrix = [[cos / width, -sin / width, left / width - 0.5], [sin / height, cos / height, top / height - 0.5]]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(blocks, np.array(matrix), (size, size), flags=flags, borderMode=border)

    def _axes(self) -> np.ndarray:
        """The top edge and the left edge, as rows."""
        cos, sin = self.side * math.cos(self.angle), self.side * math.sin(self.angle)
        return np.array([[cos, sin], [-sin, cos]])


def _blocks_around(centre: float, reach: float, block: int, length: int) -> tuple[slice, int]:
    """Along one side of a picture: the pixels of the whole blocks within reach, at least one, and a block's length."""
    block = min(max(block, 1), length)
    first = min(max(int((centre - reach) // block) - 2, 0), length // block - 1)
    last = min(max(int((centre + reach) // block) + 3, first + 1), length // block)
    return slice(first * block, last * block), block


def direction(start: np.ndarray, end: np.ndarray) -> float:
    return math.atan2(end[1] - start[1], end[0] - start[0])
