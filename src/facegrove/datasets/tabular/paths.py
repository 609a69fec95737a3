"""Find the files that a table names, though it was written on another computer or lies apart from them."""

# Paths are strings here: pathlib would take most of the time that a long table needs.
# ruff: noqa: PTH112, PTH113, PTH118, PTH119, PTH206

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import takewhile
from pathlib import Path

from facegrove._utils.options import option
from facegrove.datasets.folders.nearby import entries, files_near, is_folder
from facegrove.datasets.options import UnsuitedOptionError
from facegrove.datasets.text import counted, folded, log, report_left_out, some
from facegrove.errors import FacegroveError
from facegrove.faces.images import image_files, is_image_file, report_passed_over

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


def written_path(cell: str) -> str:
    return re.sub(r"^(\./+)+", "", cell.strip('"').replace("\\", "/"))


def name_keys(file: str) -> tuple[str, str]:
    """What a table may call a file: its name, with or without the suffix."""
    name = folded(os.path.basename(file))
    return name, name.rpartition(".")[0]


def ends_with(file: str, written: str) -> bool:
    whole, end = folded(file.replace(os.sep, "/")), "/" + folded(written).lstrip("/")
    return whole.endswith(end) or whole.rpartition(".")[0].endswith(end)


class Locator:
    """Leads from a table's paths to files. `images` is the folder that they start from, if not the table's."""

    def __init__(self, table: Path, images: Path | None) -> None:
        self._table, self._images = table, images
        self._root = str(images or table.parent)
        self._folder = cache(self._folder_of)
        self._files = cache(lambda folder: {entry.name for entry in entries(folder) if not is_folder(entry)})
        self._spellings = cache(_spellings)

    def locate(self, cells: list[str]) -> list[str]:
        """A file that is nowhere keeps its path, to be reported later. It is an error if all are nowhere."""
        paths = list(map(written_path, cells))
        found = [None if self._images and _ABSOLUTE.match(path) else self._find(path) for path in paths]
        if not all(found):
            moved = self._moved(paths, found)
            found = [file or moved.get(path) for file, path in zip(found, paths, strict=True)]
        if not any(found):
            found = self._search(paths)
        return [file or os.path.join(self._root, path) for file, path in zip(found, paths, strict=True)]

    def name(self, file: str) -> str:
        return file.removeprefix(self._root + os.sep).replace(os.sep, "/")

    def report_unlisted(self, files: list[str], only_images: bool) -> None:
        """Name what else lies in the folders of the listed files."""
        listed = {*files, str(self._table)}
        folders = {file.rpartition(os.sep)[0] for file in files}
        others = sorted(
            file for at in folders for name in self._files(at) if (file := at + os.sep + name) not in listed
        )
        report_left_out([self.name(file) for file in others if is_image_file(file)], f"not listed in {self._table}")
        if not only_images:
            report_passed_over([Path(file) for file in others if not is_image_file(file)])

    def _find(self, path: str) -> str | None:
        parent, slash, name = path.rpartition("/")
        folder = self._folder(parent + slash)
        if name not in self._files(folder):
            name = self._spellings(folder).get(folded(name)) or name
            if not os.path.isfile(os.path.join(folder, name)):
                return None
        return folder.rstrip(os.sep) + os.sep + name

    def _folder_of(self, written: str) -> str:
        folder = self._root
        for part in Path(written).parts:
            folder = os.path.join(folder, self._spellings(folder).get(folded(part)) or part)
        return os.path.normpath(folder) if os.path.isdir(folder) else folder

    def _moved(self, paths: list[str], found: list[str | None]) -> dict[str, str]:
        """A set that has moved keeps the ends of its paths. One cut serves all rows, so none finds a namesake."""
        all_lost = not any(found)
        lost = {
            path: path.split("/")
            for path, file in zip(paths, found, strict=True)
            if not file and (all_lost or _ABSOLUTE.match(path))
        }
        best: dict[str, str] = {}
        for cut in range(1, max(map(len, lost.values()), default=0)):
            files = {path: file for path, parts in lost.items() if (file := self._find("/".join(parts[cut:])))}
            if len(best) < len(files) and len(set(files.values())) == len(set(map(folded, files))):
                best = files
        if best:
            log.info(
                "Found %s in %s instead: %s is %s.", counted(len(best), "file"), self._root, *next(iter(best.items()))
            )
        return best

    def _search(self, paths: list[str]) -> list[str | None]:
        """Look for the ends of the paths in other folders."""
        ends = paths
        if self._images or all(map(_ABSOLUTE.match, paths)):
            folders = zip(*{tuple(path.split("/")[:-1]) for path in paths}, strict=False)
            shared = sum(1 for _ in takewhile(lambda names: len(set(names)) == 1, folders))
            ends = [path.split("/", shared)[-1] for path in paths]
        files = map(str, image_files(self._images)) if self._images else files_near(self._table.parent)
        places = _places(set(ends), files)
        if 2 * len(places) <= len(set(ends)) and not (places and self._images):
            message = (
                f"None of the files that {self._table} lists is where it says: the first would be "
                f"{os.path.join(self._root, paths[0])}. "
                f"Name the folder that the paths start from with {option('images')}."
            )
            raise UnsuitedOptionError(message, "images") if self._images else FacegroveError(message)
        holdings = Counter(folder for folders in places.values() for folder in folders)
        (fullest, held), *others = holdings.most_common()
        if any(len(folders) > 1 for folders in places.values()):
            if held < len(places) or 2 * others[0][1] > held:
                raise FacegroveError(
                    f"Several folders hold files that {self._table} lists: {some(sorted(holdings))}. "
                    f"Name the right one with {option('images')}, or add the folders to the paths."
                )
            holdings = Counter([fullest])
        self._root = os.path.commonpath(list(holdings))
        if not self._images:
            log.warning(
                "Found the images of %s in %s. To use others, give %s.",
                *(self._table.name, some(sorted(holdings)), option("images")),
            )
        return [next((file for at, file in places.get(end, {}).items() if at in holdings), None) for end in ends]


def _spellings(folder: str) -> dict[str, str | None]:
    """Windows and macOS take no notice of case, so their tables need not match it. None where two names fit."""
    spellings: dict[str, str | None] = {}
    for entry in entries(folder):
        key = folded(entry.name)
        spellings[key] = None if key in spellings else entry.name
    return spellings


def _places(ends: set[str], files: Iterable[str]) -> dict[str, dict[str, str]]:
    """For each end of a path, the folders from which it leads to an image, and that image."""
    by_name: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for end in ends:
        by_name[name_keys(end)[0]][folded(end.rpartition("/")[0])].append(end)
    depths = {end.count("/") for end in ends}
    places: dict[str, dict[str, str]] = defaultdict(dict)
    for file in files:
        for by_folder in (by_name[key] for key in name_keys(file) if key in by_name and is_image_file(file)):
            parts = file.split(os.sep)[:-1]
            for start in (len(parts) - depth for depth in depths if depth < len(parts)):
                for end in by_folder.get(folded("/".join(parts[start:])), ()):
                    places[end][os.sep.join(parts[:start]) or os.sep] = file
    return places
