"""Where each input's annotated copy goes."""

import os
from collections.abc import Mapping
from itertools import chain, count
from pathlib import Path

from facegrove._utils.files import check_new_files
from facegrove.datasets.text import folded
from facegrove.errors import FacegroveError
from facegrove.faces.images import ANNOTATED_MARK
from facegrove.faces.video import is_video_file

_LOSSY_SUFFIXES = (".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".heic", ".heif", ".hif", ".avif", ".webp")
_MAX_STEM_BYTES = 220  # With what is added, a name stays within the usual 255.


def plan_places(names: Mapping[Path, Path], folder: Path, overwrite: bool) -> dict[Path, list[Path]]:
    """Map each input, given with its name within `folder`, to its files. Refuse any that cannot or must not be written.

    A picture has one file. A video has two: the video and its timeline.
    """
    places: dict[Path, list[Path]] = {}
    taken: set[str] = set()
    for source, name in names.items():
        stem = os.fsencode(name.stem)[:_MAX_STEM_BYTES].decode(errors="ignore")
        for distinct in chain([stem], (f"{stem}-{number}" for number in count(2))):
            files = [folder / name.parent / f"{distinct}{ending}" for ending in _endings(source)]
            keys = [folded(str(file)) for file in files]  # Some file systems ignore case.
            if taken.isdisjoint(keys):
                break
        places[source] = files
        taken.update(keys)
    targets = list(chain.from_iterable(places.values()))
    originals = set(map(os.path.realpath, names))
    if clash := next((target for target in targets if os.path.realpath(target) in originals), None):
        raise FacegroveError(f"{clash} is one of the inputs, so it will not be replaced. Choose another folder.")
    check_new_files(targets, overwrite)
    return places


def _endings(source: Path) -> list[str]:
    if is_video_file(source):
        return [f"{ANNOTATED_MARK}.mp4", f".timeline{ANNOTATED_MARK}.png"]
    return [ANNOTATED_MARK + (".jpg" if source.suffix.lower() in _LOSSY_SUFFIXES else ".png")]
