"""Find the files that a manifest names, though it was written on another computer."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path, PureWindowsPath

from facegrove.datasets.text import counted, folded, log


def locate(written: list[str], folder: Path) -> list[Path]:
    """Where each path leads from `folder`. A file that is nowhere keeps its path, to be reported later."""

    @cache
    def entries(parent: Path) -> dict[str, list[str]]:
        spellings: dict[str, list[str]] = {}
        with suppress(OSError, ValueError):
            for entry in parent.iterdir():
                spellings.setdefault(folded(entry.name), []).append(entry.name)
        return spellings

    def find(parts: tuple[str, ...]) -> Path | None:
        # Windows and macOS take no notice of case, so their manifests need not match it.
        path = folder
        for part in parts:
            spellings = entries(path).get(folded(part), [])
            path /= spellings[0] if len(spellings) == 1 else part
        return Path(os.path.normpath(path)) if os.path.isfile(path) else None  # noqa: PTH113 (never raises)

    paths = [Path(text.strip('"').replace("\\", "/")) for text in written]
    found = [find(path.parts) for path in paths]

    # A set that has moved keeps the ends of its paths. One cut serves all rows, so none finds a namesake by chance.
    all_lost = not any(found)
    moved = [row for row, path in enumerate(paths) if not found[row] and (all_lost or PureWindowsPath(path).anchor)]
    cuts = range(1, max((len(paths[row].parts) for row in moved), default=0))
    tries = ({row: file for row in moved if (file := find(paths[row].parts[cut:]))} for cut in cuts)
    if recovered := max(tries, key=len, default={}):
        row, file = next(iter(recovered.items()))
        log.info("Found %s beside the manifest instead: %s is %s.", counted(len(recovered), "file"), written[row], file)
    return [found[row] or recovered.get(row) or folder / path for row, path in enumerate(paths)]
