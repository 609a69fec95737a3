"""The fine detail of a face's picture, which survives resizing and compression but differs between two shots."""

import cv2
import numpy as np

THUMBNAIL_SIZE = 32

# Lower frequencies are what all aligned faces share; higher ones change with compression and a pixel's shift.
_FREQUENCY = np.hypot(*np.indices((THUMBNAIL_SIZE, THUMBNAIL_SIZE))).ravel()
_BAND = np.array([index for index in np.argsort(_FREQUENCY, kind="stable") if 8 <= _FREQUENCY[index] < 20])
MIRRORING_NEGATES = _BAND % 2 == 1
"""Mirroring an image only changes the sign of its odd horizontal frequencies."""


def thumbnail(grey: np.ndarray) -> np.ndarray:
    return cv2.resize(grey, (THUMBNAIL_SIZE, THUMBNAIL_SIZE), interpolation=cv2.INTER_AREA)


def fine_detail(grey: np.ndarray) -> np.ndarray:
    """Cosine coefficients, from the lowest frequency up."""
    detail = thumbnail(grey).astype(np.float32)
    detail -= cv2.GaussianBlur(detail, (0, 0), 1)
    # Evening out the contrast stops one strong edge, such as a border or a watermark, from making a match.
    energy = detail * detail
    contrast = np.sqrt(cv2.GaussianBlur(energy, (0, 0), 2)) + 0.1 * np.sqrt(energy.mean()) + 0.01
    return cv2.dct(detail / contrast).ravel()[_BAND]
