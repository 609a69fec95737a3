"""FER2013 as one table, with each image's pixels in a cell."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from facegrove.datasets.classes import is_standard_class, numbered_class
from facegrove.datasets.readers.manifest import row_sample
from facegrove.datasets.rows import Row
from facegrove.datasets.table import Dataset
from facegrove.errors import FacegroveError

_SIDE = 48


def read_fer2013(path: Path, rows: Iterable[Row]) -> Dataset:
    samples = []
    for row in rows:
        where = f"{path}, line {row.line}"
        if not is_standard_class(row.cells["label"]):
            row.cells["label"] = numbered_class(row.cells["label"], "FER2013", where)
        samples.append(row_sample(path, row, f"{path.name}:{row.line}", _pixels(row.cells["pixels"], where)))
    return Dataset.of(samples, "FER2013 table", "FER2013", [path])


def _pixels(cell: str, where: str) -> np.ndarray:
    try:
        values = np.loadtxt([cell], dtype=np.uint8, comments=None, ndmin=1)
    except ValueError as error:
        raise FacegroveError(f"{where}: pixels must be whole numbers from 0 to 255, with spaces between.") from error
    if values.size != _SIDE**2:
        raise FacegroveError(f"{where}: {values.size} pixels, where FER2013 has {_SIDE**2}. Is the file cut short?")
    return values.reshape(_SIDE, _SIDE)
