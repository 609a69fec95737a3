"""Decide whether a folder's labels are the names of its subfolders, or lie in a table."""

from pathlib import Path

from facegrove._utils.options import option
from facegrove.datasets.classes import class_key, is_standard_class
from facegrove.datasets.detection.contents import Contents
from facegrove.datasets.detection.standard_sets import several_sets
from facegrove.datasets.detection.table_kinds import Listing, is_table, listing
from facegrove.datasets.folders.folder_names import is_expression, is_meaningless, mostly
from facegrove.datasets.folders.places import find_places
from facegrove.datasets.options import Options
from facegrove.datasets.text import some
from facegrove.errors import FacegroveError


def labelling_table(contents: Contents, options: Options) -> Path | None:
    """The table to read in place of the folders, if any. Where both could be meant, the user is asked."""
    folder, images = contents.folder, contents.images
    places = find_places(folder, images)
    distinct = set(places)
    names = {name for place in distinct for name in place.names}
    if not names or options.for_tables:
        return _only_table(contents)
    in_classes = {place for place in distinct if any(map(_is_class, place.names))}
    sorted_images = {image for image, place in zip(images, places, strict=True) if place in in_classes}
    if len(sorted_images) == len(images):
        return None

    tops = sorted({place.names[0] for place in distinct if place.names})
    only_store = not in_classes and mostly(is_meaningless, names)
    rivals = _rivals(contents, sorted_images, outside=not in_classes, unreadable=not any(map(is_expression, names)))
    # Classes that the user names choose the folders, unless a table has them too.
    named = options.named_classes
    if named and named <= set(map(class_key, names)):
        rivals = {table: listed for table, listed in rivals.items() if named <= listed.classes}
    if not rivals:
        return None
    if in_classes:
        example = min(sorted_images).parent
        raise several_sets(
            folder, [f"class folders such as {example}", *(f"the images of {table}" for table in rivals)]
        )
    table, *others = rivals
    if only_store and not others and (contents.tables | contents.tables_above)[table] != "unknown":
        return table
    raise FacegroveError(
        f"The images of {folder} are listed in {some([*rivals])}, so its folders ({some(tops)}) may only store them. "
        "Give the path of a table with the columns path and label. If the folders are the classes, "
        f"name them with {option('classes')}."
    )


def _is_class(name: str) -> bool:
    return is_standard_class(name) and is_expression(name)


def _rivals(contents: Contents, sorted_images: set[Path], outside: bool, unreadable: bool) -> dict[Path, Listing]:
    """The tables that give the images other labels than their folders do. Those within the folder come first."""
    kinds = ("manifest", "AffectNet", "unknown") if unreadable else ("manifest", "AffectNet")
    for inside in (True, False)[: 1 + outside]:
        tables = contents.tables if inside else contents.tables_above
        listings = {
            table: listing(table, kind, contents.images, inside) for table, kind in tables.items() if kind in kinds
        }
        # A text file may mention an image or two, and a table elsewhere may have a few namesakes.
        rivals = {
            table: listed
            for table, listed in listings.items()
            if len(listed.images) > (0 if inside and tables[table] != "unknown" else min(20, len(contents.images) / 4))
            and listed.images.isdisjoint(sorted_images)
            and not listed.follows_folders
        }
        if rivals:
            return {table: listed for table, listed in rivals.items() if tables[table] != "unknown"} or rivals
    return {}


def _only_table(contents: Contents) -> Path | None:
    known = [table for table, kind in contents.tables.items() if kind != "unknown"]
    tables = [table for table in known if contents.tables[table] != "predictions"] or known
    if not tables and contents.images:
        tables = list(_rivals(contents, set(), outside=True, unreadable=False))
    tables = tables or list(filter(is_table, contents.tables))
    if len(tables) > 1:
        raise FacegroveError(f"{contents.folder} holds several tables. Give the path of one: {some(tables)}.")
    return next(iter(tables), None)
