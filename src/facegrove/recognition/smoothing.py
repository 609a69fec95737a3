"""Steadying each track's probabilities, from past frames alone, so that rows can stream."""

import math

from facegrove.faces.tracking.tracker import MEMORY_SECONDS
from facegrove.recognition.predictions import Prediction


class Smoother:
    """An exponential average whose time constant is in seconds, so it means the same at any frame rate."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._time = -math.inf
        self._latest: dict[int | None, tuple[float, list[float]]] = {}

    def smoothed(self, result: Prediction, vector: list[float]) -> list[float]:
        time = result.time or 0.0
        if time != self._time:
            oldest = self._time - MEMORY_SECONDS
            self._latest = {track: latest for track, latest in self._latest.items() if latest[0] >= oldest}
            self._time = time
        then, before = self._latest.get(result.track, (time, vector))
        kept = math.exp(-abs(time - then) / self._seconds)
        vector = [new + kept * (old - new) for old, new in zip(before, vector, strict=True)]
        self._latest[result.track] = time, vector
        return vector
