"""Scores for each value of a column."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from facegrove.datasets.columns import column_values
from facegrove.datasets.table import Dataset
from facegrove.datasets.text import choices, folded
from facegrove.evaluation.outcomes import Outcomes

Values = Mapping[str, str | None]
"""A column's cells, by the sample's name."""


def read_columns(dataset: Dataset, by: str | Sequence[str]) -> dict[str, Values]:
    names = [sample.name for sample in dataset.samples]
    return {column: dict(zip(names, column_values(dataset, column), strict=True)) for column in choices(by)}


def breakdown(outcomes: Outcomes, values: Values) -> dict[str, dict[str, Any]]:
    """Faces with no value come last, under the empty text."""
    parts = outcomes.split_by(lambda sample: values.get(sample.name) or "")
    return {value: parts[value].scores() for value in sorted(parts, key=natural_order)}


def natural_order(value: str) -> tuple[bool, list[str | float]]:
    """Numbers go by size: 9 before 10, and -45 before -30."""
    parts = re.split(r"((?:^-)?\d+(?:\.\d+)?)", folded(value))
    return not value, [float(part) if place % 2 else part for place, part in enumerate(parts)]
