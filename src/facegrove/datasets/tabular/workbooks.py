"""The cells of a workbook's sheets, with merged cells filled in."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook, MergedCellsNotSupported

from facegrove.errors import FacegroveError

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
Merge = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of a merged range's first and last cell."""


def read_sheets(path: Path) -> dict[str, list[list[Any]]]:
    try:
        # Given a path, calamine would trust its suffix, and programs often save one format under another's.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            return {name: _sheet_rows(path, book, name) for name in book.sheet_names}
    except KeyboardInterrupt, SystemExit:
        raise
    except BaseException as error:  # A panic in calamine is no Exception, and its class cannot be imported.
        raise FacegroveError(f"Cannot read {path} as a workbook: {error}.") from error


def _sheet_rows(path: Path, book: CalamineWorkbook, name: str) -> list[list[Any]]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merges = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merges = book.get_sheet_by_name(name, load_merged_cells=False), list(_open_document_merges(path, name))
    rows = sheet.to_python(skip_empty_area=False)
    # A cell merged down several rows, as a subject's often is, holds its value only in the first.
    for (top, column), (bottom, _) in merges:
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return rows


def _open_document_merges(path: Path, name: str) -> Iterator[Merge]:
    with zipfile.ZipFile(path) as archive:
        if "content.xml" not in archive.namelist():
            return
        sheets = ElementTree.fromstring(archive.read("content.xml")).iter(f"{_TABLE}table")
    top = 0
    for row in (
        row for sheet in sheets if sheet.get(f"{_TABLE}name") == name for row in sheet.iter(f"{_TABLE}table-row")
    ):
        column = 0
        for cell in row:
            if (height := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                yield (top, column), (top + height - 1, column)
            column += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        top += int(row.get(f"{_TABLE}number-rows-repeated", 1))
