"""Which turned or covered faces a model has learned to read."""

from dataclasses import dataclass

import numpy as np

from facegrove._utils.model_file import stored_as
from facegrove.faces.visibility.obstacles import CLEAR, OBSTACLES

# FER2013 has about 3% of one obstacle, and up to 14% within a class, which is too little to count.
_SHARE_OF_SET, _SHARE_OF_CLASS = 0.06, 1 / 3
_FEWEST_FACES = 3


@stored_as("scope", "obstacles")
@dataclass(frozen=True)
class Scope:
    obstacles: tuple[str, ...] = ()
    """Those of `OBSTACLES` in spite of which the model gives a label."""

    @classmethod
    def of(cls, obstacles: np.ndarray, labels: np.ndarray) -> Scope:
        """From each training face's obstacle and class."""
        return cls(tuple(name for name in OBSTACLES if _is_common(obstacles == name, labels)))

    def __contains__(self, obstacle: str) -> bool:
        return obstacle == CLEAR or obstacle in self.obstacles

    def __or__(self, other: Scope) -> Scope:
        return Scope(tuple(name for name in OBSTACLES if name in self or name in other))


def _is_common(present: np.ndarray, labels: np.ndarray) -> bool:
    def reaches(share: float, among: np.ndarray) -> bool:
        return among.sum() >= max(share * len(among), min(_FEWEST_FACES, len(among)))

    in_a_class = (reaches(_SHARE_OF_CLASS, present[labels == label]) for label in np.unique(labels[present]))
    return reaches(_SHARE_OF_SET, present) or any(in_a_class)
