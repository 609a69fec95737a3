"""Reading a column of a DataFrame or an array by what its cells hold, whatever its dtype, without importing pandas."""

from datetime import UTC, date, timedelta
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

NUMBERS, DATES, DURATIONS, TEXT = "numbers", "dates", "durations", "text"
_TIME_TYPES = {DATES: "datetime64[us]", DURATIONS: "timedelta64[us]"}


class Cells(NamedTuple):
    kind: str
    values: np.ndarray
    """Of the cells that are present. Times are whole microseconds, and text is left out."""
    present: np.ndarray


def read_cells(column: Any) -> Cells:
    """A column that mixes kinds counts as text."""
    if column.dtype.kind in "biuf":
        present = np.asarray(column.notna()) if hasattr(column, "notna") else column == column
        dtype = {"f": np.float64, "u": np.uint64}.get(column.dtype.kind, np.int64)
        return Cells(NUMBERS, np.asarray(column[present], dtype), present)
    if column.dtype.kind in "Mm":
        kind = DATES if column.dtype.kind == "M" else DURATIONS
        times = np.asarray(column, _TIME_TYPES[kind])
        return Cells(kind, times[~np.isnat(times)].view(np.int64), ~np.isnat(times))
    distinct, places = distinct_values(column)
    kinds, present = set(map(_kind_of, distinct)), places >= 0
    kind = kinds.pop() if len(kinds) == 1 else TEXT
    if kind == TEXT:
        return Cells(TEXT, np.empty(0), present)
    if kind == NUMBERS:
        is_whole = all(isinstance(value, Integral) and abs(int(value)) < 2**63 for value in distinct)
        values = np.array(distinct, np.int64 if is_whole else np.float64)
    else:
        values = np.array(list(map(_in_utc, distinct)), _TIME_TYPES[kind]).view(np.int64)
    return Cells(kind, values[places[present]], present)


def distinct_values(column: Any) -> tuple[list[Any], np.ndarray]:
    """The values that occur, and each cell's place among them, which is -1 if it is missing."""
    try:
        if hasattr(column, "factorize"):
            places, distinct = column.factorize()
            return list(distinct), places
        found: dict[Any, int] = {}
        places = [-1 if _is_missing(value) else found.setdefault(value, len(found)) for value in column]
    except TypeError as error:
        raise TypeError(f"The X argument must be a table of strings, numbers and dates ({error}).") from error
    return list(found), np.array(places, int)


def as_level(value: Any) -> str | int | float:
    """A category's value as a model file can hold it."""
    if _kind_of(value) != NUMBERS:
        return str(value)
    return int(value) if isinstance(value, Integral) else float(value)


def as_number(level: str | float) -> float | None:
    """What a reader of CSV files would make of the text, in a column that held nothing but numbers."""
    if not isinstance(level, str):
        return level
    try:
        number = int(level) if level.isdecimal() else float({"true": 1, "false": 0}.get(level.lower(), level))
    except ValueError:
        return None
    return number if number == number else None


def _is_missing(value: Any) -> bool:
    return value is None or type(value).__name__ == "NAType" or value != value


def _kind_of(value: Any) -> str:
    if isinstance(value, timedelta | np.timedelta64):
        return DURATIONS
    if isinstance(value, date | np.datetime64) or type(value).__name__ == "Period":
        return DATES
    if isinstance(value, complex):
        raise ValueError("Complex data not supported.")
    return NUMBERS if isinstance(value, Real | Decimal | np.bool_) else TEXT


def _in_utc(time: Any) -> Any:
    time = getattr(time, "start_time", time)  # A period counts from its start.
    return time.astimezone(UTC).replace(tzinfo=None) if getattr(time, "tzinfo", None) else time
