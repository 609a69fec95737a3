"""A table that lists image files with their labels, and perhaps subjects, splits and folds."""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from facegrove.datasets.classes import canonical_class
from facegrove.datasets.paths import locate
from facegrove.datasets.rows import Row
from facegrove.datasets.splits import canonical_split
from facegrove.datasets.table import Dataset, Sample
from facegrove.datasets.text import folded, report_left_out
from facegrove.errors import FacegroveError


def read_manifest(path: Path, rows: Iterable[Row]) -> Dataset:
    rows = list(rows)
    files = locate([row.cells["path"] for row in rows], path.parent)
    if not any(map(os.path.isfile, files)):
        raise FacegroveError(
            f"None of the files that {path} lists exists. Line {rows[0].line} leads to {files[0]}; "
            "paths start from the manifest's folder."
        )
    samples = []
    for row, file in zip(rows, files, strict=True):
        name = file.relative_to(path.parent) if file.is_relative_to(path.parent) else file
        samples.append(row_sample(path, row, name.as_posix(), file))
    return Dataset.of(listed_once(samples, path), "manifest", files=[path])


def row_sample(path: Path, row: Row, name: str, source: Path | np.ndarray) -> Sample:
    subject, split, fold = (row.cells.get(column) or None for column in ("subject", "split", "fold"))
    if split and not canonical_split(split):
        raise FacegroveError(
            f"{path}, line {row.line}: the split {split!r} is not train, validation or test. "
            "If the column holds folds, call it 'fold'."
        )
    return Sample(name, source, row.cells["label"], subject, split and canonical_split(split), fold, row.line)


def listed_once(samples: list[Sample], path: Path) -> list[Sample]:
    """Drop rows that repeat an earlier one, and refuse two rows that disagree about a file."""
    firsts: dict[str, Sample] = {}
    repeats = []
    for sample in samples:
        first = firsts.setdefault(sample.name, sample)
        if first is sample:
            continue
        for column in ("label", "subject", "split", "fold"):
            values = [getattr(listed, column) or "" for listed in (first, sample)]
            if len({folded(canonical_class(value)) for value in values}) > 1:
                raise FacegroveError(
                    f"{path}, lines {first.line} and {sample.line}: {sample.name} is listed twice, "
                    f"with the {column} {values[0]!r} and {values[1]!r}."
                )
        repeats.append(f"line {sample.line}")
    report_left_out(repeats, f"of {path}", "repeated row")
    return list(firsts.values())
