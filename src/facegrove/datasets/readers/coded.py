"""BU-3DFE, JAFFE and KDEF as distributed: the file name holds the subject and the expression."""

import logging
import os
from collections import defaultdict
from pathlib import Path

from facegrove.datasets.folders.folder_names import is_storage
from facegrove.datasets.folders.places import find_places
from facegrove.datasets.names import standard_name
from facegrove.datasets.table import Dataset, Sample
from facegrove.datasets.text import report_left_out

LAYOUT = "{} as distributed"
_MORE_THAN_STRAYS = 10


def find_coded_sets(folder: Path, images: list[Path]) -> dict[str, list[Path]]:
    """The images of each set, unless the user has sorted them into classes of their own."""
    sets = defaultdict(list)
    for image in images:
        if (name := standard_name(image.name)).label:
            sets[name.known_as or ""].append(image)
    every_coded = {image for coded in sets.values() for image in coded}

    def is_whole(coded: list[Path]) -> bool:
        root = os.path.commonpath([image.parent for image in coded])
        around = [image in every_coded for image in images if str(image).startswith(root + os.sep)]
        return len(coded) >= _MORE_THAN_STRAYS or 2 * sum(around) > len(around)

    return {name: coded for name, coded in sets.items() if _as_distributed(folder, coded) and is_whole(coded)}


def _as_distributed(folder: Path, images: list[Path]) -> bool:
    for image, place in zip(images, find_places(folder, images), strict=True):
        subject = standard_name(image.name).subject
        # KDEF's folders put the series before the subject.
        if any(subject not in (name.upper(), name.upper()[1:]) and not is_storage(name) for name in place.names):
            return False
    return True


def read_coded_names(folder: Path, images: list[Path], known_as: str) -> Dataset:
    samples, textures = [], []
    for image, place in zip(images, find_places(folder, images), strict=True):
        name, coded = image.relative_to(folder).as_posix(), standard_name(image.name)
        if coded.texture:
            textures.append(name)
        else:
            samples.append(Sample(name, image, coded.label or "", split=place.split))
    report_left_out(textures, "of two views", "3D texture", logging.INFO)
    return Dataset.of(samples, LAYOUT.format(known_as))
