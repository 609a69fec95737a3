"""A manifest's file, changed cell by cell. Other cells, the titles, the separator and the line ends stay."""

import codecs
import csv
import io
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from facegrove._utils.escaping import spreadsheet_safe
from facegrove.datasets.tabular.boxes import box_form
from facegrove.datasets.tabular.cells import WORKBOOK_SUFFIXES, Line, as_number, read_lines, text_lines
from facegrove.datasets.tabular.headings import find_columns, is_header, is_predictions, lists_images
from facegrove.datasets.tabular.rows import Row, Table
from facegrove.errors import FacegroveError
from facegrove.faces.images import Box

_INCOMPLETE = " (incomplete)"
_BOX_HEADINGS = ("x", "y", "width", "height")
_NEW_HEADINGS = {"group": "fold_group"}


@dataclass(eq=False)
class Record:
    written: list[str]
    """The cells as they stand in the file."""
    row: Row
    """The same as `train` reads them."""


class EditableTable:
    def __init__(self, path: Path) -> None:
        """A file that is missing or blank gives an empty table."""
        self._path, self._titles, self._encoding = path, "", "utf-8"
        self._separator, self._line_end = "\t" if path.suffix.lower() == ".tsv" else ",", "\r\n"
        self._lines: dict[int, list[str]] = {}  # By the identity of each, and in the file's order.
        self.records: list[Record] = []
        is_workbook = path.suffix.lower() in WORKBOOK_SUFFIXES
        if not path.exists() or not (is_workbook or any(map(str.strip, text_lines(path)))):
            self._header = ["path", "label", "subject", "fold_group", *_BOX_HEADINGS]
            self._encoding = "utf-8-sig"  # Without the mark, Excel garbles other scripts.
            self.columns = find_columns(self._header, None, str(path))
            return

        lines = list(read_lines(path, is_header)) or list(read_lines(path, lists_images))
        header_line, header = lines[0] if lines else (0, [])
        set_aside = next((heading for heading in header if heading.endswith(_INCOMPLETE)), None)
        table = Table(path, set_aside, iter(lines))
        self.columns = table.columns
        if "path" not in self.columns or is_predictions(header) or ("label" not in self.columns and is_header(header)):
            raise FacegroveError(f"{path} holds pixels, predictions or votes, so labels cannot be added to it.")
        written = _workbook_cells(lines) if is_workbook else self._text_cells(header_line, len(header))
        self._header = written.pop(header_line)
        rows = {row.line: row for row in table}
        repeated_headers = {line for line, _ in lines}.difference(rows)
        self._lines = {id(cells): cells for line, cells in written.items() if line not in repeated_headers}
        self.records = [Record(cells, rows[line]) for line, cells in written.items() if line in rows]

    def _text_cells(self, header_line: int, width: int) -> dict[int, list[str]]:
        """The cells from the header on, by line. It also notes the file's form."""
        lines = list(text_lines(self._path))
        self._titles, lines = "".join(lines[: header_line - 1]), lines[header_line - 1 :]
        self._line_end = lines[0][len(lines[0].rstrip("\r\n")) :] or self._line_end
        with self._path.open("rb") as file:
            self._encoding = "utf-8-sig" if file.read(3) == codecs.BOM_UTF8 else "utf-8"
        readers = {mark: csv.reader(lines, delimiter=mark, skipinitialspace=True) for mark in ",;\t|"}
        headers = {mark: next(reader) for mark, reader in readers.items()}
        self._separator = next(mark for mark, cells in headers.items() if len(cells) == width and lists_images(cells))
        reader = readers[self._separator]
        written, line = {header_line: headers[self._separator]}, header_line + reader.line_num
        for cells in reader:
            written[line], line = cells, header_line + reader.line_num
        return written

    def add(self) -> Record:
        record = Record([], Row(0, dict.fromkeys(("label", *self.columns), ""), {}))
        self.records.append(record)
        self._lines[id(record.written)] = record.written
        return record

    def remove(self, record: Record) -> None:
        self.records.remove(record)
        del self._lines[id(record.written)]

    def set(self, record: Record, column: str, text: str) -> None:
        if record.row.cells.get(column, "") == text:
            return
        if column not in self.columns:
            self._add_columns(_NEW_HEADINGS.get(column, column))
        index = self.columns[column]
        record.written.extend([""] * (index + 1 - len(record.written)))
        record.written[index], record.row.cells[column] = str(spreadsheet_safe(text)), text

    def set_box(self, record: Record, box: Box) -> None:
        if not box_form(self.columns):
            self._add_columns(*(f"face_{heading}" for heading in _BOX_HEADINGS))  # A plain width may be taken.
        x, y, width, height = box
        numbers = {"left": x, "top": y, "width": width, "height": height, "right": x + width, "bottom": y + height}
        numbers |= {"centre x": x + width / 2, "centre y": y + height / 2}
        for part in box_form(self.columns):
            self.set(record, part, f"{numbers[part]:g}")

    def mark_subjects(self, incomplete: bool) -> None:
        """Readers pass over a heading that is marked."""
        if (index := self.columns.get("subject")) is not None:
            self._header[index] = self._header[index].removesuffix(_INCOMPLETE) + _INCOMPLETE * incomplete

    def _add_columns(self, *headings: str) -> None:
        self._header += headings
        self.columns = find_columns(self._header, None, str(self._path)) | self.columns
        for record in self.records:
            record.row.cells.update(dict.fromkeys(self.columns, "") | record.row.cells)

    def encoded(self) -> bytes:
        text, width = io.StringIO(), len(self._header)
        writer = csv.writer(text, delimiter=self._separator, lineterminator=self._line_end)
        lines = chain([self._header], self._lines.values())
        writer.writerows(cells and cells + [""] * (width - len(cells)) for cells in lines)
        return (self._titles + text.getvalue()).encode(self._encoding)


def _workbook_cells(lines: list[Line]) -> dict[int, list[str]]:
    return {
        line: [str(spreadsheet_safe(cell)) if as_number(cell) is None else cell for cell in cells]
        for line, cells in lines
    }
