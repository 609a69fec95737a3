"""Scores for each value of a column."""

import re
from collections.abc import Sequence
from typing import Any

from facegrove._utils.options import option
from facegrove.datasets.table import Dataset, Sample
from facegrove.datasets.text import folded, some
from facegrove.errors import FacegroveError
from facegrove.evaluation.outcomes import Outcomes

_FIELDS = ("label", "subject", "group", "fold")


def _cells(sample: Sample) -> dict[str, str]:
    return {name: value for name in _FIELDS if (value := getattr(sample, name))}


def choose_columns(dataset: Dataset, by: str | Sequence[str]) -> tuple[str, ...]:
    """The headings as the set spells them. One that it lacks is refused before any picture is read."""
    headings = dict.fromkeys(heading for sample in dataset.samples for heading in _cells(sample))
    known = {folded(heading): heading for heading in headings}
    chosen = []
    for given in [by] if isinstance(by, str) else by:
        for name in [given] if folded(given) in known else given.split(","):
            if folded(name) not in known:
                raise FacegroveError(
                    f"{option('by')} needs a column, and the set has none called {name.strip()!r}. "
                    f"It has {some(list(known.values()), 30)}."
                )
            chosen.append(known[folded(name)])
    return tuple(dict.fromkeys(chosen))


def breakdown(outcomes: Outcomes, column: str) -> dict[str, dict[str, Any]]:
    """Values that differ only in case or spacing are one. Faces with no value come last, under the empty text."""
    spellings: dict[str, str] = {}

    def value(sample: Sample) -> str:
        cell = next((cell for heading, cell in _cells(sample).items() if folded(heading) == folded(column)), "")
        return spellings.setdefault(folded(cell), cell)

    parts = outcomes.split_by(value)
    return {name: parts[name].scores() for name in sorted(parts, key=_natural_order)}


def _natural_order(value: str) -> tuple[bool, list[str | float]]:
    """Numbers go by size: 9 before 10, and -45 before -30."""
    parts = re.split(r"((?:^-)?\d+(?:\.\d+)?)", folded(value))
    return not value, [float(part) if place % 2 else part for place, part in enumerate(parts)]
