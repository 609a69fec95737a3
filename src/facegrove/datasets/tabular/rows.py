"""A table of images and labels, row by row."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from facegrove._utils.options import option
from facegrove.datasets.options import NoLabelsError
from facegrove.datasets.tabular.cells import Line, nul_byte, padded, read_lines
from facegrove.datasets.tabular.headings import find_columns, heading_key, is_header, lists_images
from facegrove.datasets.text import counted, log, some

NO_VALUE = frozenset({"", "na", "n/a", "nan", "null", "<na>", "?", "-"})
"""How programs and people write a missing value, in lower case."""
_BULKY_COLUMNS = ("pixels", "faciallandmarks")


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: dict[str, str]
    """By column, as `find_columns` names them. The label is blank if it has no column."""
    columns: dict[str, str]
    """By heading."""


class Table:
    """The rows under a header, which can be read once. Titles and empty rows are passed over."""

    def __init__(self, path: Path, subject_column: str | None = None, lines: Iterator[Line] | None = None) -> None:
        self.path = path
        self._lines = lines or read_lines(path, is_header)
        header_line, self.header = next(self._lines, (0, []))
        if not self.header:
            self._lines = read_lines(path, lists_images)
            header_line, self.header = next(self._lines, (0, []))
        if not self.header:
            raise NoLabelsError(
                f"{path} has no header row with the columns path and label. A manifest needs those two, "
                "and may have subject, split and fold."
            )
        self.columns = find_columns(self.header, subject_column, f"{path}, line {header_line}")
        self._blank_headings = {index for index, heading in enumerate(self.header) if not heading}
        self._headings = _distinct_headings(self.header)
        self.used: set[str] = set()
        """The headings of votes and targets, once they are read."""

    @property
    def other_headings(self) -> list[str]:
        """Those that `find_columns` gives no meaning."""
        return [heading for heading, index in self._headings.items() if index not in self.columns.values()]

    def __iter__(self) -> Iterator[Row]:
        for line, cells in self._lines:
            if cells == self.header:
                continue
            cells = padded(cells, len(self.header), self.path, line)
            if self._blank_headings:
                self._blank_headings = {index for index in self._blank_headings if not cells[index]}
            row = Row(
                line,
                {"label": ""} | {column: cells[index] for column, index in self.columns.items()},
                {heading: cells[index] for heading, index in self._headings.items()},
            )
            if "\0" in "".join(row.cells.values()):
                raise nul_byte(self.path, line)
            yield row

    def report_unused_columns(self, *passed_over: str, has_subjects: bool) -> None:
        """Call this once the rows are read. `passed_over` are columns that were recognised, but not used."""
        known = (index for name, index in self.columns.items() if name not in passed_over)
        used = chain(self._blank_headings, known, map(self._headings.get, self.used))
        unused = [
            self.header[index] or f"column {index + 1}" for index in sorted(set(range(len(self.header))) - set(used))
        ]
        if not unused:
            return
        name = unused[0] if len(unused) == 1 and unused[0] in self.header else "NAME"
        log.log(
            logging.INFO if has_subjects else logging.WARNING,
            "Not learning from %s of %s: %s. An evaluation can be broken down by one with %s.%s",
            *(counted(len(unused), "column"), self.path.name, some(unused, 30), option("by")),
            "" if has_subjects else f" If a column says who is shown, give {option('subject_column', name)}.",
        )


def _distinct_headings(header: list[str]) -> dict[str, int]:
    """Each heading's column. A repeated one gets spaces after it, so that it stays ambiguous to name."""
    headings: dict[str, int] = {}
    seen = Counter[str]()
    for index, heading in enumerate(header):
        if heading and heading_key(heading) not in _BULKY_COLUMNS:
            headings[heading + " " * seen[heading]] = index
            seen[heading] += 1
    return headings
