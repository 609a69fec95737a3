"""Rows of text from a CSV file or a workbook, as spreadsheets save them."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

from python_calamine import CalamineError, CalamineWorkbook

from facegrove.datasets.text import folded, report_left_out, some
from facegrove.errors import FacegroveError

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)
_HEADINGS = {
    "path": r"(image|img|photo|picture)?(file)?(path|name)?(?<!^name)|relativepath|pth",
    "label": r"(label|class|emotion|expression|category)(name|label)?",
    "subject": r"(subject|person|participant|identity|actor)(id|no|number|name|code)?",
    "split": r"split|usage|set|subset|partition",
    "fold": r"(cv|k)?fold(id|no|number)?",
    "pixels": r"pixels",
}
_LINES_BEFORE_HEADER = 50

Line = tuple[int, list[str]]


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]
    """By column: path or pixels, label, and whichever of subject, split and fold the table has."""


@contextmanager
def opened_text(path: Path) -> Iterator[TextIO]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield file
    except UnicodeDecodeError as error:
        raise FacegroveError(f"{path} is not UTF-8 text. Save it as UTF-8 (in Excel, 'CSV UTF-8').") from error
    except OSError as error:
        raise FacegroveError(f"Cannot read {path}: {error.strerror}.") from error


def read_rows(path: Path) -> Iterator[Row]:
    """The rows under the header, one at a time. Titles, empty rows and other columns are passed over."""
    lines = _workbook_lines(path) if path.suffix.lower() in WORKBOOK_SUFFIXES else _csv_lines(path)
    header_line, header = next(line for line in lines if _is_header(line[1]))
    columns = _columns(header, f"{path}, line {header_line}")
    notes = []
    for line, cells in lines:
        if not any(cells) or cells == header:
            continue
        if any(cells[len(header) :]):
            raise FacegroveError(
                f"{path}, line {line}: {len(cells)} cells under a header of {len(header)}. "
                "Put quotes around a cell that holds the separator."
            )
        cells += [""] * len(header)
        row = Row(line, {column: cells[index] for column, index in columns.items()})
        if row.cells["label"] and (row.cells.get("path") or row.cells.get("pixels")):
            yield row
        else:
            notes.append(f"line {line}")
    report_left_out(notes, f"of {path} with no image or no label", "row")


def _column_named(heading: str) -> str | None:
    word = re.sub(r"[\W_]", "", folded(heading))
    return next((column for column, names in _HEADINGS.items() if word and re.fullmatch(names, word)), None)


def _is_header(cells: list[str]) -> bool:
    columns = set(map(_column_named, cells))
    return "label" in columns and not columns.isdisjoint({"path", "pixels"})


def _has_header(lines: Iterable[Line]) -> bool:
    return any(_is_header(cells) for _, cells in islice(lines, _LINES_BEFORE_HEADER))


def _no_header(path: Path) -> FacegroveError:
    return FacegroveError(
        f"{path} has no header row with the columns path and label. A manifest needs those two, "
        "and may have subject, split and fold."
    )


def _columns(header: list[str], where: str) -> dict[str, int]:
    columns = {}
    for column in _HEADINGS:
        candidates = [index for index, heading in enumerate(header) if _column_named(heading) == column]
        candidates = [index for index in candidates if folded(header[index]) == column] or candidates
        if len(candidates) > 1:
            headings = " and ".join(repr(header[index]) for index in candidates)
            raise FacegroveError(f"{where}: {headings} could each be the {column}. Call just one column {column!r}.")
        if candidates:
            columns[column] = candidates[0]
    return columns


def _cell_text(cell: object) -> str:
    # Spreadsheets and data frames hold 7 as 7.0. Text such as 007 stays as it is.
    return re.sub(r"^(\d+)\.0+$", r"\1", str(cell).strip())


def _csv_lines(path: Path) -> Iterator[Line]:
    for separator in ",;\t|":
        with opened_text(path) as file:
            start = [line[:1000] for line in islice(file, _LINES_BEFORE_HEADER)]
        if any(_has_header(_split_lines(path, [line.rstrip("\r\n")], separator)) for line in start):
            with opened_text(path) as file:
                yield from _split_lines(path, file, separator)
            return
    raise _no_header(path)


def _split_lines(path: Path, lines: Iterable[str], separator: str) -> Iterator[Line]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            yield reader.line_num, [_cell_text(cell) for cell in cells]
    except csv.Error as error:
        raise FacegroveError(f"{path}, line {reader.line_num}: {error}.") from error


def _workbook_lines(path: Path) -> Iterator[Line]:
    try:
        with CalamineWorkbook.from_path(path) as book:
            sheets = {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names}
    except (CalamineError, OSError) as error:
        raise FacegroveError(f"Cannot read {path} as a workbook: {error}.") from error
    lines = {
        name: [(number, [_cell_text(cell) for cell in row]) for number, row in enumerate(rows, start=1)]
        for name, rows in sheets.items()
    }
    manifests = [name for name in lines if _has_header(lines[name])]
    if not manifests:
        raise _no_header(path)
    if len(manifests) > 1:
        raise FacegroveError(f"{path} has several sheets that list images ({some(manifests)}). Keep them on one.")
    return iter(lines[manifests[0]])
