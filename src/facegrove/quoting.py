"""Keeping users' text as text, in spreadsheets, terminals and pages."""

import csv
import io
from base64 import b64encode
from collections.abc import Iterable


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_spreadsheet_safe, cells) for cells in rows)
    return text.getvalue()


def _spreadsheet_safe(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def printable(text: str) -> str:
    """Spell out control characters, which would steer a terminal or break an SVG file."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"
