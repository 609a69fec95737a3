"""What a folder holds, listed once for all the readers."""

import os
from functools import cached_property
from pathlib import Path

from facegrove.datasets.detection.table_kinds import Kind, find_tables
from facegrove.datasets.folders.nearby import files_above
from facegrove.faces.images import find_files, is_image_file


class Contents:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.images: list[Path] = []
        self.others: list[Path] = []
        for file in find_files(folder, lambda _: True):
            (self.images if is_image_file(file) else self.others).append(file)
        self.tables = find_tables(self.others)

    @cached_property
    def tables_above(self) -> dict[Path, Kind]:
        return find_tables(files_above(self.folder))

    def tables_of(self, kind: Kind) -> list[Path]:
        return [table for table in self.tables if self.tables[table] == kind]

    def images_in(self, folder: Path) -> list[Path]:
        start = str(folder).rstrip(os.sep) + os.sep
        return [image for image in self.images if str(image).startswith(start)]
