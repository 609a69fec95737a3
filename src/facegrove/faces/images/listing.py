"""Finding pictures on disk by their names."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from facegrove._utils import model_file
from facegrove._utils.wording import counted
from facegrove.errors import FacegroveError

ANNOTATED_MARK = ".facegrove"
"""Ends the stem of every annotated copy, so that a folder's search does not take one for an original."""

SUFFIXES_BY_FORMAT = {
    "JPEG": (".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"),
    "PNG": (".png", ".apng"),
    "TIFF": (".tif", ".tiff"),
    "BMP": (".bmp",),
    "GIF": (".gif",),
    "WEBP": (".webp",),
    "AVIF": (".avif",),
    "HEIF": (".heic", ".heif", ".hif"),
    "PPM": (".pgm", ".ppm", ".pnm"),
}
_SUFFIXES = {suffix for suffixes in SUFFIXES_BY_FORMAT.values() for suffix in suffixes}
_SYSTEM_LITTER = {"thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r"}
_REPORT_FILES = {"report.html", "results.json", "predictions.csv", "figures"}
_MOST_SUFFIXES_NAMED = 10


def is_image_file(path: str | os.PathLike) -> bool:
    """Judge by the name alone. Hidden files, such as the `._photo.jpg` that macOS leaves, are not pictures."""
    path = Path(path)
    return path.suffix.lower() in _SUFFIXES and not path.name.startswith(".")


def image_files(folder: str | os.PathLike) -> list[Path]:
    """List the pictures under a folder, judged by their names. Hidden files and annotated copies are left out.

    Parameters
    ----------
    folder : str or path

    Returns
    -------
    list of Path
        From any depth, sorted.
    """
    return find_files(folder, is_image_file)


def find_files(folder: str | os.PathLike, is_wanted: Callable[[Path], bool]) -> list[Path]:
    """List files at any depth under a folder, sorted. Links are followed, except back to a parent."""
    try:
        return list(filter(is_wanted, _walk(Path(folder))))
    except OSError as error:
        raise FacegroveError(f"Cannot read {error.filename}: {error.strerror}.") from error


def report_passed_over(paths: Iterable[Path]) -> None:
    """Warn of files that will not be read, counted by suffix. What a system leaves, or a model, is not worth a word."""
    names = (path for path in paths if not path.name.startswith(".") and path.name.lower() not in _SYSTEM_LITTER)
    counts = Counter(path.suffix.lower() or "with no suffix" for path in names)
    del counts[model_file.SUFFIX]
    if total := counts.total():
        named = dict(counts.most_common(_MOST_SUFFIXES_NAMED))
        if rest := total - sum(named.values()):
            named["with other suffixes"] = rest
        logging.getLogger("facegrove").warning(
            "Passed over %s: %s.",
            counted(total, "file"),
            ", ".join(f"{count} {suffix}" for suffix, count in named.items()),
        )


def _walk(root: Path) -> Iterator[Path]:
    """Without recursion, since folders may lie deeper than Python's stack."""
    open_folders = {root.resolve(): _contents(root)}
    while open_folders:
        real_parent, entries = next(reversed(open_folders.items()))
        if (entry := next(entries, None)) is None:
            open_folders.popitem()
            continue
        path = Path(entry)
        if entry.is_dir(follow_symlinks=False) or (entry.is_symlink() and path.is_dir()):
            may_be_link = entry.is_symlink() or os.name == "nt"  # A junction is no symlink.
            real_folder = path.resolve() if may_be_link else real_parent / entry.name
            if real_folder not in open_folders:
                open_folders[real_folder] = _contents(path)
        elif not path.stem.endswith(ANNOTATED_MARK):
            yield path


def _contents(folder: Path) -> Iterator[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        shown = [entry for entry in entries if not entry.name.startswith(".") and entry.name != "__MACOSX"]
    if {entry.name for entry in shown} >= _REPORT_FILES:  # Its figures are no faces, and its table no manifest.
        shown = [entry for entry in shown if entry.name not in _REPORT_FILES]
    return iter(sorted(shown, key=lambda entry: entry.name))
