"""Noticing where one shot ends and the next begins."""

from typing import TYPE_CHECKING

import cv2
import numpy as np

if TYPE_CHECKING:
    from av import VideoFrame

_CELLS = 16
_BLACK, _NOISE = 20, 2
_LEAST_CHANGE = 8.0  # In grey levels.
_SUDDENNESS = 3.0  # A moving camera also changes the whole picture, but does so in frame after frame.


class CutDetector:
    def __init__(self) -> None:
        from av.video.reformatter import VideoReformatter

        self._reformatter = VideoReformatter()
        self._last: tuple[tuple[int, int], np.ndarray] | None = None
        self._usual_change = 0.0

    def starts_shot(self, frame: "VideoFrame") -> bool:
        """Whether most of the picture is suddenly another, by more than a change of exposure explains."""
        side = 4 * _CELLS
        small = self._reformatter.reformat(frame, side, side, "gray", "ITU709", interpolation="POINT", threads=1)
        cells = cv2.resize(small.to_ndarray(), (_CELLS, _CELLS), interpolation=cv2.INTER_AREA).ravel()
        last, self._last = self._last, ((frame.width, frame.height), cells)
        if last is None or last[0] != self._last[0]:  # A turned camera may still show the same people.
            return False
        change, usual = _change(last[1], cells), self._usual_change
        self._usual_change += (change - usual) / 2
        return change > max(_LEAST_CHANGE, _SUDDENNESS * usual)


def _change(before: np.ndarray, after: np.ndarray) -> float:
    """How far the middling cell is from where a change of exposure would put it. Black borders do not count."""
    shown = np.maximum(before, after) > _BLACK
    if not shown.any() or 2 * np.count_nonzero(cv2.absdiff(before, after) > _NOISE) <= np.count_nonzero(shown):
        return 0.0
    before, after = before[shown].astype(int), after[shown].astype(int)
    # Any exposure keeps the cells in their order of brightness. It may flatten one side, so both are tried.
    residues = [np.sort(new) - new[np.lexsort((new, old))] for old, new in ((before, after), (after, before))]
    return min(_middle(after - before), max(map(_middle, residues)))


def _middle(differences: np.ndarray) -> float:
    return float(np.sort(np.abs(differences))[len(differences) // 2])
