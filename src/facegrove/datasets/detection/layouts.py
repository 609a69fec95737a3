"""Recognise the layout at a path, and hand it to its reader."""

from dataclasses import replace
from pathlib import Path

from facegrove.datasets.detection.contents import Contents
from facegrove.datasets.detection.label_source import labelling_table
from facegrove.datasets.detection.standard_sets import find_ferplus, missing_faces, read_standard_set
from facegrove.datasets.detection.table_kinds import find_tables, is_table, table_kind
from facegrove.datasets.folders.nearby import entries
from facegrove.datasets.options import NoLabelsError, Options
from facegrove.datasets.readers import affectnet, rafdb
from facegrove.datasets.readers.fer2013 import read_fer2013
from facegrove.datasets.readers.folders import read_class_folders
from facegrove.datasets.readers.manifest import read_manifest
from facegrove.datasets.readers.unlabelled import read_unlabelled
from facegrove.datasets.table import Dataset
from facegrove.datasets.tabular.cells import TABLE_SUFFIXES
from facegrove.datasets.tabular.rows import Table
from facegrove.datasets.text import counted, log, report_left_out, some
from facegrove.errors import FacegroveError
from facegrove.faces.images import report_passed_over

_LABEL_FOLDERS = ("Emotion", "EmoLabel")


def read_layout(path: Path, options: Options) -> Dataset:
    if path.is_dir():
        return _read_folder(path, options)
    if not path.exists():
        raise FacegroveError(f"{path} does not exist.")
    if path.name == rafdb.LIST_NAME:
        return rafdb.read_rafdb(path, path.parents[1])
    if path.suffix.lower() in (*TABLE_SUFFIXES, ".txt"):
        return _read_table(path, options, alone=True)
    raise FacegroveError(f"{path} is not a data set. Give a folder (unpack an archive first), or a CSV or Excel file.")


def _read_folder(folder: Path, options: Options) -> Dataset:
    contents = Contents(folder)
    if not contents.images and folder.name in _LABEL_FOLDERS:
        return _read_folder(folder.parent, options)
    try:
        dataset = _read_contents(contents, options)
    except NoLabelsError:
        if options.need_labels or options.targets or not contents.images:
            raise
        dataset = read_unlabelled(folder, contents.images)
    _report_unread(contents, dataset)
    return dataset


def _read_contents(contents: Contents, options: Options) -> Dataset:
    folder = contents.folder
    dataset = None if options.for_tables and contents.tables_of("manifest") else read_standard_set(contents, options)
    if dataset is None and (table := labelling_table(contents, options)):
        dataset = _read_found_table(table, contents, options)
    if dataset is None:
        dataset = read_class_folders(folder, contents.images, options)
    if dataset is None and contents.images:
        raise NoLabelsError(
            f"{folder} holds {counted(len(contents.images), 'image')} but no labels. "
            "Put them in one folder a class, or list them in a CSV file with the columns path and label."
        )
    if dataset is None:
        report_passed_over(contents.others)
        raise FacegroveError(f"{folder} holds no images.")
    return dataset


def _report_unread(contents: Contents, dataset: Dataset) -> None:
    folder, read = contents.folder, set(dataset.files)
    unread = [file for file in contents.others if file not in read]
    known_tables = set(filter(is_table, contents.tables))
    if tables := [file.relative_to(folder) for file in unread if file in known_tables]:
        log.warning("Reading %s, not %s. To use a table, give its path.", dataset.layout, some(tables))
    report_passed_over([file for file in unread if file not in known_tables])


def _read_found_table(table: Path, contents: Contents, options: Options) -> Dataset:
    """The table's samples, less those of other folders if it lies outside this one."""
    log.info("Reading %s.", table)
    folder, outside = contents.folder, table not in contents.tables
    if outside and not options.images:
        options = replace(options, images=folder)
    dataset = _read_table(table, options, alone=False)
    sources = {sample.source for sample in dataset.samples if isinstance(sample.source, Path)}
    if outside:
        elsewhere = {sample.name for sample in dataset.samples if not Path(str(sample.source)).exists()}
        report_left_out(sorted(elsewhere), f"of {table} not found in {folder}")
        dataset = dataset.with_samples(sample for sample in dataset.samples if sample.name not in elsewhere)
    used = {source.parent for source in sources}
    apart = [image.relative_to(folder) for image in contents.images if image.parent not in used]
    report_left_out(apart, f"in folders that {table.name} does not use")
    return dataset


def _read_table(path: Path, options: Options, alone: bool) -> Dataset:
    """`alone` is false where the caller reports the files around the table."""
    kind = table_kind(path)
    if kind == "votes":
        return _read_votes(path, options)
    if kind == "AffectNet":
        dataset = affectnet.read_affectnet([path], options)
        _mention_beside(path, "AffectNet", "the whole of AffectNet")
        return dataset
    table = Table(path, options.subject_column)
    if "path" not in table.columns:
        _mention_beside(path, "votes", "FER+'s labels")
        return read_fer2013(table, options)
    return read_manifest(table, options, alone)


def _mention_beside(path: Path, kind: str, gain: str) -> None:
    beside = find_tables([Path(entry.path) for entry in entries(path.parent) if entry.name != path.name])
    if others := [table.name for table in beside if beside[table] == kind]:
        log.info("Not using %s. For %s, give the path of the folder.", some(others), gain)


def _read_votes(path: Path, options: Options) -> Dataset:
    contents = Contents(options.images or path.parent)
    contents.tables = {table: kind for table, kind in contents.tables.items() if kind != "votes"} | {path: "votes"}
    if not (found := find_ferplus(contents, contents.images, options)):
        raise missing_faces(path)
    return found.read()
