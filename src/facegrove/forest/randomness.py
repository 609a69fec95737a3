"""SplitMix64, so that each tree has a stream of its own whichever thread grows it."""

from typing import Any

import numpy as np

from facegrove.forest.jit import inlined

_STEP = np.uint64(0x9E3779B97F4A7C15)


@inlined
def _mixed(bits: Any) -> Any:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    return (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)


@inlined
def random_below(state: np.ndarray, bound: int) -> int:
    """A whole number from 0 to `bound` - 1, for bounds up to 2**32. Advances the one-item `state`."""
    state[0] += _STEP
    return np.int64(((_mixed(state[0]) >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32))  # type: ignore[return-value]


@inlined
def draw_column(order: np.ndarray, place: int, state: np.ndarray) -> int:
    """Swap one of the columns from `place` on to that place, so that a node tries none twice."""
    other = place + random_below(state, len(order) - place)
    order[place], order[other] = order[other], order[place]
    return order[place]


@inlined
def random_share(key: int, number: int) -> float:
    """From 0 to under 1, and always the same for one key and number."""
    return (_mixed(np.uint64(key) + np.uint64(number) * _STEP) >> np.uint64(11)) * 2.0**-53
