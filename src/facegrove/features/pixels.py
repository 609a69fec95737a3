"""The face's own pixels, with an even histogram."""

from dataclasses import dataclass

import cv2
import numpy as np

from facegrove._utils.model_file import stored_as
from facegrove.faces.alignment import AlignedFace


def equalised(crop: np.ndarray, size: int, box: tuple[int, int, int, int] = (7, 3, 121, 116)) -> np.ndarray:
    """A part of the crop, with an even histogram. The default box is square and reaches from the brows to the mouth."""
    left, top, right, bottom = box
    return cv2.equalizeHist(cv2.resize(crop[top:bottom, left:right], (size, size), interpolation=cv2.INTER_AREA))


@stored_as("pixels", "size", "box")
@dataclass(frozen=True)
class Pixels:
    size: int
    box: tuple[int, int, int, int] = (18, 8, 110, 120)
    """Left, top, right and bottom in the crop. Narrow, so that hair and background stay out of the histogram."""

    def __call__(self, face: AlignedFace) -> np.ndarray:
        return equalised(face.crop, self.size, self.box)
