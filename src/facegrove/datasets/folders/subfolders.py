"""Whether the folders beside the classes are people, or only hold images that belong together."""

import re
from collections import defaultdict
from collections.abc import Iterable

from facegrove._utils.options import option
from facegrove.datasets.classes import class_key
from facegrove.datasets.folders.folder_names import is_clip, is_id, is_kind, is_storage, mostly
from facegrove.datasets.folders.places import Place
from facegrove.datasets.text import counted, folded, log, some, spelling_key
from facegrove.errors import FacegroveError

Names = dict[Place, str]
_COUNTED = "they only count 1, 2, 3 in each class"


def subjects_and_groups(places: list[Place], class_depth: int, told: str | None) -> tuple[Names, Names]:
    """Each place's subject, or else its group. `told` is the user's word on which folders are people."""
    depths = [depth for depth in range(max(len(place.names) for place in places)) if depth != class_depth]
    levels = {depth: {place: place.names[depth] for place in places if len(place.names) > depth} for depth in depths}
    levels = {at: names for at, names in levels.items() if not mostly(is_kind, set(names.values()))} or (
        levels if told in ("inner", "outer") else {}
    )
    if told in ("inner", "outer"):
        levels = {depth: names for depth, names in levels.items() if (depth > class_depth) == (told == "inner")}
        if not levels:
            side = "inside" if told == "inner" else "around"
            raise FacegroveError(
                f"{option('subject_folders', told)} needs folders {side} the class folders, and there are none."
            )
        return next(
            (names for names in levels.values() if not mostly(_is_no_person, set(names.values()))), levels[min(levels)]
        ), {}
    levels = {depth: names for depth, names in levels.items() if not _only_wrap(names, class_depth)}
    if not levels:
        return {}, {}

    doubts = {depth: _doubt(names, class_depth, depth) for depth, names in levels.items()}
    depth = min(levels, key=lambda depth: (doubts[depth] is not None, depth))
    names, doubt = levels[depth], doubts[depth]
    # Folders of one name may be one person, even where that cannot be claimed.
    by_name = doubt in (None, _COUNTED) and not told
    if doubt is None and len(names) < len(places):
        doubt = "some images lie in none"
    listed = some(sorted(set(names.values())))
    if doubt is None and not told:
        people = counted(len(set(map(spelling_key, names.values()))), "folder name")
        log.info(
            "Taking %s for subjects: %s. If they are no people, give %s.",
            *(people, listed, option("subject_folders", "none")),
        )
        return names, {}
    if not told:
        log.warning(
            "The folders %s are not taken for subjects, since %s. The images of each stay in one fold. "
            "If the names are people's, give %s.",
            *(listed, doubt, option("subject_folders", "inner" if depth > class_depth else "outer")),
        )
    return {}, {
        place: spelling_key(name).replace("\0", "-") if by_name else place.paths[depth] for place, name in names.items()
    }


def recur_across_classes(pairs: Iterable[tuple[str, str]]) -> bool:
    """Whether half of the names, and more than one by chance, are met in a second class. Pairs are name and class."""
    classes = defaultdict(set)
    for name, label in set(pairs):
        classes[spelling_key(name)].add(class_key(label))
    recurring = sum(len(labels) > 1 for labels in classes.values())
    return 2 * recurring >= len(classes) and recurring >= min(2, len(classes))


def _only_wrap(names: Names, class_depth: int) -> bool:
    """A class's one folder, as in happy/happy_pictures, divides nothing."""
    pairs = {(place.names[class_depth], name) for place, name in names.items()}
    is_one_each = len(pairs) == len({label for label, _ in pairs})
    return is_one_each and all(folded(label) in folded(name) and not is_clip(name) for label, name in pairs)


def _is_no_person(name: str) -> bool:
    return is_clip(name) or is_storage(name)


def _doubt(names: Names, class_depth: int, depth: int) -> str | None:
    """Why the names cannot be trusted to be people's."""
    pairs = {(name, place.names[class_depth]) for place, name in names.items()}
    if not recur_across_classes(pairs):
        return "few or none recur in a second class"
    if mostly(_is_no_person, set(names.values())):
        return "they are named like clips or batches"
    # Around the classes, bare numbers do not start afresh: they are ids.
    are_ids = depth < class_depth and mostly(str.isdecimal, set(names.values()))
    return _COUNTED if not are_ids and _are_counted(pairs) else None


def _are_counted(pairs: set[tuple[str, str]]) -> bool:
    """Whether each class numbers its folders 1, 2, 3. Ids such as S1, or 001 to 020 throughout, are more than that."""
    numbered = {name: re.fullmatch(r"(\D*)(\d{1,9})", name) for name, _ in pairs}
    if mostly(is_id, numbered) or len({match and match[1] for match in numbered.values()}) > 1:
        return False
    numbers = defaultdict(set)
    for name, label in pairs:
        if not (match := numbered[name]):
            return False
        numbers[label].add(int(match[2]))
    if any(min(own) > 1 or max(own) - min(own) >= len(own) for own in numbers.values()):
        return False
    sizes = list(map(len, numbers.values()))
    are_padded = all(name.isdecimal() for name in numbered) and any(re.match(r"0\d", name) for name in numbered)
    return not (are_padded and min(sizes) >= 0.8 * max(sizes))
