"""Find the standard sets in a folder, and make sure that no second set is dropped."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from facegrove.datasets.classes import is_standard_class
from facegrove.datasets.detection.contents import Contents
from facegrove.datasets.detection.table_kinds import listing
from facegrove.datasets.names import standard_name
from facegrove.datasets.options import Options
from facegrove.datasets.readers import affectnet, ckplus, coded, ferplus, rafdb
from facegrove.datasets.readers.fer2013 import read_fer2013
from facegrove.datasets.table import Dataset
from facegrove.datasets.tabular.rows import Table
from facegrove.datasets.text import counted, log, report_left_out, some
from facegrove.errors import FacegroveError


@dataclass(frozen=True)
class Found:
    name: str
    root: Path
    images: list[Path]
    read: Callable[[], Dataset]


def read_standard_set(contents: Contents, options: Options) -> Dataset | None:
    folder, found = contents.folder, list(_find(contents, options))
    pixels = contents.tables_of("pixels")
    # Beside class folders, FER2013's table is their source. Anywhere else it is a set of its own.
    if len(pixels) == 1 and not contents.tables_of("votes") and (found or not contents.images_in(pixels[0].parent)):
        found.append(
            Found("FER2013", pixels[0], [], lambda: read_fer2013(Table(pixels[0], options.subject_column), options))
        )
    if not found:
        return None
    own = {image for each in found for image in each.images}
    others = [image for image in contents.images if image not in own]
    sets = [f"{each.name} in {each.root}" for each in found] + _other_sets(contents, found, others)
    if len(sets) > 1:
        raise several_sets(folder, sets)
    dataset = found[0].read()
    report_left_out([image.relative_to(folder) for image in others], f"not named or placed as in {found[0].name}")
    return dataset


def several_sets(folder: Path, sets: list[str]) -> FacegroveError:
    return FacegroveError(
        f"{folder} holds more than one set: {'; '.join(sets[:10])}. Point at one, or list their images in one manifest."
    )


def _find(contents: Contents, options: Options) -> Iterator[Found]:
    folder, images = contents.folder, contents.images
    if tables := affectnet.official_tables(contents.tables_of("AffectNet") or _affectnet_above(contents)):
        own = affectnet.stored_images(images) or [
            image for image in images if image.parent.name.isdecimal() and not standard_name(image.name).known_as
        ]
        if own or not images or options.images:
            yield Found("AffectNet", tables[0].parent, own, partial(affectnet.read_affectnet, tables, options))
            own_images = set(own)
            images = [image for image in images if image not in own_images]
    elif not contents.tables_of("manifest") and (stored := affectnet.stored_images(images)):
        raise FacegroveError(
            f"{stored[0].parents[1]} holds AffectNet's images, but its training.csv and validation.csv are missing."
        )
    lists = rafdb.find_lists(folder, contents.others)
    for path in lists:
        own = contents.images_in(path.parents[1])
        # The compound emotions come in the same download, and are numbered in another way.
        if path.parents[1].name.lower() != "compound" or len(lists) == 1:
            compound = contents.images_in(path.parents[2] / "compound") if len(lists) > 1 else []
            yield Found("RAF-DB", path.parents[1], own + compound, partial(_read_rafdb, path, folder, compound))
    for tree, frames in ckplus.find_trees(images).items():
        yield Found("CK+", tree, frames, partial(ckplus.read_ckplus, folder, tree, frames, options.neutral))
    for name, own in coded.find_coded_sets(folder, images).items():
        yield Found(name, _common_folder(own), own, partial(coded.read_coded_names, folder, own, name))
    if found := find_ferplus(contents, images, options):
        yield found


def _affectnet_above(contents: Contents) -> list[Path]:
    if not affectnet.stored_images(contents.images[:1]):
        return []
    return [table for table, kind in contents.tables_above.items() if kind == "AffectNet"]


def _read_rafdb(path: Path, folder: Path, compound: list[Path]) -> Dataset:
    if compound:
        log.warning("Reading RAF-DB's basic emotions, not the %s of compound ones.", counted(len(compound), "image"))
    return rafdb.read_rafdb(path, folder)


def find_ferplus(contents: Contents, images: list[Path], options: Options) -> Found | None:
    folder, votes = contents.folder, contents.tables_of("votes")
    own = [image for image in images if standard_name(image.name).known_as == "FER+"]
    if any(is_standard_class(name) for name in {image.parent.name for image in own}):
        return None
    in_parts = any(map(ferplus.is_part, {image.parent.name for image in own}))
    if own and (votes or in_parts):
        votes += [table for table, kind in contents.tables_above.items() if kind == "votes"]
        if not votes and contents.tables_of("manifest"):
            return None
        return Found(
            "FER+", _common_folder(own), own, partial(ferplus.read_with_images, folder, votes, own, options.targets)
        )
    if not votes:
        return None
    whole = [table for table in votes if not ferplus.is_part(table.parent.name)]
    pixels = contents.tables_of("pixels")
    pixels = [table for table in pixels if table.stem.lower() in ("fer2013", "icml_face_data")][:1] or pixels
    if len(whole) == len(pixels) == 1:
        return Found("FER+", whole[0], [], partial(ferplus.read_with_pixels, whole[0], pixels[0], options.targets))
    if images:
        return None
    if len(whole) > 1 or (whole and pixels):
        raise FacegroveError(
            f"{folder} holds several tables. Keep one of votes and one of pixels: {some(whole + pixels)}."
        )
    raise missing_faces(votes[0])


def missing_faces(votes: Path) -> FacegroveError:
    return FacegroveError(
        f"{votes} holds FER+'s votes, but the faces are missing. Put fer2013.csv beside fer2013new.csv, "
        "or the images in FER2013Train, FER2013Valid and FER2013Test."
    )


def _common_folder(images: list[Path]) -> Path:
    return Path(os.path.commonpath(list({image.parent for image in images})))


def _other_sets(contents: Contents, found: list[Found], others: list[Path]) -> list[str]:
    """The folders whose images are more than strays or illustrations."""
    above = {folder for each in found for folder in (each.root, *each.root.parents)}
    own_folders = {image.parent for each in found for image in each.images}
    by_top = defaultdict(list)
    for image in others:
        if image.parent not in own_folders:
            top = next((folder for folder in reversed(image.parents) if folder not in above), image.parent)
            by_top[top].append(image)
    manifests = contents.tables_of("manifest") if by_top else []
    listed = {image for table in manifests for image in listing(table, "manifest", others, inside=True).images}
    many = max(10, sum(len(each.images) for each in found) / 4)
    return [
        f"{counted(len(images), 'image')} in {top}"
        for top, images in by_top.items()
        if len(images) >= many
        or len({image.parent for image in images}) > 1
        or any(
            image in listed or is_standard_class(image.parent.name) or standard_name(image.name).known_as
            for image in images
        )
    ]
