"""Small helpers for what users type and what they are told."""

import logging
import unicodedata
from collections.abc import Iterable, Sequence

log = logging.getLogger("facegrove")

Choice = str | int | Iterable[str | int]
"""Values of an option: a sequence, or one string with commas between them."""


def choices(value: Choice) -> list[str]:
    items = str(value).split(",") if isinstance(value, str | int) else map(str, value)
    return [item.strip() for item in items if item.strip()]


def tidy(text: str) -> str:
    """Drop differences that nobody can see: spacing, and how accents are composed."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def folded(text: str) -> str:
    """A key that is equal for names which differ only in case, spacing or full-width forms."""
    return tidy(unicodedata.normalize("NFKC", text)).casefold()


def some(names: Sequence[object], limit: int = 5) -> str:
    rest = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(map(str, names[:limit])) + rest


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def report_left_out(names: Sequence[object], why: str, noun: str = "image", level: int = logging.WARNING) -> None:
    if names:
        log.log(level, "Left out %s %s: %s.", counted(len(names), noun), why, some(names, 3))
