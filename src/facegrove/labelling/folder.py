"""The one folder that labelling reads and writes."""

import os
from contextlib import suppress
from pathlib import Path

from facegrove.datasets.detection.table_kinds import is_table, table_kind
from facegrove.datasets.tabular.cells import WORKBOOK_SUFFIXES
from facegrove.datasets.text import log, some
from facegrove.errors import FacegroveError
from facegrove.faces.images import ANNOTATED_MARK, is_image_file

MANIFEST_NAME = "labels.csv"


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = Path(os.path.realpath(root))

    def holds(self, path: str | Path) -> bool:
        return Path(os.path.realpath(self.root / path)).is_relative_to(self.root)

    def file(self, name: str | Path) -> Path:
        """Where a name leads. It is checked at each use, since a link can be made at any time."""
        if not self.holds(name):
            raise FacegroveError(f"{name} is a link that leads out of {self.root}.")
        return Path(os.path.realpath(self.root / name))

    def signature(self, name: str | Path) -> tuple[int, ...]:
        """It changes when the file does, and is empty if there is none."""
        with suppress(OSError):
            status = (self.root / name).stat()
            return status.st_ino, status.st_size, status.st_mtime_ns
        return ()

    def photo_names(self) -> list[str]:
        """As `image_files`, but with no step into a linked folder, which may lie anywhere."""
        names = []
        for parent, folders, files in os.walk(self.root):
            passed_over = {"__MACOSX", "figures"} if "report.html" in files else {"__MACOSX"}
            folders[:] = [name for name in folders if not name.startswith(".") and name not in passed_over]
            start = Path(parent).relative_to(self.root)
            names += [(start / name).as_posix() for name in files if is_image_file(name)]
        return [name for name in names if not name.rpartition(".")[0].endswith(ANNOTATED_MARK)]

    def find_manifest(self) -> Path:
        """The manifest to continue, or else the place for a new one."""
        if os.path.lexists(self.root / MANIFEST_NAME):
            return self.root / MANIFEST_NAME
        tables = [file for file in sorted(self.root.iterdir()) if is_table(file) and file.name[0] not in ".~"]
        found = list(filter(self._is_manifest, tables))
        found = [file for file in found if file.suffix.lower() not in WORKBOOK_SUFFIXES] or found
        if len(found) > 1:
            raise FacegroveError(f"{self.root} holds several manifests. Give the path of one: {some(found)}.")
        return found[0] if found else self.root / MANIFEST_NAME

    def _is_manifest(self, table: Path) -> bool:
        try:
            return self.file(table).is_file() and table_kind(table) == "manifest"
        except FacegroveError as error:
            log.warning("Not continuing %s: %s", table.name, error)
            return False
