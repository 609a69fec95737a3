"""Which videos are analysed, what each is called, and who is in it."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from facegrove.errors import FacegroveError
from facegrove.faces.images import find_files, report_passed_over
from facegrove.faces.video import is_video_file

_BIDS_SUBJECT = re.compile(r"(?:^|_)(sub-[^_.\s]+)")


class Recording(NamedTuple):
    path: Path
    """Absolute, with links left as they are: a link's name and neighbours count, not its target's."""
    name: str
    """The path from the folder that holds all the recordings."""
    participant: str


def find_recordings(inputs: Iterable[str | os.PathLike[str]]) -> list[Recording]:
    files = []
    for given in inputs:
        path = absolute(given)
        if not path.exists():
            raise FacegroveError(f"There is no file or folder at {os.fspath(given)}.")
        files += find_files(path, is_video_file) if path.is_dir() else [path]
    report_passed_over(file for file in files if not is_video_file(file))
    videos: dict[Path, Path] = {}
    for file in filter(is_video_file, files):
        videos.setdefault(file.resolve(), file)
    if not videos:
        raise FacegroveError("There are no videos to analyse.")
    root = os.path.commonpath([file.parent for file in videos.values()])
    names = {file: file.relative_to(root).as_posix() for file in videos.values()}
    return [Recording(file, name, _bids_subject(file, name) or name) for file, name in names.items()]


def absolute(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.normpath(Path(path).absolute()))


def _bids_subject(file: Path, name: str) -> str | None:
    """A folder that holds all the recordings must have a number: one called sub-study is no participant."""
    above = [part for part in file.parts if re.match(r"sub-[^_]*\d", part)]
    return next(
        (found[1] for part in reversed([*above, *name.split("/")]) if (found := _BIDS_SUBJECT.search(part))), None
    )
