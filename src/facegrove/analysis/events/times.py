"""A table's times, as people write them."""

import re
from collections.abc import Sequence
from pathlib import Path

from facegrove.datasets.tabular.cells import as_number
from facegrove.datasets.tabular.rows import NO_VALUE
from facegrove.datasets.text import folded
from facegrove.errors import FacegroveError

SECONDS, MILLISECONDS = "s|secs?|seconds?", "ms|msecs?|milliseconds?"
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)")
_GROUPED = re.compile(r"\d{1,3}(?:(?P<mark>[,.])\d{3})+(?!(?P=mark))[,.]\d+|\d{1,3}( \d{3})+([,.]\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}(?!\d)")


def as_seconds(cell: str, in_milliseconds: bool, where: str) -> float | None:
    """A number, with or without its unit, or a clock's reading such as 1:02.5. None if the cell is empty."""
    text = folded(cell)
    if text in NO_VALUE:
        return None
    if clock := _CLOCK.fullmatch(text):
        hours, minutes, seconds = clock.groups("0")
        return 3600 * int(hours) + 60 * int(minutes) + float(seconds.replace(",", "."))
    if with_unit := re.fullmatch(rf"(.*\d) ?(?:({MILLISECONDS})|{SECONDS})", text):
        text, in_milliseconds = with_unit[1], bool(with_unit[2])
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped["mark"] or " ", "")
    if (number := as_number(text)) is None:
        raise FacegroveError(f"{where} is {cell!r}, which is not a time. Write seconds, such as 1250.5, or n/a.")
    return number / 1000 if in_milliseconds else number


def has_decimal_commas(path: Path, cells: Sequence[tuple[int, str]]) -> bool:
    """1,500 is one and a half only where another time shows that the table has decimal commas."""
    with_comma = [(line, cell) for line, cell in cells if cell.rfind(",") > cell.rfind(".") and ":" not in cell]
    if with_comma and all(_THOUSANDS.match(cell) for _, cell in with_comma):
        line, cell = with_comma[0]
        raise FacegroveError(
            f"{path}, line {line}: the comma in {cell!r} could mark decimals or thousands. "
            "Write times with a decimal point and no other mark."
        )
    return bool(with_comma)
