"""Rows of text from a CSV file or a workbook, as spreadsheets save them."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from python_calamine import CalamineWorkbook, MergedCellsNotSupported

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
_FORMULA_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!")
_LINES_BEFORE_HEADER = 50

Line = tuple[int, list[str]]


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]
    """By column: path or pixels, label, and whichever of subject, split and fold the table has."""


def text_lines(path: Path) -> Iterator[str]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as text:
            for number, line in enumerate(text, start=1):
                if "\0" in line:
                    raise _nul_byte(path, number)
                yield line
    except UnicodeDecodeError as error:
        raise FacegroveError(f"{path} is not UTF-8 text. Save it as UTF-8 (in Excel, 'CSV UTF-8').") from error
    except OSError as error:
        raise FacegroveError(f"Cannot read {path}: {error.strerror}.") from error


def read_rows(path: Path) -> Iterator[Row]:
    """The rows under the header, one at a time. Titles, empty rows and other columns are passed over."""
    lines = _workbook_lines(path) if path.suffix.lower() in WORKBOOK_SUFFIXES else _csv_lines(path)
    header_line, header = next((line for line in lines if _is_header(line[1])), (0, []))
    if not header:
        raise _no_header(path)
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
        if any("\0" in cell for cell in row.cells.values()):
            raise _nul_byte(path, line)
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


def _no_header(path: Path) -> FacegroveError:
    return FacegroveError(
        f"{path} has no header row with the columns path and label. A manifest needs those two, "
        "and may have subject, split and fold."
    )


def _nul_byte(path: Path, line: int) -> FacegroveError:
    return FacegroveError(f"{path}, line {line}: a NUL byte. The file is damaged, or not UTF-8.")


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
    text = str(cell).strip()
    # Spreadsheets and data frames hold 7 as 7.0. Text such as 007 stays as it is.
    return "" if text in _FORMULA_ERRORS else re.sub(r"^(\d+)\.0+$", r"\1", text)


def _csv_lines(path: Path) -> Iterator[Line]:
    lines = text_lines(path)
    start = list(islice(lines, _LINES_BEFORE_HEADER))
    header_lines = {mark: line for mark in ",;\t|" if (line := _header_line(start, mark))}
    if not header_lines:
        raise _no_header(path)
    separator = min(header_lines, key=header_lines.__getitem__)
    # Without `strict`, a quote that is never closed would swallow the rows after it.
    reader = csv.reader(chain(start, lines), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, [_cell_text(cell) for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise FacegroveError(
            f"{path}, line {line}: the quotes do not pair up, or a cell is too long ({error})."
        ) from error


def _header_line(lines: list[str], separator: str) -> int | None:
    """Where the header ends with this separator, if there is one. A quoted heading may hold any, or a line break."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    with suppress(csv.Error):
        return next((reader.line_num for cells in reader if _is_header(cells)), None)
    return None


def _workbook_lines(path: Path) -> Iterator[Line]:
    try:
        # Given a path, calamine would trust its suffix, and programs often save one format under another's.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            lines = {name: _sheet_lines(book, name) for name in book.sheet_names}
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in calamine is no Exception, and its class cannot be imported.
        raise FacegroveError(f"Cannot read {path} as a workbook: {error}.") from error
    manifests = [name for name in lines if any(_is_header(row) for _, row in lines[name][:_LINES_BEFORE_HEADER])]
    if not manifests:
        raise _no_header(path)
    if len(manifests) > 1:
        raise FacegroveError(f"{path} has several sheets that list images ({some(manifests)}). Keep them on one.")
    return iter(lines[manifests[0]])


def _sheet_lines(book: CalamineWorkbook, name: str) -> list[Line]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merges = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # In OpenDocument files.
        sheet, merges = book.get_sheet_by_name(name, load_merged_cells=False), []
    # One stray value far down a sheet brings millions of empty cells with it.
    rows = [[_cell_text(cell) if cell != "" else "" for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    # A cell merged down several rows, as a subject's often is, holds its value only in the first.
    for (top, column), (bottom, _) in merges:
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return list(enumerate(rows, start=1))
