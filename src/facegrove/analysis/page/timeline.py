"""One recording's outputs over time, as shapes whose number does not grow with its length."""

import math
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from facegrove.analysis.events.table import Event
from facegrove.analysis.frames import Frames

_MOST_COLUMNS = 400


class Timeline(NamedTuple):
    """Across, a unit is a column. Down, 0 is the top of an output's range, and 100 its bottom."""

    columns: int
    lines: list[str]
    """An SVG path for each output."""
    unusable: list[tuple[int, int, float]]
    """Each run's first column, width and unusable share."""
    trials: list[tuple[float, float, Event]]
    """Each one's left edge and width."""
    ticks: list[tuple[float, float]]
    """Each one's place, as a share of the width, and its seconds."""


def draw_timeline(frames: Frames, events: Sequence[Event], ranges: Sequence[tuple[float, float]]) -> Timeline:
    if not frames.seconds:
        return Timeline(0, [], [], [], [])
    count = min(_MOST_COLUMNS, len(frames.times))
    columns = [frames.summary([span]) for span in pairwise(np.linspace(0, frames.seconds, count + 1))]
    unusable, left = [], 0
    for share, run in groupby(math.ceil(round(1 - column.usable, 2) * 4) / 4 for column in columns):
        width = len(list(run))
        if share:
            unusable.append((left, width, share))
        left += width
    spans = [(np.clip(event.span, 0, frames.seconds) * count / frames.seconds, event) for event in events if event.span]
    return Timeline(
        count,
        [
            _path([(each.means[index] - low) / (high - low) for each in columns])
            for index, (low, high) in enumerate(ranges)
        ],
        unusable,
        [(round(start, 2), round(end - start, 2), event) for (start, end), event in spans if start < count],
        [(tick / frames.seconds, tick) for tick in round_ticks(0, frames.seconds)],
    )


def round_ticks(low: float, high: float, most: int = 6) -> list[float]:
    power = 10 ** math.floor(math.log10((high - low) / most))
    step = next(power * factor for factor in (1, 2, 5, 10) if (high - low) / (power * factor) <= most)
    return [round(step * number, 9) for number in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _path(heights: Sequence[float]) -> str:
    """The line breaks where no frame is usable."""
    parts = []
    for is_missing, run in groupby(enumerate(heights), lambda point: math.isnan(point[1])):
        if not is_missing:
            points = [(column, round(100 * (1 - value))) for column, value in run]
            middles = " ".join(f"{column}.5,{y}" for column, y in points)
            parts.append(f"M{points[0][0]},{points[0][1]} {middles}h.5")
    return "".join(parts)
