"""Evidence of dark glasses from the pixels. The landmark network looks through a tint, so its layers show little."""

from statistics import median

import numpy as np

# Each has a row for the picture's left side of the face, and one for its right.
_UNDER_EYE = [[31, 228, 229, 230, 231, 232, 117, 118, 119, 120], [261, 448, 449, 450, 451, 452, 346, 347, 348, 349]]
_CHEEK_AND_FOREHEAD = [
    [50, 36, 205, 203, 206, 207, 187, 151, 108, 69, 67, 109, 104],
    [280, 266, 425, 423, 426, 427, 411, 151, 337, 299, 297, 338, 333],
]
_POINTS = np.hstack([_UNDER_EYE, _CHEEK_AND_FOREHEAD])
_LUMA = np.array([0.299, 0.587, 0.114])
_NOISE_LEVEL = 8  # Keeps a ratio of two nearly black levels near 1.
_ONE_SIDED_YAW = 15

# Bare skin has a ratio of about 0.95, and dark lenses one under 0.5.
_NEUTRAL_RATIO, _STEEPNESS = 0.65, 5
_LEAST_ODDS = 0.25  # Hands, blindfolds and mirrored lenses are not dark.


def dark_lens_odds(image: np.ndarray, landmarks: np.ndarray, yaw: float) -> float:
    """A factor for the odds that the eyes are hidden, from how dark the skin just under them is.

    A lens covers that skin, while lashes, shut lids and a brow's shadow mostly spare it. It is compared with the same
    side's cheek and forehead, so that the skin's colour and light from one side cancel out.
    """
    points = (landmarks[_POINTS] + 0.5).astype(int)
    rows, columns = (np.minimum(np.maximum(points[..., 1 - axis], 0), image.shape[axis] - 1) for axis in (0, 1))
    split = len(_UNDER_EYE[0])
    sides = (image[rows, columns] @ _LUMA + _NOISE_LEVEL).tolist()
    left, right = (median(levels[:split]) / median(levels[split:]) for levels in sides)
    # The far lens of a turned head mirrors the light, or shows what lies behind the head.
    left_share = min(max(0.5 + 0.5 * yaw / _ONE_SIDED_YAW, 0), 1)
    ratio = left**left_share * right ** (1 - left_share)
    return max((_NEUTRAL_RATIO / ratio) ** _STEEPNESS, _LEAST_ODDS)
