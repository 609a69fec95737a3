"""Tell what kind of table a file is, and whether it labels a folder's images."""

import os
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from facegrove.datasets.classes import class_key
from facegrove.datasets.folders.folder_names import is_meaningless
from facegrove.datasets.readers import affectnet, ferplus
from facegrove.datasets.tabular.cells import TABLE_SUFFIXES, WORKBOOK_SUFFIXES, read_lines
from facegrove.datasets.tabular.headings import has_column, is_header, is_predictions
from facegrove.datasets.tabular.paths import ends_with, name_keys, written_path
from facegrove.datasets.tabular.rows import Table
from facegrove.datasets.tabular.votes import starts_votes
from facegrove.datasets.text import folded
from facegrove.errors import FacegroveError

Kind = Literal["manifest", "predictions", "pixels", "votes", "AffectNet", "unknown"]
_TEXT_SUFFIXES = (".txt", ".json", ".jsonl")
_MOST_TABLES = 50
_BYTES_SEARCHED = 2**20


def table_kind(path: Path) -> Kind:
    def is_start(cells: list[str]) -> bool:
        return is_header(cells) or starts_votes(cells) or affectnet.starts_table(cells)

    _, cells = next(read_lines(path, is_start), (0, []))
    if not cells:
        return _kind_by_name(path)
    if affectnet.starts_table(cells):
        return "AffectNet"
    if starts_votes(cells) and not has_column(cells, "label"):
        return "votes"
    if not has_column(cells, "path"):
        return "pixels"
    return "predictions" if is_predictions(cells) else "manifest"


def find_tables(files: list[Path]) -> dict[Path, Kind]:
    """The files that may hold labels. Of very many, such as one for each image, only the outermost are opened."""
    # Excel keeps a lock file, ~$name.xlsx, beside an open workbook.
    found = [
        file for file in files if file.suffix.lower() in (*TABLE_SUFFIXES, *_TEXT_SUFFIXES) and file.name[:2] != "~$"
    ]
    kinds: dict[Path, Kind] = {}
    for file in sorted(found, key=lambda file: (not is_table(file), len(file.parts)))[:_MOST_TABLES]:
        with suppress(FacegroveError, OSError):
            if file.is_file():  # Opening a pipe would wait for ever.
                kinds[file] = _kind_by_name(file)
                kinds[file] = table_kind(file)
    return kinds


def _kind_by_name(file: Path) -> Kind:
    """FER+'s tables count as such even when damaged, so that no other labels are read in their place."""
    is_votes = file.name == "fer2013new.csv" or (file.name == "label.csv" and ferplus.is_part(file.parent.name))
    return "votes" if is_votes else "unknown"


def is_table(file: Path) -> bool:
    return file.suffix.lower() in TABLE_SUFFIXES


@dataclass(frozen=True)
class Listing:
    images: frozenset[Path]
    """Those of a folder's images that a table names."""
    follows_folders: bool = False
    """Whether their labels are the names of folders that they lie in."""
    classes: frozenset[str] = frozenset()


def listing(table: Path, kind: Kind, images: list[Path], inside: bool) -> Listing:
    """A table from outside the images' folder may be another set's, so more than a file's name must fit."""
    by_name = defaultdict(list)
    for image in images:
        for key in name_keys(image.name):
            by_name[key].append(image)
    if kind == "manifest":
        with suppress(FacegroveError):
            return _listed(table, by_name, inside)
    cells = _cells(table)
    words = {word for cell in cells for part in re.split(r"[/\\]", cell) for word in (part, *part.split())}
    # Any table holds short numbers, so they count as file names only where it is about labels.
    if not (inside and (re.search("label|annot|truth", table.name, re.I) or has_column(list(words), "label"))):
        words = {word for word in words if len(word) > 3}
    mentioned = {image for word in words for image in by_name.get(word, ())}
    folders = {image.parent for image in mentioned if not is_meaningless(image.parent.name)}
    classes = set(map(class_key, cells))
    return Listing(frozenset(mentioned), bool(folders) and {class_key(each.name) for each in folders} <= classes)


def _listed(table: Path, by_name: dict[str, list[Path]], inside: bool) -> Listing:
    by_path = {str(image): [image] for images in by_name.values() for image in images}
    by_end = defaultdict(list)
    for key, images in by_name.items():
        for image in images if len(images) > 1 else ():
            by_end[folded(image.parent.name), key].append(image)
    listed, agreeing, classes = set(), set(), set()
    for row in Table(table):
        path, label = written_path(row.cells["path"]), class_key(row.cells["label"])
        *folders, name = folded(path).split("/")
        fits = by_path.get(os.path.normpath(table.parent / path)) or by_name.get(name, [])
        if len(fits) > 1 and folders:
            fits = [
                image
                for image in by_end.get((folders[-1], name), ())
                if ends_with(str(image), "/".join([*folders[-3:], name]))
            ]
        elif len(fits) > 1 and inside:
            fits = [next((image for image in fits if class_key(image.parent.name) == label), fits[0])]
        if len(fits) != 1 or not (inside or _leads_to(table, path, fits[0])):
            continue
        listed.add(fits[0])
        classes.add(label)
        if label in map(class_key, fits[0].parts[-4:-1]):
            agreeing.add(fits[0])
    return Listing(frozenset(listed), len(agreeing) > 0.9 * len(listed), frozenset(classes))


def _leads_to(table: Path, written: str, image: Path) -> bool:
    with suppress(OSError, ValueError):
        return (table.parent / written).samefile(image)
    return ends_with(str(image), written)


def _cells(table: Path) -> set[str]:
    """The cells at the start of a table that cannot be read as a manifest."""
    text = ""
    with suppress(FacegroveError, OSError):
        if table.suffix.lower() in WORKBOOK_SUFFIXES:
            text = "\n".join(",".join(cells) for _, cells in read_lines(table, any))
        else:
            with table.open("rb") as file:
                text = file.read(_BYTES_SEARCHED).replace(b"\0", b"").decode(errors="replace")
    return set(map(folded, re.split(r'[,;|"\t\r\n]', text)))
