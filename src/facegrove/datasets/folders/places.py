"""The folders above each image, and which of them is its split or its class."""

import os
from collections import defaultdict
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from facegrove._utils.options import option
from facegrove.datasets.classes import canonical_class, class_key, is_standard_class
from facegrove.datasets.folders.folder_names import is_expression, is_no_class, mostly
from facegrove.datasets.options import Options
from facegrove.datasets.splits import split_folders
from facegrove.datasets.text import folded, log, some, spelling_key
from facegrove.errors import FacegroveError

_MOST_CLASS_NUMBERS = 12


@dataclass(frozen=True, eq=False)
class Place:
    """A folder that holds images."""

    split: str | None
    names: tuple[str, ...]
    """The folders that lead to it, less the split and those that only wrap the set."""
    paths: tuple[str, ...]
    """The path of each of those within the set."""


def find_places(folder: Path, images: list[Path]) -> list[Place]:
    """Each image's place."""
    parents = [str(image).rpartition(os.sep)[0] + os.sep for image in images]
    parts = {parent: list(Path(parent).parts[len(folder.parts) :]) for parent in dict.fromkeys(parents)}
    levels = defaultdict(set)
    for names in parts.values():
        for depth, name in enumerate(names):
            levels[depth].add(name)
    splits = {depth: split_folders(names) for depth, names in levels.items()}

    split_of, kept = {}, {}
    for parent, names in parts.items():
        at = next((depth for depth, name in enumerate(names) if name in splits[depth]), None)
        split_of[parent] = None if at is None else splits[at][names[at]]
        # An archive often unpacks into a folder of its own name, as train/train.
        doubled = {
            depth for depth in range(1, len(names)) if names[depth] == names[depth - 1] and names[depth].isalpha()
        }
        kept[parent] = [depth for depth in range(len(names)) if depth != at and depth not in doubled]
    for wrappers in count():
        tops = {parts[parent][depths[wrappers]] for parent, depths in kept.items() if len(depths) > wrappers}
        if len(tops) != 1 or _is_class(tops.pop(), parts):
            break
    places = {
        parent: Place(
            split_of[parent],
            tuple(names[depth] for depth in kept[parent][wrappers:]),
            tuple("/".join(names[: depth + 1]) for depth in kept[parent][wrappers:]),
        )
        for parent, names in parts.items()
    }
    return [places[parent] for parent in parents]


def _is_class(name: str, parts: dict[str, list[str]]) -> bool:
    """A lone folder with a class's name is no wrapper, unless classes lie within it, as in Joy/happy and Joy/sad."""
    return (
        is_standard_class(name)
        and len({names[-1] for names in parts.values() if names and is_standard_class(names[-1])}) < 2
    )


def class_depth(folder: Path, places: list[Place], options: Options) -> int:
    """Which of the places' names is the class."""
    levels: dict[int, set[str]] = defaultdict(set)
    for place in places:
        for depth, name in enumerate(place.names):
            levels[depth].add(name)
    if options.named_classes:
        for depth in sorted(levels):
            if options.named_classes <= set(map(class_key, levels[depth])):
                return depth
    if (standard := _standard_depth(folder, places)) is not None:
        return standard
    depths = [depth for depth in sorted(levels) if options.subject_folders != "outer" or depth > 0] or [0]
    if options.subject_folders == "inner":
        depths = depths[:-1] or depths
    expressions = {depth: sum(map(is_expression, levels[depth])) / len(levels[depth]) for depth in depths}
    if max(expressions.values()) >= 1 / 4:
        return max(depths, key=expressions.__getitem__)
    outer, *inner = [depth for depth in depths if not _cannot_be_classes(levels[depth])] or depths[:1]
    if inner and not options.subject_folders:
        _check_order(folder, places, outer, inner[0])
    return outer


def _standard_depth(folder: Path, places: list[Place]) -> int | None:
    found: dict[int, list[Place]] = defaultdict(list)
    for place in places:
        for depth, name in enumerate(place.names):
            if is_standard_class(name):
                found[depth].append(place)
    # One such name proves little: Joy is also a person.
    depths = [at for at in sorted(found) if len({canonical_class(place.names[at]) for place in found[at]}) > 1]
    if not depths:
        return None
    best = max(depths, key=lambda depth: len(found[depth]))
    covered = set(found[best])
    for depth in depths:
        if others := [place for place in found[depth] if place not in covered]:
            first, second = found[best][0], others[0]
            where = "at two depths" if bool(first.split) == bool(second.split) else "both inside and outside its splits"
            raise FacegroveError(
                f"{folder} has class folders {where}, such as {first.paths[best]} and {second.paths[depth]}. "
                "Point at one set."
            )
    return best


def _cannot_be_classes(names: set[str]) -> bool:
    numbers = [name for name in names if name.isdecimal()]
    are_ids = len(numbers) > _MOST_CLASS_NUMBERS or any(len(name) > 2 for name in numbers)
    return mostly(is_no_class, names) or (are_ids and mostly(str.isdecimal, names))


def _check_order(folder: Path, places: list[Place], outer: int, inner: int) -> None:
    """Where the inner names recur in the outer folders, either may be the classes."""
    within = defaultdict(set)
    for place in places:
        if len(place.names) > inner:
            within[spelling_key(place.names[inner])].add(folded(place.names[outer]))
    if len(within) < 2 or not mostly(lambda name: len(within[name]) > 1, within):
        return
    outers, inners = (sorted({place.names[at] for place in places if len(place.names) > at}) for at in (outer, inner))
    if len(outers) >= len(inners):
        raise FacegroveError(
            f"In {folder}, the classes may be {some(outers)} or {some(inners)}. Say which folders are the people "
            f"with {option('subject_folders', 'outer')} or inner, or name the classes with {option('classes')}."
        )
    log.warning(
        "Taking %s for the classes. If they are people, give %s.", some(outers), option("subject_folders", "outer")
    )
