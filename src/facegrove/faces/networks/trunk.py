"""The landmark network's early layers, which describe a face's shapes before they are reduced to points."""

import cv2
import numpy as np

from facegrove.faces.networks.runtime import LANDMARKER, Network

_SIZE = 96  # Half of what the whole network takes: a quarter of the time, and nearly as telling.
_OUTPUT = 113  # The tensor p_re_lu_12. It tells expressions apart better than the later ones.

_trunk = Network(LANDMARKER, input_size=_SIZE, black_level=0, outputs=[_OUTPUT])


def trunk_activations(grey: np.ndarray) -> np.ndarray:
    """6 × 6 × 128 values, the mean of those for a crop and for its mirror image."""
    patch = cv2.cvtColor(cv2.resize(grey, (_SIZE, _SIZE), interpolation=cv2.INTER_AREA), cv2.COLOR_GRAY2RGB)
    return (_trunk.run(patch)[0] + _trunk.run(cv2.flip(patch, 1))[0]) / 2
