"""What the landmark network sees in a face."""

from dataclasses import dataclass

import numpy as np

from facegrove._utils.model_file import stored_as
from facegrove.faces.alignment import AlignedFace
from facegrove.faces.networks.trunk import trunk_activations


@stored_as("activations")
@dataclass(frozen=True)
class Activations:
    """An inner layer of the landmark network. A recipe keeps this source only where it raises held-out scores."""

    def __call__(self, face: AlignedFace) -> np.ndarray:
        # Each cell's 128 channels become 4×2 points of 16, so that the windows that suit orientations suit these too.
        cells = trunk_activations(face.crop).reshape(6, 6, 4, 2, 16)
        return np.rint(32 * cells.swapaxes(1, 2).reshape(24, 12, 16) + 32).clip(0, 255).astype(np.uint8)
