"""FER2013 as one table, with each image's pixels in a cell."""

import numpy as np

from facegrove.datasets.classes import is_standard_class, numbered_class
from facegrove.datasets.options import Options
from facegrove.datasets.readers.manifest import row_sample, usable_rows, use_targets
from facegrove.datasets.table import Dataset
from facegrove.datasets.tabular.cells import as_number
from facegrove.datasets.tabular.rows import Table
from facegrove.datasets.tabular.targets import with_values
from facegrove.errors import FacegroveError

LAYOUT = "FER2013 table"
_SIDE = 48


def read_fer2013(table: Table, options: Options) -> Dataset:
    """Class numbers are checked here, and named once their counts are known."""
    path, samples = table.path, []
    use_targets(table, options)
    for row in usable_rows(table, table, need_label=not options.targets):
        where = f"{path}, line {row.line}"
        if (label := row.cells["label"]) and not is_standard_class(label):
            numbered_class(label, "FER2013", where)
            row.cells["label"] = f"{as_number(label) or 0:.0f}"
        samples.append(row_sample(path, row, f"{path.name}:{row.line}", read_pixels(row.cells["pixels"], where)))
    if not samples:
        raise FacegroveError(f"{path} has no row with both an image and a label.")
    table.report_unused_columns("clip", has_subjects="subject" in table.columns)
    return Dataset.of(with_values(samples, options.targets, path), LAYOUT, "FER2013", [path])


def read_pixels(cell: str, where: str) -> np.ndarray:
    try:
        values = np.loadtxt([cell], dtype=np.uint8, comments=None, ndmin=1)
    except ValueError as error:
        raise FacegroveError(f"{where}: pixels must be whole numbers from 0 to 255, with spaces between.") from error
    if values.size != _SIDE**2:
        raise FacegroveError(f"{where}: {values.size} pixels, where FER2013 has {_SIDE**2}. Is the file cut short?")
    return values.reshape(_SIDE, _SIDE)
