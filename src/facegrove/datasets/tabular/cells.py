"""Lines of cells from a CSV file or a workbook, as spreadsheets save them."""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, dropwhile, islice
from pathlib import Path

from facegrove.datasets.tabular.workbooks import read_sheets
from facegrove.datasets.text import some
from facegrove.errors import FacegroveError

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)
_FORMULA_ERRORS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"}
_LINES_BEFORE_HEADER = 50

Line = tuple[int, list[str]]
IsStart = Callable[[list[str]], bool]


def text_lines(path: Path) -> Iterator[str]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as text:
            for number, line in enumerate(text, start=1):
                if "\0" in line:
                    raise nul_byte(path, number)
                yield line
    except UnicodeDecodeError as error:
        raise FacegroveError(f"{path} is not UTF-8 text. Save it as UTF-8 (in Excel, 'CSV UTF-8').") from error
    except OSError as error:
        raise FacegroveError(f"Cannot read {path}: {error.strerror}.") from error


def nul_byte(path: Path, line: int) -> FacegroveError:
    return FacegroveError(f"{path}, line {line}: a NUL byte. The file is damaged, or not UTF-8.")


def read_lines(path: Path, is_start: IsStart) -> Iterator[Line]:
    """The lines that are not empty, from the first that `is_start` accepts. There are none if it accepts none."""
    read = _workbook_lines if path.suffix.lower() in WORKBOOK_SUFFIXES else _csv_lines
    return dropwhile(lambda line: not is_start(line[1]), (line for line in read(path, is_start) if any(line[1])))


def padded(cells: list[str], width: int, path: Path, line: int) -> list[str]:
    """A row with a cell under each heading."""
    if any(cells[width:]):
        raise FacegroveError(
            f"{path}, line {line}: {len(cells)} cells under a header of {width}. "
            "Put quotes around a cell that holds the separator or, in R, write the table with row.names = FALSE."
        )
    return cells[:width] + [""] * (width - len(cells))


def as_number(cell: str) -> float | None:
    """A finite number, written with a decimal point or a decimal comma."""
    with suppress(ValueError):
        number = float(unicodedata.normalize("NFKC", cell).replace(",", ".").replace("−", "-"))
        if abs(number) < float("inf") and "_" not in cell:
            return number
    return None


def cell_text(cell: object) -> str:
    text = str(cell).strip()
    if text.startswith(("'=", "'+", "'-", "'@")):  # As our own tables guard text against being run as a formula.
        return text[1:]
    # Spreadsheets and data frames hold 7 as 7.0. Text such as 007 stays as it is.
    if text.endswith("0") and (whole := re.fullmatch(r"(\d+)\.0+", text)):
        return whole[1]
    return "" if text in _FORMULA_ERRORS else text


def _csv_lines(path: Path, is_start: IsStart) -> Iterator[Line]:
    lines = text_lines(path)
    start = list(islice(lines, _LINES_BEFORE_HEADER))
    first_lines = {mark: line for mark in ",;\t|" if (line := _first_line(start, mark, is_start))}
    if not first_lines:
        return
    separator = min(first_lines, key=first_lines.__getitem__)
    # Without `strict`, a quote that is never closed would swallow the rows after it.
    reader = csv.reader(chain(start, lines), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, list(map(cell_text, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise FacegroveError(
            f"{path}, line {line}: the quotes do not pair up, or a cell is too long ({error})."
        ) from error


def _first_line(lines: list[str], separator: str, is_start: IsStart) -> int | None:
    """Where the first line ends with this separator, if any does. A quoted heading may hold any, or a line break."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    with suppress(csv.Error):
        return next((reader.line_num for cells in reader if is_start(list(map(cell_text, cells)))), None)
    return None


def _workbook_lines(path: Path, is_start: IsStart) -> Iterator[Line]:
    # One stray value far down a sheet brings millions of empty cells with it.
    sheets = {
        name: [[cell_text(cell) if cell != "" else "" for cell in row] for row in rows]
        for name, rows in read_sheets(path).items()
    }
    listing = [name for name, rows in sheets.items() if any(map(is_start, rows[:_LINES_BEFORE_HEADER]))]
    if len(listing) > 1:
        raise FacegroveError(f"{path} has several sheets with a header row ({some(listing)}). Put all the rows on one.")
    return enumerate(sheets[listing[0]] if listing else [], start=1)
