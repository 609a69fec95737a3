"""Small helpers for what users type and what they are told."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from facegrove._utils.wording import counted as counted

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


def spelling_key(name: str) -> str:
    """A key that is equal for spellings of one id or label: S01, s_1 and s1, or 007 and 7.0, but not 1-11 and 11-1."""
    text = re.sub(r"\d", lambda digit: str(int(digit[0])), re.sub("[\u2010-\u2014\u2212]", "-", folded(name)))
    text = re.sub(r"^\+(?=\d)", "", text)
    if decimal := re.fullmatch(r"(-?\d+)[.,](\d+)", text):
        whole, fraction = decimal.groups()
        if fraction.strip("0") or text.endswith(",000"):
            return f"{whole}.{fraction}"
        text = whole
    # A hyphen that does not join two words is a sign, as in "A-" and "valence -1".
    text = re.sub(r"(?<=[^\W_])(?:[ _.]+|-| - )(?=[^\W_])", "\0", text)
    text = re.sub(r"(?<!\d)\0|\0(?!\d)", "", text)
    return re.sub(r"(?<!\d)0+(?=\d)", "", text)


def usual_spellings(names: Iterable[str], key: Callable[[str], str]) -> dict[str, str]:
    """For each name, the commonest of those that share its key."""
    usual: dict[str, str] = {}
    return {name: usual.setdefault(key(name), name) for name, _ in Counter(names).most_common()}


def words(name: str) -> list[str]:
    """The words of a name in lower case, without its numbers: fer and train for FER2013Train."""
    return re.findall(r"[^\W\d_]+", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def some(names: Sequence[object], limit: int = 5) -> str:
    rest = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(map(str, names[:limit])) + rest


def report_left_out(names: Sequence[object], why: str, noun: str = "image", level: int = logging.WARNING) -> None:
    if names:
        log.log(level, "Left out %s %s: %s.", counted(len(names), noun), why, some(names, 3))
