"""Whether anything has stirred away from the faces that are known."""

from collections.abc import Iterable

import cv2
import numpy as np

from facegrove.faces.squares import Square

_CELLS = 64
_LEAST_CHANGE = 25  # In levels of any one colour.
_HEAD_REACH = 0.9  # In face sides from the centre: the hair and the neck move with a face.


class Surroundings:
    def __init__(self, image: np.ndarray) -> None:
        self._cells = _cells(image)

    def differ_in(self, image: np.ndarray, faces: Iterable[Square]) -> bool:
        rows, columns = np.nonzero(cv2.absdiff(self._cells, _cells(image)).max(axis=2) > _LEAST_CHANGE)
        places = (np.column_stack([columns, rows]) + 0.5) / _CELLS * image.shape[1::-1]
        for face in faces:
            places = places[np.abs(places - (face.x, face.y)).max(axis=1) > _HEAD_REACH * face.side]
        return len(places) > 0


def _cells(image: np.ndarray) -> np.ndarray:
    return cv2.resize(cv2.resize(image, (2 * _CELLS,) * 2), (_CELLS,) * 2, interpolation=cv2.INTER_AREA)
