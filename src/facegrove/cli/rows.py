"""Printing results as they come."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from pathlib import Path

from rich.cells import cell_len

from facegrove._utils.escaping import csv_text, printable
from facegrove._utils.wording import short_number
from facegrove.cli.console import print_json, print_line
from facegrove.recognition.outputs import target_column
from facegrove.recognition.predictions import UNCERTAIN, Prediction

_MAX_PATH_WIDTH, _NUMBER_WIDTH = 80, 9


class Format(StrEnum):
    table = "table"
    csv = "csv"
    jsonl = "jsonl"


class RowPrinter:
    """Every row has the same columns. A table's widths come from the inputs' names, so no row waits for a later one."""

    def __init__(
        self,
        output_format: Format,
        classes: Sequence[str],
        paths: Iterable[Path],
        video: bool,
        measures: bool = False,
        targets: Sequence[str] = (),
    ) -> None:
        from facegrove.recognition.tables import Measurer

        self._measurer = Measurer() if measures else None
        self._format, self._classes, self._video = output_format, classes, video
        self._targets, self._has_header = targets, False
        self._widths = {
            "path": min(_widest(["path", *paths]), _MAX_PATH_WIDTH),
            **({"frame": 6, "time": 9, "track": 5} if video else {}),
            "face": 4,
            "status": len("unreadable"),
            **({"label": _widest([*classes, UNCERTAIN])} if classes else {}),
            **{column: max(_widest([column]), _NUMBER_WIDTH) for column in map(target_column, targets)},
        }
        if self._measurer:
            self._widths |= {name: len(name) for name in self._measurer.columns(Prediction(None, "no_face"), video)}

    def print(self, results: Iterable[Prediction]) -> None:
        for result in results:
            row = result.row(self._classes, self._video, self._targets)
            if self._measurer:
                row |= self._measurer.columns(result, self._video)
            if self._format is Format.jsonl:
                print_json(row)
            elif self._format is Format.csv:
                if not self._has_header:
                    _print_csv(row)
                _print_csv(row.values())
            else:
                if not self._has_header:
                    self._print_padded({name: name for name in row}, "reason" if self._targets else "probability")
                row |= {target_column(name): short_number(value) for name, value in result.values.items()}
                row["time"] = None if result.time is None else f"{result.time:.3f}"
                self._print_padded(row, result.reason if result.confidence is None else f"{result.confidence:.2f}")
            self._has_header = True

    def _print_padded(self, row: dict[str, object], last: str | None) -> None:
        cells = [(_shown(row[name]), width) for name, width in self._widths.items()]
        padded = (cell + " " * (width - cell_len(cell)) for cell, width in cells)
        print_line("  ".join([*padded, _shown(last)]).rstrip())


def _print_csv(cells: Iterable[object]) -> None:
    print_line(csv_text([cells]).removesuffix("\r\n"))


def _shown(cell: object) -> str:
    return "" if cell is None else printable(str(cell))


def _widest(cells: Iterable[object]) -> int:
    return max(cell_len(_shown(cell)) for cell in cells)
