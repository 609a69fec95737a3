"""One events table, row by row."""

import re
from pathlib import Path
from typing import NamedTuple

from facegrove.analysis.events.times import MILLISECONDS, SECONDS, as_seconds, has_decimal_commas
from facegrove.datasets.tabular.cells import as_number, padded, read_lines
from facegrove.datasets.tabular.headings import heading_key, keys_that_fit
from facegrove.datasets.tabular.rows import NO_VALUE
from facegrove.datasets.text import tidy
from facegrove.errors import FacegroveError

_UNIT = f"(time)?(in)?({SECONDS}|{MILLISECONDS})?"
# The first pattern that fits a heading counts.
_HEADINGS = {
    "onset": (f"onset{_UNIT}", f"start{_UNIT}"),
    "duration": (f"duration{_UNIT}",),
    "end": (f"(end|stop|offset){_UNIT}",),
    "trial_type": ("trialtype", "condition"),
    "file": ("file", "file(name|path)|path", "(recording|video)(file)?(name|path)?"),
    "participant": ("participant(id)?", "(subject|subj|sub)(id|nr|no)?"),
}
EVERY_TRIAL = "all"
"""The trial type in a table that has no column for it."""


class Event(NamedTuple):
    table: Path
    line: int
    onset: float | None
    duration: float | None
    trial_type: str | None
    file: str | None
    """None if the table has no such column. So too for `participant`."""
    participant: str | None
    cells: dict[str, str]
    """The whole row, by heading. The columns above go by those names."""

    @property
    def span(self) -> tuple[float, float] | None:
        return None if self.onset is None or self.duration is None else (self.onset, self.onset + self.duration)

    @property
    def where(self) -> str:
        return f"{self.table}, line {self.line}"


def read_events(path: Path, is_beside_video: bool = False) -> list[Event]:
    """Beside a video, a column such as `video` names a stimulus, so only `file` can name a recording."""
    lines = read_lines(path, _is_header)
    header_line, header = next(lines, (0, []))
    headings = _HEADINGS | ({"file": ("file",)} if is_beside_video else {})
    columns = _find_columns(header, headings, f"{path}, line {header_line}")
    if "onset" not in columns or columns.keys().isdisjoint({"duration", "end"}):
        raise FacegroveError(
            f"{path} has no header row with the columns onset and duration. An events table needs those two, "
            "in seconds, and may have trial_type, file and participant."
        )
    times = ["onset", "duration" if "duration" in columns else "end"]
    in_milliseconds = {
        name: bool(re.search(f"({MILLISECONDS})$", heading_key(header[columns[name]]))) for name in times
    }
    names = _column_names(header, {name: index for name, index in columns.items() if name != "end"})
    events, written_times = [], []
    for line, cells in lines:
        where = f"{path}, line {line}"
        if cells == header or (cells[0].startswith("#") and not any(cells[1:])):
            continue
        cells = padded(cells, len(header), path, line)
        own = {name: cells[index] for name, index in columns.items()}
        written_times += [(line, own[name]) for name in times]
        onset, duration = (as_seconds(own[name], in_milliseconds[name], f"{where}: the {name}") for name in times)
        if "end" in times and duration is not None:
            duration = None if onset is None else round(duration - onset, 9)
        if duration is not None and duration < 0:
            raise FacegroveError(f"{where}: the event ends before it starts.")
        kind = tidy(own.get("trial_type", EVERY_TRIAL))
        kept = {name: cell for name, heading, cell in zip(names, header, cells, strict=True) if heading or cell}
        trial_type = None if kind.lower() in NO_VALUE else kind
        events.append(Event(path, line, onset, duration, trial_type, own.get("file"), own.get("participant"), kept))
    return _with_decimal_points(events) if has_decimal_commas(path, written_times) else events


def _with_decimal_points(events: list[Event]) -> list[Event]:
    """Further columns of numbers, such as ratings, must stay numbers in trials.csv."""
    texts = {
        name
        for event in events
        for name, cell in event.cells.items()
        if cell.lower() not in NO_VALUE and as_number(cell) is None
    }
    return [
        event._replace(
            cells={name: cell if name in texts else cell.replace(",", ".") for name, cell in event.cells.items()}
        )
        for event in events
    ]


def _is_header(cells: list[str]) -> bool:
    return sum(map(bool, cells)) > 1 and bool(keys_that_fit(list(map(heading_key, cells)), _HEADINGS["onset"]))


def _find_columns(header: list[str], headings: dict[str, tuple[str, ...]], where: str) -> dict[str, int]:
    columns: dict[str, int] = {}
    keys = list(map(heading_key, header))
    for name, patterns in headings.items():
        found = [] if name == "end" and "duration" in columns else keys_that_fit(keys, patterns)
        found = [index for index in found if keys[index] == heading_key(name)] or found
        if len(found) > 1:
            both = " and ".join(repr(header[index]) for index in found)
            raise FacegroveError(f"{where}: {both} could each be the {name}. Call just one column {name!r}.")
        if found:
            columns[name] = found[0]
    return columns


def _column_names(header: list[str], columns: dict[str, int]) -> list[str]:
    """A distinct name for every column."""
    known = {index: name for name, index in columns.items()}
    names: list[str] = []
    for index, heading in enumerate(header):
        name = known.get(index) or tidy(heading) or "column"
        names.append(f"{name}_{index + 1}" if name in names or not heading else name)
    return names
