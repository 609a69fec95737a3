"""A folder that is being labelled: the user's choices, and the reading and training that go on meanwhile."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Lock

from facegrove._utils.files import check_writable, claimed
from facegrove.datasets.classes import canonical_class, class_key, ordered_classes
from facegrove.datasets.detection.table_kinds import is_table
from facegrove.datasets.table import Sample
from facegrove.datasets.text import spelling_key
from facegrove.errors import FacegroveError
from facegrove.labelling.folder import Folder
from facegrove.labelling.index import PhotoIndex
from facegrove.labelling.learner import Learner
from facegrove.labelling.manifest import Entry, Manifest
from facegrove.labelling.names import checked_class, checked_name, person_by_pattern
from facegrove.labelling.notes import Notes
from facegrove.labelling.order import next_faces
from facegrove.labelling.photos import PhotoFace
from facegrove.labelling.saving import train_and_save
from facegrove.labelling.takes import read_take, writing_take
from facegrove.labelling.teaching import Teaching
from facegrove.labelling.worker import Worker
from facegrove.recognition.recognizer import Recognizer

_MOST_WAITING = 5000  # More photos are read as these are labelled, which bounds memory and the time to rank them.


@dataclass(frozen=True)
class Choice:
    face: str
    """Its key."""
    label: str = ""
    person: str = ""
    skipped: bool = False
    was: str = ""
    """The label that the user saw on it."""


@contextmanager
def open_session(path: Path, learner: Learner, subject_pattern: str | None = None) -> Iterator[Session]:
    """`path` is a folder, or a manifest that lies in the folder."""
    if not path.is_dir() and not (is_table(path) and path.is_file()):
        raise FacegroveError(f"{path} is not a folder or a manifest. To start with no photos, make an empty folder.")
    person_by_pattern(path.name, subject_pattern)  # A malformed pattern is refused at once.
    folder = Folder(path if path.is_dir() else path.parent)
    manifest = folder.find_manifest() if path.is_dir() else folder.root / path.name
    check_writable(folder.file(manifest))
    folder.file(".facegrove.lock")
    with claimed(folder.root):
        session = Session(folder, Manifest(folder, manifest), learner, subject_pattern)
        for worker in session.workers:
            worker.start()
        try:
            yield session
        finally:
            for worker in session.workers:
                worker.stop()


class Session:
    """Any thread may call it. To read several things at one moment, do so within `current`."""

    def __init__(self, folder: Folder, manifest: Manifest, learner: Learner, subject_pattern: str | None) -> None:
        self.folder, self.manifest, self.learner, self.subject_pattern = folder, manifest, learner, subject_pattern
        self.teaching = Teaching(learner)
        self.index = PhotoIndex(folder, manifest, learner.recipe)
        self._notes, self._saving = Notes(folder), Lock()
        self._noted_revision = self._taught_revision = 0
        self._was_complete = False
        self.workers = self.reader, self.trainer = Worker("Reading", self._read_next), Worker("Training", self._teach)
        self.find_photos()

    @contextmanager
    def current(self) -> Iterator[None]:
        with self.index.lock:
            self.manifest.refresh()
            if self._noted_revision != self.manifest.revision:
                known = {class_key(name): name for name in self._notes.classes}
                for name in ordered_classes(map(canonical_class, self.manifest.labels())):
                    known.setdefault(class_key(name), name)
                self._notes.classes, self._noted_revision = list(known.values()), self.manifest.revision
                self.trainer.wake()
            yield

    @property
    def classes(self) -> list[str]:
        return self._notes.classes

    def entry(self, face: PhotoFace) -> Entry:
        """With the label spelled as its class is."""
        label, person = self.manifest.entries.get(face, Entry())
        return Entry(next((name for name in self.classes if class_key(name) == class_key(label)), label), person)

    @property
    def is_training(self) -> bool:
        return self._taught_revision != self.manifest.revision

    def is_skipped(self, face: PhotoFace) -> bool:
        return face.key in self._notes.skipped

    def labelled(self) -> list[PhotoFace]:
        return [face for face, entry in self.manifest.entries.items() if entry.label]

    def skipped(self) -> list[PhotoFace]:
        return [face for face in self._unlabelled() if self.is_skipped(face)]

    def waiting(self) -> list[PhotoFace]:
        return [face for face in self._unlabelled() if face.is_main and not self.is_skipped(face)]

    def upcoming(self, number: int) -> list[PhotoFace]:
        done = len(self.labelled()) + len(self._notes.skipped)
        while True:
            faces = next_faces(self.waiting(), self.teaching.suggestions, done, number)
            if not self.index.forget_changed(face.photo.name for face in faces):
                return faces
            self.find_photos()  # One search serves a whole subfolder that was moved.

    def find_face(self, key: str) -> PhotoFace | None:
        """As its photo is now. A page that outlived a restart can be ahead of the reader."""
        name = _photo_name(key)
        if self.index.forget_changed([name]) or name in self.index.unread:
            self.index.read(name)
            self._wake()
        return self.index.faces.get(key)

    def face(self, key: str) -> PhotoFace:
        if not (face := self.find_face(key)):
            raise FacegroveError(f"{_photo_name(key)} was changed, moved or deleted.")
        return face

    def find_photos(self) -> None:
        self.index.search()
        self._wake()

    def choose(self, choices: Sequence[Choice]) -> None:
        with self.current():
            faces, changes = {self.face(choice.face): choice for choice in choices}, {}
            for face, choice in faces.items():
                if (label := self.entry(face).label) not in (choice.was, choice.label):
                    now = f"is labelled {label!r}" if label else "has no label"
                    raise FacegroveError(f"{face.photo.name} was changed in another tab or program, and now {now}.")
                if label and label != choice.was and not choice.person:
                    continue  # Another tab gave the same label, and perhaps a name.
                entry = Entry(choice.label and self._known_class(choice.label), checked_name(choice.person))
                if entry != self.entry(face):
                    changes[face] = entry
            if changes:
                self.manifest.assign(changes)
            skipped = self._notes.skipped.difference(choice.face for choice in choices)
            skipped |= {choice.face for choice in choices if choice.skipped}
            if skipped != self._notes.skipped:
                self._notes.save(self.classes, skipped)
        self._wake()

    def add_classes(self, typed: Sequence[str]) -> None:
        with self.current():
            classes = list(self.classes)
            for name in typed:
                classes.append(checked_class(name, classes))
            self._notes.save(classes, self._notes.skipped)
        self._wake()

    def rename_class(self, old: str, typed: str) -> None:
        with self.current():
            new = checked_class(typed, [name for name in self.classes if name != self._known_class(old)])
            if self._is_used(old):
                self.manifest.rename(old, new)
            self._notes.save([new if name == old else name for name in self.classes], self._notes.skipped)
        self._wake()

    def remove_class(self, old: str) -> None:
        with self.current():
            if self._is_used(self._known_class(old)):
                raise FacegroveError(f"{self.manifest.path.name} has rows of {old!r}. Relabel those first.")
            self._notes.save([name for name in self.classes if name != old], self._notes.skipped)
        self._wake()

    def save_take(self, frames: Sequence[bytes], label: str, person: str) -> list[PhotoFace]:
        """Give the faces of the frames that were kept."""
        entry = Entry(self._known_class(label), checked_name(person))
        usable = read_take(frames, self.learner.recipe)
        faces = [photo.main_faces[0] for photo in usable]
        with self.current(), writing_take(self.folder, usable):
            self.manifest.assign(dict.fromkeys(faces, entry))
            for photo in usable:
                self.index.add(photo, self.folder.signature(photo.name))
        self._wake()
        return faces

    def save_model(self) -> tuple[Path, Recognizer]:
        with self.current():
            labels = self.manifest.labels()
            if len({self.entry(face).label for face in self.labelled()}) < 2:
                raise FacegroveError("Label faces of two classes first.")
        with self._saving:
            return train_and_save(self.folder, self.manifest.path, labels, self.learner)

    def _known_class(self, name: str) -> str:
        if name not in self.classes:
            raise FacegroveError(f"There is no class called {name!r}. Another tab may have changed it.")
        return name

    def _is_used(self, name: str) -> bool:
        return class_key(name) in map(class_key, self.manifest.labels())

    def _unlabelled(self) -> list[PhotoFace]:
        labelled = set(self.labelled())
        return [face for face in self.index.faces.values() if face not in labelled]

    def _wake(self) -> None:
        for worker in self.workers:
            worker.wake()

    def _read_next(self) -> bool:
        with self.index.lock:
            is_full = len(self.index.faces) - len(self.manifest.entries) >= _MOST_WAITING
            if is_full and len(self.waiting()) >= _MOST_WAITING:
                name = next(filter(self.manifest.lists, self.index.unread), None)
            else:
                name = next(iter(self.index.unread), None)
        if name is not None:
            self.index.read(name)
            self.trainer.wake()
        return name is not None

    def _teach(self) -> bool:
        with self.current():
            revision, is_complete = self.manifest.revision, not (self.index.unread or self.waiting())
            is_news = (revision, is_complete) != (self._taught_revision, self._was_complete)
            labelled = self._training_samples() if is_news else None
        if labelled is not None:
            try:
                self.teaching.train(labelled, is_complete)
            finally:
                self._taught_revision, self._was_complete = revision, is_complete
        with self.current():
            unlabelled, classes = self._unlabelled(), self.classes
        self.teaching.suggest(unlabelled, classes)
        self.teaching.measure(lambda: self.manifest.revision != revision, lambda: self.trainer.is_stopped)
        return False

    def _training_samples(self) -> dict[PhotoFace, Sample]:
        samples = {face: self.manifest.sample(face) for face in self.labelled()}
        return {
            face: replace(sample, label=self.entry(face).label, subject=spelling_key(self.entry(face).person) or None)
            for face, sample in samples.items()
            if sample.split in (None, "train")
        }


def _photo_name(key: str) -> str:
    return key.partition(":")[2]
