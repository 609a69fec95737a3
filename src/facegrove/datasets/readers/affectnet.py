"""AffectNet: training.csv and validation.csv, for pictures in numbered folders that mean nothing."""

import re
from collections import Counter
from contextlib import suppress
from itertools import chain
from pathlib import Path

from facegrove.datasets.classes import is_standard_class, numbered_class
from facegrove.datasets.folders.nearby import entries, is_folder
from facegrove.datasets.options import Options
from facegrove.datasets.readers.manifest import row_sample, usable_rows, use_targets
from facegrove.datasets.splits import canonical_split, split_in_name
from facegrove.datasets.table import Dataset, Sample
from facegrove.datasets.tabular.boxes import box_form, read_box
from facegrove.datasets.tabular.cells import read_lines
from facegrove.datasets.tabular.headings import heading_key, is_header
from facegrove.datasets.tabular.paths import Locator
from facegrove.datasets.tabular.repeats import listed_once
from facegrove.datasets.tabular.rows import Row, Table
from facegrove.datasets.tabular.targets import with_values
from facegrove.datasets.text import counted, log, report_left_out, some
from facegrove.errors import FacegroveError
from facegrove.faces.images import is_image_file

LAYOUT = "AffectNet as distributed"
_HEADER = "subDirectory_filePath face_x face_y face_width face_height facial_landmarks expression valence arousal"
_NO_CLASS = {"8": "none", "9": "uncertain", "10": "no face"}


def starts_table(cells: list[str]) -> bool:
    return (is_header(cells) and "subdirectoryfilepath" in map(heading_key, cells)) or _is_row(cells)


def _is_row(cells: list[str]) -> bool:
    """Some copies of validation.csv have no header. Its rows show by their landmarks."""
    return len(cells) == len(_HEADER.split()) and cells[5].count(";") > 100 and is_image_file(cells[0])


def official_tables(tables: list[Path]) -> list[Path]:
    """training.csv and validation.csv, where there are also others, such as the automatic annotations."""
    return (
        [table for table in tables if canonical_split(table.stem)]
        or [table for table in tables if split_in_name(table.stem)]
        or tables
    )


def stored_images(images: list[Path]) -> list[Path]:
    """Those that lie in numbered folders, within one called as AffectNet calls it."""
    pattern = re.compile(r"(manually|automatically)_annotated_images[/\\]\d+[/\\][^/\\]+$", re.I)
    return [image for image in images if pattern.search(str(image))]


def _image_folder(table: Path) -> Path | None:
    """The archives unpack side by side, or each into a folder of its own."""
    name = f"{'automatically' if 'automatic' in table.name.lower() else 'manually'}annotatedimages"
    for parent in table.parents[:2]:
        for wrapper in (str(parent), *(entry.path for entry in entries(parent) if "annotated" in entry.name.lower())):
            for entry in entries(wrapper):
                if heading_key(entry.name) == name and is_folder(entry):
                    return Path(entry.path, entry.name) if Path(entry.path, entry.name).is_dir() else Path(entry.path)
    return None


def read_affectnet(paths: list[Path], options: Options) -> Dataset:
    splits = {path: split_in_name(path.stem) for path in paths}
    if len(set(splits.values())) < len(paths):
        raise FacegroveError(f"AffectNet's tables overlap: {some(paths)}. Give the path of one.")
    if "validation" in splits.values() and "test" not in splits.values():
        log.info("AffectNet's test set is not public, so its validation set is read as the split 'test'.")
        splits = {path: "test" if split == "validation" else split for path, split in splits.items()}
    tables = [_table(path, options) for path in paths]
    rows = {table.path: list(usable_rows(table, table, need_label=True)) for table in tables}
    cells = [row.cells["path"] for listed in rows.values() for row in listed]
    if not cells:
        raise FacegroveError(f"{paths[0]} has no row with both an image and a label.")
    locator = Locator(paths[0], options.images or _image_folder(paths[0]))
    files = dict(zip(cells, locator.locate(cells), strict=True))
    if len(paths) > 1:  # Beside one table's images lie those of the other.
        locator.report_unlisted(list(files.values()), only_images=True)

    samples: list[Sample] = []
    for table in tables:
        use_targets(table, options)
        table.report_unused_columns("clip", has_subjects=True)
        listed, form = [], box_form(table.columns)
        for row in _with_classes(table.path, rows.pop(table.path), keep_all=bool(options.targets)):
            box, file = None, files[row.cells["path"]]
            with suppress(ValueError):
                box = read_box(row.cells, form) if form else None
            row.cells["split"] = row.cells.get("split") or splits[table.path] or ""
            listed.append(row_sample(table.path, row, locator.name(file), Path(file), box))
        samples += listed_once(with_values(listed, options.targets, table.path, is_affectnet=True), table.path)
    counts = Counter(sample.name for sample in samples)
    report_left_out([name for name, count in counts.items() if count > 1], "listed in two of AffectNet's tables")
    samples = [sample for sample in samples if counts[sample.name] == 1]
    if unboxed := [sample.name for sample in samples if sample.box is None]:
        log.info(
            "The face is searched for in %s with no usable box: %s.", counted(len(unboxed), "image"), some(unboxed, 3)
        )
    return Dataset.of(samples, LAYOUT, "AffectNet", paths)


def _table(path: Path, options: Options) -> Table:
    lines = read_lines(path, starts_table)
    first = next(lines)
    header = [(0, _HEADER.split())] if _is_row(first[1]) else []
    return Table(path, options.subject_column, chain(header, [first], lines))


def _with_classes(path: Path, rows: list[Row], keep_all: bool) -> list[Row]:
    names: dict[str, str | None] = {}
    kept, no_class = [], Counter[str]()
    for row in rows:
        if (cell := row.cells["label"]) not in names:
            is_number = not is_standard_class(cell)
            where = f"{path}, line {row.line}"
            names[cell] = None if _no_class(cell) else numbered_class(cell, "AffectNet", where) if is_number else cell
        if names[cell] or keep_all:
            row.cells["label"] = names[cell] or ""
            kept.append(row)
        else:
            no_class[_no_class(cell) or ""] += 1
    if no_class:
        counts = ", ".join(f"{count} {name}" for name, count in no_class.most_common())
        log.info("Left out %s of %s with no class: %s.", counted(no_class.total(), "row"), path.name, counts)
    return kept


def _no_class(cell: str) -> str | None:
    return _NO_CLASS.get(cell.lstrip("0"))
