"""The two detectors, which propose squares that may hold a face."""

import math
from typing import NamedTuple

import numpy as np

from facegrove.faces.networks.runtime import FAR_DETECTOR, NEAR_DETECTOR, Network
from facegrove.faces.squares import Square, direction

_MIN_TILE_SIDE = 480
_CLOSE_UP_SCALE = 3.0


class Tiling(NamedTuple):
    share: float
    """A tile's side, as a share of the picture's longer side."""
    shortest_picture: int


COARSE, FINE = Tiling(1 / 4, 600), Tiling(1 / 7, 3000)


class Detection(NamedTuple):
    square: Square
    logit: float


class Detector:
    def __init__(self, network: Network, grids: list[tuple[int, int]], min_logit: float) -> None:
        """`grids` holds, for each of the network's output layers, its cells a side and its anchors a cell."""
        self._network = network
        self._min_logit = min_logit
        self._anchors = np.concatenate([_anchor_centres(cells, anchors) for cells, anchors in grids])

    def detect(self, image: np.ndarray, view: Square) -> list[Detection]:
        """Find the faces that are roughly upright in a view of the picture, surest first."""
        size = self._network.input_size
        offsets, logits = self._network.run(view.cut(image, size))
        hits = np.flatnonzero(logits[:, 0] > self._min_logit)
        logits = logits[hits, 0]
        # Each anchor gives a centre, a width and height, two eyes and four more points.
        offsets = offsets[hits].reshape(-1, 8, 2) / size
        sides = offsets[:, 1].max(axis=1) * view.side
        points = view.to_picture(offsets[:, [0, 2, 3]] + self._anchors[hits, None])
        detections = []
        waiting = sides > 0
        while waiting.any():
            best = np.where(waiting, logits, -np.inf).argmax()
            same_face = waiting & (np.linalg.norm(points[:, 0] - points[best, 0], axis=1) < sides[best] / 2)
            centre, left_eye, right_eye = points[same_face].mean(axis=0)
            square = Square(centre[0], centre[1], float(sides[same_face].mean()), direction(left_eye, right_eye))
            detections.append(Detection(square, float(logits[best])))
            waiting &= ~same_face
        return detections


def _anchor_centres(cells: int, anchors_per_cell: int) -> np.ndarray:
    ticks = (np.arange(cells) + 0.5) / cells
    return np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2).repeat(anchors_per_cell, axis=0)


near_detector = Detector(Network(NEAR_DETECTOR, input_size=128, black_level=-1), grids=[(16, 2), (8, 6)], min_logit=0)
# Small faces score low, and a closer look weeds out what this lets through.
far_detector = Detector(Network(FAR_DETECTOR, input_size=192, black_level=-1), grids=[(48, 1)], min_logit=-2)


def close_ups(image: np.ndarray, views: list[Square], quarters: int) -> list[Square]:
    """Views for the near detector, one around each face that the far detector suspects, surest first."""
    suspects = [found for view in views for found in far_detector.detect(image, view.turned(quarters))]
    suspects.sort(key=lambda found: -found.logit)
    return [square.scaled(_CLOSE_UP_SCALE) for square, _ in suspects]


def tiles(image: np.ndarray, tiling: Tiling) -> list[Square]:
    """Views for the far detector that overlap by a fifth or more. A picture too small for the tiling has none."""
    height, width = image.shape[:2]
    if max(height, width) < tiling.shortest_picture:
        return []
    side = max(tiling.share * max(height, width), _MIN_TILE_SIDE)
    return [Square(x, y, side) for y in _tile_centres(height, side) for x in _tile_centres(width, side)]


def _tile_centres(length: int, side: float) -> list[float]:
    if length <= side:
        return [length / 2]
    return np.linspace(side / 2, length - side / 2, 1 + math.ceil((length - side) / (0.8 * side))).tolist()
