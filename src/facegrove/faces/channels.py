"""What the learners read from an aligned crop."""

import cv2
import numpy as np


def equalised(crop: np.ndarray, size: int) -> np.ndarray:
    return cv2.equalizeHist(cv2.resize(crop, (size, size), interpolation=cv2.INTER_AREA))
