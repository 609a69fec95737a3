"""A plot of each track's probabilities or values through a video."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Patch

from facegrove._utils.files import atomic_write
from facegrove._utils.fonts import legible
from facegrove._utils.wording import short_number
from facegrove.annotation.drawing import class_colour
from facegrove.recognition.predictions import Prediction

_MAX_COLUMNS = 1000
_MAX_TRACKS = 8
_HATCHES = {"turned": "////", "covered": "xxxx"}
_UNLABELLED_STYLE = {"facecolor": "#f2f2f2", "edgecolor": "#8c8c8c", "linewidth": 0}


class Timeline:
    """Sums probabilities in columns of frames. A column widens as the video goes on, so memory stays flat.

    The statuses `turned` and `covered` are counted after the classes, as if they were two more. Targets take the
    classes' place, each scaled from 0 to 1 over its range, and a last sum counts the frames.
    """

    def __init__(self, classes: Sequence[str], targets: Mapping[str, tuple[float, float]] | None = None) -> None:
        self._targets = targets or {}
        self._classes = classes or list(self._targets)
        self._frames, self._frames_a_column = 0, 1
        self._starts: list[float] = []
        self._end = 0.0
        self._bands = len(self._classes) + len(_HATCHES) + 1
        self._sums: defaultdict[tuple[int, int], np.ndarray] = defaultdict(lambda: np.zeros(self._bands))

    def add(self, results: Sequence[Prediction], time: float) -> None:
        if self._frames == _MAX_COLUMNS * self._frames_a_column:
            self._widen_columns()
        if self._frames % self._frames_a_column == 0:
            self._starts.append(time)
        self._frames += 1
        self._end = time
        for result in results:
            if result.track is not None:
                places = [
                    (result.values.get(name, low) - low) / (high - low) for name, (low, high) in self._targets.items()
                ]
                shares = places or [result.probabilities.get(name, 0) for name in self._classes]
                statuses = [result.status == status for status in _HATCHES]
                self._sums[result.track, len(self._starts) - 1] += [*shares, *statuses, 1]

    def add_gap(self, time: float) -> None:
        """Leave the plot empty from here to the next frame."""
        if self._frames and time > self._end:
            self.add([], time)

    def figure(self) -> Figure:
        """A panel for each of the tracks that are in sight longest."""
        lengths = Counter(track for track, _ in self._sums)
        tracks = sorted(track for track, _ in lengths.most_common(_MAX_TRACKS))
        styles: list[dict[str, Any]] = [{"color": class_colour(name, self._classes)} for name in self._classes]
        styles += [{"hatch": hatch, **_UNLABELLED_STYLE} for hatch in _HATCHES.values()]
        totals = sum((sums for (track, _), sums in self._sums.items() if track in tracks), np.zeros(self._bands))
        bands = [band for band, total in enumerate(totals[:-1]) if total or band < len(self._classes)]
        last_frame = np.median(np.diff(self._starts)) / self._frames_a_column if self._frames > 1 else 0
        edges = [*self._starts, self._end + (last_frame or 1)]
        figure = Figure((10, 1.4 + 1.4 * max(1, len(tracks))), layout="constrained")
        panels = figure.subplots(max(1, len(tracks)), sharex=True, squeeze=False)[:, 0]
        for panel, track in zip(panels, tracks, strict=False):
            means, n_lines = self._means(track).T, len(self._targets)
            if stacked := bands[n_lines:]:
                for area, band in zip(
                    panel.stackplot(edges, means[stacked], step="post", linewidth=0), stacked, strict=True
                ):
                    area.set(**styles[band])
            usable = means[-1] - means[n_lines:-1].sum(axis=0)
            for band in range(n_lines):
                values = means[band] / np.where(usable > 1e-9, usable, np.nan)
                panel.stairs(values[:-1], edges, baseline=None, linewidth=1.5, clip_on=False, **styles[band])
            panel.set(ylim=(0, 1), yticks=(0, 0.5, 1), ylabel=f"Track {track}")
        panels[-1].set(xlim=(edges[0], edges[-1]), xlabel="Seconds")
        left_out = f", for the {len(tracks)} longest of {len(lengths)} tracks" if len(lengths) > len(tracks) else ""
        title = (
            "Each target, from its lowest (0) to its highest (1)" if self._targets else "Probability of each expression"
        )
        figure.suptitle(f"{title}{left_out}" if tracks else "No face was found")
        patches = [Patch(**styles[band]) for band in bands]
        ranged = [f"{name}: {short_number(low)} to {short_number(high)}" for name, (low, high) in self._targets.items()]
        names = [[*(ranged or self._classes), *_HATCHES][band] for band in bands]
        legend = figure.legend(
            patches, ["class"] * len(patches), loc="outside lower center", ncols=3 if ranged else 7, frameon=False
        )
        for text, (name, font) in zip(legend.get_texts(), map(legible, names), strict=True):
            text.set(text=name, fontproperties=FontProperties(fname=font), parse_math=False)
        return figure

    def save(self, path: Path, overwrite: bool = True) -> None:
        with atomic_write(path, overwrite) as file:
            self.figure().savefig(file, format="png", dpi=130)

    def _widen_columns(self) -> None:
        narrow = dict(self._sums)
        self._sums.clear()
        for (track, column), sums in narrow.items():
            self._sums[track, column // 2] += sums
        self._starts = self._starts[::2]
        self._frames_a_column *= 2

    def _means(self, track: int) -> np.ndarray:
        """A row for each edge of a column, which is all zeros where the track is out of sight."""
        rows = np.zeros((len(self._starts) + 1, self._bands))
        for (owner, column), sums in self._sums.items():
            if owner == track:
                rows[column] = sums / sums[-1]
        return rows
