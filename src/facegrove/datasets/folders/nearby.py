"""Search near a table for its images, and near images for their table."""

import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_MOST_ENTRIES = 200_000
_DEPTH = 3
_TABLE_FOLDER = re.compile(r"label|annot|list|meta|table|csv|truth|^data$", re.I)


def entries(folder: str | Path) -> list[os.DirEntry[str]]:
    """A folder's entries that are not hidden. There are none if it cannot be listed."""
    with suppress(OSError, ValueError), os.scandir(folder) as listed:
        return [entry for entry in listed if not entry.name.startswith((".", "~$", "__MACOSX"))]
    return []


def is_folder(entry: os.DirEntry[str]) -> bool:
    with suppress(OSError):
        return entry.is_dir()
    return False


def files_near(folder: Path) -> Iterator[str]:
    """The files up to three folders below this one or its parent, nearest first. It gives up in a large tree."""
    waiting, seen, count = deque([(str(folder), 0), (str(folder.parent), 0)]), set(), 0
    while waiting and count < _MOST_ENTRIES:
        place, depth = waiting.popleft()
        if (real := os.path.realpath(place)) in seen:
            continue
        seen.add(real)
        count += 20  # Opening a folder costs as much as this many of its entries.
        for entry in entries(place):
            count += 1
            if not is_folder(entry):
                yield entry.path
            elif depth < _DEPTH:
                waiting.append((entry.path, depth + 1))


def files_above(folder: Path) -> list[Path]:
    """The files where a table of this folder's images may lie: one or two folders up, or in one such as `labels`."""
    files = []
    for parent in folder.parents[:2]:
        for entry in entries(parent):
            if not is_folder(entry):
                files.append(entry.path)
            elif _TABLE_FOLDER.search(entry.name) and not folder.is_relative_to(entry.path):
                files += [inner.path for inner in entries(entry.path) if not is_folder(inner)]
    return [Path(file) for file in sorted(files, key=lambda file: (-file.count(os.sep), file))]
