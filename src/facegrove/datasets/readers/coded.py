"""BU-3DFE, JAFFE and KDEF as distributed: the file name holds the subject and the expression."""

import logging
from pathlib import Path

from facegrove.datasets.names import standard_name
from facegrove.datasets.readers.folders import split_and_folders
from facegrove.datasets.table import Dataset, Sample
from facegrove.datasets.text import report_left_out
from facegrove.errors import FacegroveError

LAYOUT = "{} as distributed"


def read_coded_names(folder: Path, images: list[Path]) -> Dataset | None:
    """None if the names are not coded, or if the user has sorted the files into classes of their own."""
    names = {image: standard_name(image.name) for image in images}
    coded = [image for image in images if names[image].label]
    if 2 * len(coded) <= len(images):
        return None
    places = split_and_folders(folder, coded)
    for image, (_, folders) in zip(coded, places, strict=True):
        subject = names[image].subject or ""
        # KDEF's folders put the series before the subject.
        if any(subject not in (name.upper(), name.upper()[1:]) for name in folders):
            return None
    known_as, *other_sets = sorted({names[image].known_as or "" for image in coded})
    if other_sets:
        raise FacegroveError(f"{folder} mixes {known_as} and {other_sets[0]}. List them in a manifest to use both.")

    samples, textures = [], []
    for image, (split, _) in zip(coded, places, strict=True):
        name = image.relative_to(folder).as_posix()
        if names[image].texture:
            textures.append(name)
        else:
            samples.append(Sample(name, image, names[image].label or "", split=split))
    report_left_out(textures, "of two views", "3D texture", logging.INFO)
    misnamed = [image.relative_to(folder) for image in images if not names[image].label]
    report_left_out(misnamed, f"not named as {known_as} names them")
    return Dataset.of(samples, LAYOUT.format(known_as))
