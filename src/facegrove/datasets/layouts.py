"""Recognise the layout at a path, and hand it to its reader."""

from itertools import chain
from pathlib import Path

from facegrove.datasets.readers import rafdb
from facegrove.datasets.readers.ckplus import read_ckplus
from facegrove.datasets.readers.coded import read_coded_names
from facegrove.datasets.readers.fer2013 import read_fer2013
from facegrove.datasets.readers.folders import read_class_folders
from facegrove.datasets.readers.manifest import read_manifest
from facegrove.datasets.rows import TABLE_SUFFIXES, read_rows
from facegrove.datasets.table import Dataset
from facegrove.datasets.text import counted, log, some
from facegrove.errors import FacegroveError
from facegrove.faces.images import image_files

_LABEL_FOLDERS = ("Emotion", "EmoLabel")


def read_layout(path: Path, neutral: bool) -> Dataset:
    if path.is_dir():
        return _read_folder(path, neutral)
    if not path.exists():
        raise FacegroveError(f"{path} does not exist.")
    if path.name == rafdb.LIST_NAME:
        return rafdb.read_rafdb(path, path.parents[1])
    if path.suffix.lower() in (*TABLE_SUFFIXES, ".txt"):
        return _read_table(path)
    raise FacegroveError(f"{path} is not a data set. Give a folder (unpack an archive first), or a CSV or Excel file.")


def _read_folder(folder: Path, neutral: bool) -> Dataset:
    images = list(image_files(folder))
    if not images and folder.name in _LABEL_FOLDERS:
        return _read_folder(folder.parent, neutral)
    if listing := rafdb.find_list(folder):
        return rafdb.read_rafdb(listing, folder)

    dataset = read_ckplus(folder, images, neutral) or read_coded_names(folder, images)
    if dataset is not None:
        return dataset
    tables = _tables(folder, "*")
    if dataset := read_class_folders(folder, images):
        if tables:
            log.warning("Reading the folders, not %s. To use a manifest, give its path.", some(tables))
        return dataset

    tables = tables or _tables(folder, "*/*")
    if len(tables) == 1:
        log.info("Reading %s.", tables[0])
        return _read_table(tables[0])
    if tables:
        raise FacegroveError(f"{folder} holds several tables. Give the path of one: {some(tables)}.")
    if images:
        raise FacegroveError(
            f"{folder} holds {counted(len(images), 'image')} but no labels. "
            "Put them in one folder a class, or list them in a CSV file with the columns path and label."
        )
    raise FacegroveError(f"{folder} holds no images.")


def _tables(folder: Path, pattern: str) -> list[Path]:
    # Excel keeps a lock file, ~$name.xlsx, beside an open workbook.
    files = (path for path in folder.glob(pattern) if not path.name.startswith((".", "~$")))
    return sorted(path for path in files if path.suffix.lower() in TABLE_SUFFIXES)


def _read_table(path: Path) -> Dataset:
    rows = read_rows(path)
    first = next(rows, None)
    if first is None:
        raise FacegroveError(f"{path} has no row with both an image and a label.")
    reader = read_manifest if "path" in first.cells else read_fer2013
    return reader(path, chain([first], rows))
