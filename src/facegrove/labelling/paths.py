"""From a manifest's paths to the photos of its folder, and back."""

import os
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from facegrove.datasets.tabular.paths import Locator
from facegrove.errors import FacegroveError
from facegrove.labelling.table import EditableTable, Record


def records_by_photo(table: EditableTable, manifest: Path) -> defaultdict[str, list[Record]]:
    """A path that takes a search is spelled out, because readers stop searching once any row needs none."""
    root, records = manifest.parent, [record for record in table.records if record.row.cells["path"]]
    cells = [record.row.cells["path"] for record in records]
    # The manifest itself is always found, which keeps the search from leaving the folder.
    files = Locator(manifest, None).locate([manifest.name, *cells])[1:] if cells else []
    needs_search = not any(map(os.path.exists, files))
    if files and needs_search:
        with suppress(FacegroveError):
            files = Locator(manifest, root).locate(cells)
    by_photo = defaultdict(list)
    for record, file in zip(records, files, strict=True):
        real = Path(os.path.realpath(Path(file).parent), Path(file).name)
        if not real.is_relative_to(root):
            continue
        name = real.relative_to(root).as_posix()
        if needs_search and real.exists():
            table.set(record, "path", path_cell(name))
        by_photo[name].append(record)
    return by_photo


def path_cell(name: str) -> str:
    """Readers drop spaces and quotes from the start of a cell."""
    return f"./{name}" if name[0].isspace() or name[0] in "\"'" else name
