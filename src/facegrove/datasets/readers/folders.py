"""Class folders, with or without folders for splits and subjects."""

from collections import defaultdict
from pathlib import Path

from facegrove.datasets.classes import canonical_class, is_standard_class
from facegrove.datasets.splits import canonical_split
from facegrove.datasets.table import Dataset, Sample
from facegrove.datasets.text import report_left_out
from facegrove.errors import FacegroveError

Folders = tuple[str, ...]


def split_and_folders(folder: Path, images: list[Path]) -> list[tuple[str | None, Folders]]:
    """For each image, its split and the other folders above it, less those that only wrap the set."""
    places = [image.parts[len(folder.parts) : -1] for image in images]
    distinct = set(places)
    splits = {place: next(filter(None, map(canonical_split, place)), None) for place in distinct}
    rest = {place: tuple(name for name in place if not canonical_split(name)) for place in distinct}
    while len(tops := {names[0] for names in rest.values() if names}) == 1 and not is_standard_class(tops.pop()):
        rest = {place: names[1:] for place, names in rest.items()}
    return [(splits[place], rest[place]) for place in places]


def read_class_folders(folder: Path, images: list[Path]) -> Dataset | None:
    places = split_and_folders(folder, images)
    if not any(names for _, names in places):
        return None
    depth = _class_depth(folder, sorted({names for _, names in places}))

    samples, loose = [], []
    for image, (split, names) in zip(images, places, strict=True):
        name = "/".join(image.parts[len(folder.parts) :])
        if len(names) > depth:
            if names[depth].isspace():
                raise FacegroveError(f"{name!r} in {folder} lies in a class folder whose name is blank. Rename it.")
            subject = next(iter(names[:depth] + names[depth + 1 :]), None)
            samples.append(Sample(name, image, names[depth], subject, split))
        else:
            loose.append(name)
    report_left_out(loose, "outside the class folders")
    return Dataset.of(samples, "split and class folders" if any(split for split, _ in places) else "class folders")


def _class_depth(folder: Path, places: list[Folders]) -> int:
    """Classes are the outermost folders, unless standard names show that they lie deeper, as in alice/happy."""
    found: dict[int, dict[str, str]] = defaultdict(dict)
    for names in places:
        for depth, name in enumerate(names):
            if is_standard_class(name):
                found[depth].setdefault(canonical_class(name), "/".join(names[: depth + 1]))
    # One such name proves little: Joy is also a person.
    examples = [next(iter(classes.values())) for classes in found.values() if len(classes) > 1]
    if len(examples) > 1:
        raise FacegroveError(
            f"{folder} has class folders at two depths, such as {examples[0]} and {examples[1]}. Point at one set."
        )
    return max(sorted(found), key=lambda depth: len(found[depth]), default=0)
