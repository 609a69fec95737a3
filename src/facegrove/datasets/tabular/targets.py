"""The numbers that a model is to learn, from the columns that the user names."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from facegrove.datasets.table import Sample
from facegrove.datasets.tabular.cells import as_number
from facegrove.datasets.tabular.headings import heading_key, named_column
from facegrove.datasets.tabular.rows import NO_VALUE
from facegrove.datasets.text import report_left_out
from facegrove.errors import FacegroveError

_AFFECTNET_NONE = -2


def target_headings(headings: list[str], targets: Sequence[str], path: Path) -> list[str]:
    found = [headings[named_column(headings, target, "target", str(path))] for target in targets]
    if len(set(found)) < len(found):
        raise FacegroveError(f"The targets {', '.join(targets)} name a column of {path} twice.")
    return found


def with_values(samples: list[Sample], targets: Sequence[str], path: Path, is_affectnet: bool = False) -> list[Sample]:
    """One table's samples, less those that lack a value. With no targets they stay as they are."""
    if not (targets and samples):
        return samples
    headings = target_headings(list(samples[0].columns), targets, path)
    columns = [_numbers(samples, heading, path, is_affectnet) for heading in headings]
    kept, lacking = [], []
    for sample, values in zip(samples, zip(*columns, strict=True), strict=True):
        if None in values:
            lacking.append(f"line {sample.line}")
        else:
            kept.append(replace(sample, values=values))
    report_left_out(lacking, f"of {path} with no {' or no '.join(headings)}", "row")
    return kept


def _numbers(samples: list[Sample], heading: str, path: Path, is_affectnet: bool) -> list[float | None]:
    cells = [sample.columns[heading] for sample in samples]
    numbers = [as_number(cell.removesuffix("%")) for cell in cells]
    for sample, cell, number in zip(samples, cells, numbers, strict=True):
        if number is None and cell.lower() not in NO_VALUE | {"none", "."}:
            raise FacegroveError(
                f"{path}, line {sample.line}: {cell[:40]!r} under {heading!r} is not a number. "
                "Write it without units or thousands separators, or leave the cell blank."
            )
    if doubtful := _may_be_thousands(cells):
        raise FacegroveError(
            f"{path}, line {samples[cells.index(doubtful)].line}: {doubtful!r} under {heading!r} may have decimals "
            "or thousands. Write the column with decimal points, and without thousands separators."
        )
    if is_affectnet and heading_key(heading) in ("valence", "arousal"):
        return [None if number == _AFFECTNET_NONE else number for number in numbers]
    return numbers


def _may_be_thousands(cells: list[str]) -> str | None:
    """A cell such as 1,250, where its mark shows nowhere as a decimal one, and other cells reach the hundreds."""
    if any(re.fullmatch(r"-?[1-9]\d\d([.,]\d\d?)?", cell) for cell in cells):
        for mark in ",.":
            marked = [cell for cell in cells if mark in cell]
            if marked and all(re.fullmatch(r"-?[1-9]\d?[.,]\d{3}", cell) for cell in marked):
                return marked[0]
    return None
