"""SplitMix64, so that each tree has a stream of its own whichever thread grows it."""

import numpy as np

from facegrove.forest.jit import inlined


@inlined
def random_below(state: np.ndarray, bound: int) -> int:
    """A whole number from 0 to `bound` - 1, for bounds up to 2**32. Advances the one-item `state`."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = state[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(((bits >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32))  # type: ignore[return-value]
