"""What a manifest has no place for: the classes in the order of their keys, and the faces that were skipped."""

import json
from collections.abc import Collection, Sequence

from facegrove._utils.files import atomic_write
from facegrove.errors import FacegroveError
from facegrove.labelling.folder import Folder

_NAME = ".facegrove-labelling.json"


class Notes:
    def __init__(self, folder: Folder) -> None:
        self._folder, file = folder, folder.file(_NAME)
        try:
            saved = json.loads(file.read_bytes()) if file.exists() else {"classes": [], "skipped": []}
            self.classes, self.skipped = list(map(str, saved["classes"])), frozenset(map(str, saved["skipped"]))
        except KeyError, TypeError, ValueError:
            raise FacegroveError(f"{file} is damaged. It holds no labels, so delete it to go on.") from None

    def save(self, classes: Sequence[str], skipped: Collection[str]) -> None:
        with atomic_write(self._folder.file(_NAME)) as file:
            file.write(json.dumps({"classes": classes, "skipped": sorted(skipped)}).encode())
        self.classes, self.skipped = list(classes), frozenset(skipped)
