"""The photos and faces of a folder, as far as they have been read."""

from collections.abc import Iterable
from itertools import chain, zip_longest
from threading import RLock

from facegrove.labelling.folder import Folder
from facegrove.labelling.manifest import Manifest
from facegrove.labelling.order import shuffled_place
from facegrove.labelling.photos import Photo, PhotoFace, read_photo
from facegrove.recipes import Recipe


class PhotoIndex:
    """Any thread may call it. `lock` guards its attributes and the manifest, and is free while a photo is decoded."""

    def __init__(self, folder: Folder, manifest: Manifest, recipe: Recipe) -> None:
        self._folder, self._manifest, self._recipe = folder, manifest, recipe
        self._signatures: dict[str, tuple[int, ...]] = {}
        self.lock = RLock()
        self.photos: dict[str, Photo] = {}
        self.unread: dict[str, None] = {}  # In the order of reading.
        self.faces: dict[str, PhotoFace] = {}

    def search(self) -> None:
        """Labelled and new photos are read in turn, so that neither the model nor the user waits for the other."""
        found = self._folder.photo_names()
        self.forget_changed(list(self.photos))
        with self.lock:
            names = sorted(set(found).difference(self.photos), key=shuffled_place)
            parts = ([name for name in names if self._manifest.lists(name) == listed] for listed in (False, True))
            self.unread = dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*parts))))

    def read(self, name: str) -> None:
        """It does nothing unless the photo is unread."""
        with self.lock:
            if name not in self.unread:
                return
            boxes = self._manifest.boxes(name)
        signature = self._folder.signature(name)  # First, so that a file that is still being copied is read again.
        photo = read_photo(self._folder, name, boxes, self._recipe)
        with self.lock:
            if name in self.unread:
                self.add(photo, signature)

    def add(self, photo: Photo, signature: tuple[int, ...]) -> None:
        with self.lock:
            self.unread.pop(photo.name, None)
            self.photos[photo.name], self._signatures[photo.name] = photo, signature
            self.faces.update((face.key, face) for face in photo.faces)
            self._manifest.add_photo(photo)

    def forget_changed(self, names: Iterable[str]) -> bool:
        """Drop those whose file is gone, and mark as unread those whose file has changed. Says if there were any."""
        signatures = {name: self._folder.signature(name) for name in names if name in self.photos}
        with self.lock:
            changed = [name for name, now in signatures.items() if self._signatures.get(name, now) != now]
            for name in changed:
                photo = self.photos.pop(name)
                del self._signatures[name]
                for face in photo.faces:
                    self.faces.pop(face.key, None)
                self._manifest.remove_photo(photo)
                if signatures[name]:
                    self.unread[name] = None
        return bool(changed)
