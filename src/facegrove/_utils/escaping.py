"""Keeping users' text as text, in spreadsheets, terminals and pages."""

import csv
import io
import re
from base64 import b64encode
from collections.abc import Iterable

# Controls, line separators, overrides of direction, and what is no character. Special spaces and joiners are spelling.
_STEERING = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    text = io.StringIO()
    csv.writer(text).writerows(map(spreadsheet_safe, cells) for cells in rows)
    return text.getvalue()


def spreadsheet_safe(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def printable(text: str) -> str:
    """Spell out control characters, which would steer a terminal or break an SVG file."""
    return _STEERING.sub(lambda found: ascii(found[0])[1:-1], text)


def data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"
