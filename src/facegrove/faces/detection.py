"""The two detectors, which propose squares that may hold a face."""

import math
from typing import NamedTuple

import numpy as np

from facegrove.faces.networks import FAR_DETECTOR, NEAR_DETECTOR, Network
from facegrove.faces.squares import Square, direction

_MIN_LOGIT = 0.0


class Detection(NamedTuple):
    square: Square
    logit: float


class Detector:
    def __init__(self, network: Network, grids: list[tuple[int, int]]) -> None:
        """`grids` holds, for each of the network's output layers, its cells a side and its anchors a cell."""
        self._network = network
        self._anchors = np.concatenate([_anchor_centres(cells, anchors) for cells, anchors in grids])

    def detect(self, image: np.ndarray, view: Square) -> list[Detection]:
        """Find the faces that are roughly upright in a view of the picture, surest first."""
        size = self._network.input_size
        offsets, logits = self._network.run(view.cut(image, size))
        hits = np.flatnonzero(logits[:, 0] > _MIN_LOGIT)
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


near_detector = Detector(Network(NEAR_DETECTOR, input_size=128, black_level=-1), grids=[(16, 2), (8, 6)])
far_detector = Detector(Network(FAR_DETECTOR, input_size=192, black_level=-1), grids=[(48, 1)])


def tiles(image: np.ndarray) -> list[Square]:
    """Views for the far detector: the whole picture, then ever smaller squares that overlap by a fifth or more."""
    height, width = image.shape[:2]
    views = [Square.around(image)]
    side = views[0].side
    for _ in range(2):
        if side <= 800:
            break
        side *= 0.4
        views += [Square(x, y, side) for y in _tile_centres(height, side) for x in _tile_centres(width, side)]
    return views


def _tile_centres(length: int, side: float) -> list[float]:
    if length <= side:
        return [length / 2]
    return np.linspace(side / 2, length - side / 2, 1 + math.ceil((length - side) / (0.8 * side))).tolist()
