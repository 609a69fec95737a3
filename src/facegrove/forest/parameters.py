"""The parameters of a tree, as the kernels take them."""

from typing import NamedTuple

RANDOM, EXTRA, COMPLETELY_RANDOM = range(3)


class TreeParameters(NamedTuple):
    kind: int
    max_features: int
    min_samples_leaf: int
    min_weight_leaf: float
    max_depth: int
    packed: bool
    """Whether adjacent columns are adjacent in memory and already a random subset."""
