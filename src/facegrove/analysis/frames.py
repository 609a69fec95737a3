"""The participant in each frame of one recording, and means over spans of time."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from facegrove._utils.parallel import slices
from facegrove.analysis.labelling import AMBIGUOUS, GEOMETRY, NO_FACE, OK, STATUSES, UNREADABLE
from facegrove.analysis.participant import Choice
from facegrove.recognition.outputs import Outputs

_LONGEST_HOLD, _LONGEST_HOLD_IN_STEPS = 1.0, 3
_SLIVER = 1e-5  # In seconds. Timestamps are rounded to a millionth.
_FRAMES_AT_ONCE = 2048


class Summary(NamedTuple):
    frames: int
    usable: float
    """A share of the time."""
    means: np.ndarray
    """Of the outputs and `GEOMETRY`. NaN with no usable frame."""
    blinks: int | None
    """None for an instant, or where no blink could have been seen."""
    blink_rate: float | None


def frame_columns(outputs: Outputs) -> list[str]:
    moment, box = ["frame", "time", "duration", "status", "label"], ["x", "y", "width", "height"]
    return [*moment, *value_columns(outputs), "blink", *box, "others"]


def value_columns(outputs: Outputs) -> list[str]:
    return [*outputs.columns, *GEOMETRY]


class Frames:
    """One entry for each frame or gap. The faces' values stay in the stored rows, and are read a part at a time."""

    def __init__(self, rows: np.ndarray, choice: Choice) -> None:
        self._rows = rows = rows[:-1] if np.isnan(rows["time"][-1]) else rows  # A lost end has no time.
        self._shown = np.flatnonzero(rows["face"] <= 0)
        """The participant's row, or else the frame's first."""
        entry_of_row = np.cumsum(rows["face"] <= 0) - 1
        own, ambiguous = (np.flatnonzero(np.isin(rows["track"], tracks)) for tracks in choice[:2])
        self.times: np.ndarray = rows["time"][self._shown]
        self.statuses = np.where(rows["status"][self._shown] == UNREADABLE, UNREADABLE, NO_FACE).astype(np.uint8)
        self.statuses[entry_of_row[ambiguous]] = AMBIGUOUS
        self.statuses[entry_of_row[own]], self._shown[entry_of_row[own]] = rows["status"][own], own
        self._has_face = np.zeros(len(self.times), bool)
        self._has_face[entry_of_row[own]] = True
        self.others = np.bincount(entry_of_row[rows["face"] >= 0], minlength=len(self.times)) - self._has_face
        self._ends = self.times + _durations(self.times, self.statuses != UNREADABLE)
        self.seconds = round(float(self._ends[-1]), 6) if len(self.times) else 0.0

    def share(self, where: np.ndarray) -> float:
        return float((self._ends[where] - self.times[where]).sum() / self.seconds) if self.seconds else 0.0

    def face_width(self) -> int | None:
        widths = self._rows["box"][self._shown[self._has_face], 2]
        return round(np.median(widths)) if len(widths) else None

    def summary(self, spans: Iterable[tuple[float, float]]) -> Summary:
        """A frame weighs as much as the time that it shares with the spans. Spans that overlap count once."""
        frames, blinks, total, usable, watched = 0, 0, 0.0, 0.0, 0.0
        sums = np.zeros(self._rows["values"].shape[1])
        for start, end in _merged(spans):
            total += end - start
            first = int(np.searchsorted(self._ends, start + _SLIVER, "right"))
            for part in slices(int(np.searchsorted(self.times, end - _SLIVER)) - first, _FRAMES_AT_ONCE):
                part = slice(first + part.start, first + part.stop)
                times, is_usable = self.times[part], self.statuses[part] == OK
                weights = (np.minimum(self._ends[part], end) - np.maximum(times, start))[is_usable]
                rows = self._rows[self._shown[part][is_usable]]
                frames += int(np.sum(self.statuses[part] != UNREADABLE))
                sums += (weights[:, None] * rows["values"]).sum(axis=0)
                usable += weights.sum()
                watched += weights[rows["blink"] >= 0].sum()
                blinks += int(np.sum((rows["blink"] == 1) & (rows["time"] > start - _SLIVER)))
        means = sums / usable if usable else np.full_like(sums, np.nan)
        counted = (blinks, float(60 * blinks / watched)) if watched > 10 * _SLIVER else (None, None)
        return Summary(frames, float(usable / total) if total else 0.0, means, *counted)

    def cells(self, outputs: Outputs) -> Iterator[list[list[object]]]:
        """Rows under `frame_columns`, a part at a time."""
        for part in slices(len(self.times), _FRAMES_AT_ONCE):
            rows, statuses = self._rows[self._shown[part]], self.statuses[part]
            is_absent, values, count = ~self._has_face[part, None], rows["values"].astype(float), len(outputs.names)
            labels = np.array(outputs.names)[values[:, :count].argmax(axis=1)]
            for column, digits in enumerate([*outputs.decimals, *[4] * len(GEOMETRY)]):  # All that they have.
                values[:, column] = values[:, column].round(digits)
            wholes = np.column_stack([rows["blink"], rows["box"]])
            columns = [
                _blanked(rows["frame"], rows["frame"] < 0),
                self.times[part],
                (self._ends[part] - self.times[part]).round(6),
                np.array(STATUSES)[statuses],
                _blanked(labels, (statuses != OK) | bool(outputs.targets)),
                _blanked(values, np.isnan(values) | is_absent),
                _blanked(wholes, (wholes < 0) | is_absent),
                self.others[part],
            ]
            yield np.column_stack([column.astype(object) for column in columns]).tolist()


def _durations(times: np.ndarray, is_frame: np.ndarray) -> np.ndarray:
    """A frame lasts until the next frame or gap, but does not stand for a long hole in the recording."""
    steps = np.diff(times[is_frame])
    if not len(steps):
        return np.zeros(len(times))
    usual = np.median(steps)
    durations = np.append(np.diff(times), steps[-1] if is_frame[-1] else 0)
    return np.where(is_frame & (durations > max(_LONGEST_HOLD, _LONGEST_HOLD_IN_STEPS * usual)), usual, durations)


def _merged(spans: Iterable[tuple[float, float]]) -> list[tuple[float, float]]:
    """An instant becomes a span just long enough to meet the frame that shows it."""
    merged: list[tuple[float, float]] = []
    for start, end in sorted(spans):
        if end - start < 3 * _SLIVER:
            start, end = start + _SLIVER, start + 4 * _SLIVER
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _blanked(values: np.ndarray, where: np.ndarray) -> np.ndarray:
    cells = values.astype(object)
    cells[where] = None
    return cells
