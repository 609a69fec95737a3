"""Class folders, with or without folders for splits, subjects and clips."""

from pathlib import Path

from facegrove._utils.options import option
from facegrove.datasets.classes import class_key
from facegrove.datasets.folders.folder_names import is_clip, is_no_class, is_numbered, is_storage
from facegrove.datasets.folders.places import class_depth, find_places
from facegrove.datasets.folders.subfolders import subjects_and_groups
from facegrove.datasets.names import standard_name
from facegrove.datasets.options import NoLabelsError, Options
from facegrove.datasets.splits import canonical_split
from facegrove.datasets.table import Dataset, Sample
from facegrove.datasets.text import log, report_left_out, some
from facegrove.errors import FacegroveError

LAYOUTS = ("class folders", "split and class folders")


def read_class_folders(folder: Path, images: list[Path], options: Options) -> Dataset | None:
    """None if no image lies in a folder that could be its class."""
    places = find_places(folder, images)
    distinct = [place for place in dict.fromkeys(places) if place.names]
    if not distinct:
        return None
    depth = class_depth(folder, distinct, options)
    labels = {place: place.names[depth] for place in distinct if len(place.names) > depth}
    # Beside the classes, a folder called test or images holds pictures that nobody has labelled.
    unsorted = {
        name
        for name in set(labels.values())
        if (canonical_split(name) or is_storage(name)) and class_key(name) not in options.named_classes
    }
    are_clips = all(is_clip(name) and is_no_class(name) and is_numbered(name) for name in labels.values())
    if unsorted == set(labels.values()) or (are_clips and not options.named_classes):
        raise NoLabelsError(
            f"The folders of {folder} ({some(sorted(set(labels.values())))}) seem only to store the images. "
            "Put them in one folder a class, or list them in a CSV file with the columns path and label. "
            f"If these are the classes, name them with {option('classes')}."
        )
    labels = {place: label for place, label in labels.items() if label not in unsorted}
    names = ["/".join(image.parts[len(folder.parts) :]) for image in images]
    told = options.subject_folders in ("inner", "outer")
    named = [None if told else standard_name(image.name).subject for image in images]
    known = options.subject_pattern or all(subject for subject, at in zip(named, places, strict=True) if at in labels)
    subjects, groups = (
        ({}, {}) if known and not told else subjects_and_groups(list(labels), depth, options.subject_folders)
    )

    samples, loose = [], []
    for image, name, place, subject in zip(images, names, places, named, strict=True):
        if place not in labels:
            loose.append(name)
        elif labels[place].isspace():
            raise FacegroveError(f"{name!r} in {folder} lies in a class folder whose name is blank. Rename it.")
        else:
            subject = subject or subjects.get(place)
            samples.append(Sample(name, image, labels[place], subject, place.split, group=groups.get(place)))
    report_left_out(loose, "outside the class folders")
    if unsorted:
        log.warning(
            "Not taking %s for a class. If it is one, name every class with %s.",
            *(some(sorted(unsorted)), option("classes")),
        )
    return Dataset.of(samples, LAYOUTS[any(place.split for place in places)])
