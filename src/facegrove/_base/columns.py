"""Coding the columns that float32 cannot hold as they are: categories, times, and numbers with too many digits.

Each stays one column. No code depends on the target, so held-out scores are not flattered.
"""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from facegrove._base.cells import DATES, DURATIONS, NUMBERS, TEXT, as_level, as_number, distinct_values, read_cells
from facegrove._utils.model_file import stored_as

_SAMPLED_ROWS, _FEWEST_SAMPLED_ROWS, _SAMPLED_VALUES = 512, 32, 65_536
_TOLERATED_LOSS = 0.01
_MANY_LEVELS = 20


@stored_as("categories", "levels")
@dataclass(frozen=True, eq=False)
class Categories:
    """A value's code is its place in `levels`. Any other value is missing."""

    levels: list[str | int | float]

    def codes(self, column: Any, name: Any) -> np.ndarray:
        distinct, places = distinct_values(column)
        values = list(map(as_level, distinct))
        codes: dict[Any, int] = {level: code for code, level in enumerate(self.levels)}
        # The same cell of a file is read as 7 or as "7", depending on the other cells of its column.
        if not all(isinstance(value, str) for value in values):
            codes = {as_number(level): code for level, code in codes.items() if as_number(level) is not None} | codes
        found = [codes[value] if value in codes else codes.get(as_number(value), np.nan) for value in values]
        return np.array([*found, np.nan])[places]


@stored_as("ranks", "kind", "values")
@dataclass(frozen=True, eq=False)
class Ranks:
    """A value's code is the place of the nearest of the sorted training `values`."""

    kind: str
    values: np.ndarray

    def codes(self, column: Any, name: Any) -> np.ndarray:
        values, present = _read_as(self.kind, column, name)
        above = np.searchsorted(self.values, values).clip(max=len(self.values) - 1)
        below = (above - 1).clip(0)
        is_lower = (values < self.values[above]) & (values - self.values[below] <= self.values[above] - values)
        return _spread(np.where(np.isinf(values), values, np.where(is_lower, below, above)), present)


Codings = dict[int, Categories | Ranks]
"""By column number. The other columns hold plain numbers."""


def is_frame(X: Any) -> bool:
    return hasattr(X, "iloc") and X.ndim == 2


def find_codings(X: Any) -> Codings:
    """`X` is a DataFrame or an array of two axes."""
    dtypes = _dtypes(X)
    exact = {dtype for dtype in set(dtypes) if isinstance(dtype, np.dtype) and np.can_cast(dtype, np.float32)}
    plain = [place for place, dtype in enumerate(dtypes) if _is_numeric(dtype) and dtype not in exact]
    suspects = [place for place, dtype in enumerate(dtypes) if not _is_numeric(dtype)]
    if plain:
        # Sorting every column whole would take a good part of a fit's time.
        n_sampled = min(_SAMPLED_ROWS, max(_FEWEST_SAMPLED_ROWS, _SAMPLED_VALUES // len(plain)))
        rows = slice(None, None, max(1, len(X) // n_sampled))
        sample = np.sort(_numbers(X.iloc[rows] if is_frame(X) else X[rows], plain, np.float64).T)
        suspects += np.array(plain)[_is_lossy(sample) | (np.abs(sample) >= 2**24).any(axis=1)].tolist()
    codings = {place: _coding_of(*_column(X, place)) for place in sorted(suspects)}
    return {place: coding for place, coding in codings.items() if coding is not None}


def needs_coding(X: Any, codings: Codings) -> bool:
    return bool(codings) or not all(map(_is_numeric, set(_dtypes(X))))


def coded(X: Any, codings: Codings) -> np.ndarray:
    """The table as float32, with NaN for what is missing."""
    table = np.empty(X.shape, np.float32)
    is_plain = np.array([_is_numeric(dtype) and place not in codings for place, dtype in enumerate(_dtypes(X))], bool)
    with np.errstate(over="ignore"):
        if is_plain.any():
            table[:, is_plain] = _numbers(X, np.flatnonzero(is_plain).tolist(), np.float32)
        for place in np.flatnonzero(~is_plain).tolist():
            column = _column(X, place)
            table[:, place] = (
                codings[place].codes(*column) if place in codings else _spread(*_read_as(NUMBERS, *column))
            )
    return table


def _coding_of(column: Any, name: Any) -> Categories | Ranks | None:
    kind, values, _ = read_cells(column)
    if kind in (DATES, DURATIONS):
        return Ranks(kind, np.unique(values)) if len(values) else Categories([])
    if kind == TEXT or column.dtype.name == "category":
        return Categories(_levels(column, name))
    values = np.unique(values)
    is_in_range = np.abs(values).max(initial=0) <= np.finfo(np.float32).max  # Larger ones are refused later.
    return Ranks(NUMBERS, values) if is_in_range and _is_lossy(values) else None


def _levels(column: Any, name: Any) -> list[str | int | float]:
    """An ordered Categorical keeps its order. Otherwise numbers come first, by size, and then text."""
    numbers = {level: as_number(level) for level in map(as_level, distinct_values(column)[0])}
    if getattr(column.dtype, "ordered", False):
        return [level for level in map(as_level, column.dtype.categories) if level in numbers]
    words = [level for level, number in numbers.items() if number is None]
    if column.dtype.name != "category" and len(numbers) > _MANY_LEVELS and len(words) < 0.1 * len(numbers):
        warnings.warn(
            f"Column {name!r} holds numbers as text{f', beside {words[0]!r}' if words else ''}. They are taken for "
            "categories, so a new number will count as missing. Convert the column to numbers or to a category.",
            stacklevel=2,
        )
    return sorted(numbers, key=lambda level: (numbers[level] is None, numbers[level] or 0, str(level)))


def _is_lossy(ordered: np.ndarray) -> np.ndarray:
    """Whether float32 would merge more than a few of the distinct values, which are sorted along the last axis."""
    with np.errstate(over="ignore"):
        exact, rounded = ((each[..., 1:] > each[..., :-1]).sum(-1) for each in (ordered, ordered.astype(np.float32)))
    return rounded < (1 - _TOLERATED_LOSS) * exact


def _read_as(kind: str, column: Any, name: Any) -> tuple[np.ndarray, np.ndarray]:
    cells = read_cells(column)
    if cells.kind != kind and cells.present.any():
        raise ValueError(f"Column {name!r} held {kind} in training, but now holds {cells.kind}. Convert it to {kind}.")
    return cells.values, cells.present


def _spread(values: np.ndarray, present: np.ndarray) -> np.ndarray:
    column = np.full(len(present), np.nan)
    column[present] = values
    return column


def _dtypes(X: Any) -> list[Any]:
    return list(X.dtypes) if is_frame(X) else [X.dtype] * X.shape[1]


def _is_numeric(dtype: Any) -> bool:
    return dtype.kind in "biuf"


def _column(X: Any, place: int) -> tuple[Any, Any]:
    """With its name."""
    return (X.iloc[:, place], X.columns[place]) if is_frame(X) else (X[:, place], place)


def _numbers(X: Any, places: list[int], dtype: type) -> np.ndarray:
    return X.iloc[:, places].to_numpy(dtype, na_value=np.nan) if is_frame(X) else X[:, places].astype(dtype, copy=False)
