"""Which face has which label, kept in a manifest that `train` and `evaluate` read as it is."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from facegrove._utils.files import atomic_write
from facegrove.datasets.classes import class_key
from facegrove.datasets.readers.manifest import row_sample
from facegrove.datasets.table import Sample
from facegrove.datasets.tabular.boxes import box_form, read_box
from facegrove.datasets.tabular.cells import WORKBOOK_SUFFIXES
from facegrove.datasets.text import log
from facegrove.errors import FacegroveError
from facegrove.faces.images import Box
from facegrove.labelling import grouping
from facegrove.labelling.folder import Folder
from facegrove.labelling.grouping import label_of, person_of, take_of
from facegrove.labelling.paths import path_cell, records_by_photo
from facegrove.labelling.photos import Photo, PhotoFace
from facegrove.labelling.table import EditableTable, Record


class Entry(NamedTuple):
    label: str = ""
    person: str = ""


class Manifest:
    """Changes that another program saves are taken up by `refresh`. It is for one thread at a time."""

    def __init__(self, folder: Folder, path: Path) -> None:
        self._folder, self._photos = folder, dict[str, Photo]()
        self._workbook = path if path.suffix.lower() in WORKBOOK_SUFFIXES else None
        self.path = path.with_suffix(".csv") if self._workbook else path
        if self._workbook:
            log.info("Continuing %s in %s. The workbook stays as it is.", path.name, self.path.name)
        self._signature: object = None
        self.revision = 0
        self.refresh()
        self._named_everyone = bool(labelled := self._labelled()) and all(map(person_of, labelled))

    def refresh(self) -> None:
        if (signature := self._folder.signature(self.path)) == self._signature:
            return
        source = self._workbook if self._workbook and not self.path.exists() else self.path
        self._folder.file(source)
        self._table = EditableTable(source)
        self._boxes = {record: self._read_box(record) for record in self._table.records}
        self._records = records_by_photo(self._table, source)
        self._records_by_face = defaultdict[PhotoFace, list[Record]](list)
        self._added: set[Record] = set()
        self.entries: dict[PhotoFace, Entry] = {}
        """Of the faces that have a row, in the photos that were added."""
        for photo in self._photos.values():
            self.add_photo(photo)
        self._signature, self.revision = signature, self.revision + 1

    def add_photo(self, photo: Photo) -> None:
        """Find the face that each of its rows means. With no box, that is the largest."""
        self._photos[photo.name] = photo
        by_face = defaultdict(list)
        for record in self._records.get(photo.name, ()):
            by_face[photo.face_in(self._boxes[record])].append(record)
        for face in photo.faces:
            records = self._records_by_face[face] = by_face[face]
            # `train` leaves out rows that disagree, or that could mean several faces, so the user is asked again.
            labels = {class_key(label): label for record in records if (label := label_of(record))}
            is_clear = len(labels) == 1 and (len(photo.main_faces) == 1 or any(map(self._boxes.get, records)))
            if records:
                self.entries[face] = Entry(labels.popitem()[1] if is_clear else "", max(map(person_of, records)))
            else:
                self.entries.pop(face, None)
        self.revision += self.lists(photo.name)

    def remove_photo(self, photo: Photo) -> None:
        """Its rows stay in the file."""
        del self._photos[photo.name]
        for face in photo.faces:
            self._records_by_face.pop(face, None)
            self.entries.pop(face, None)
        self.revision += self.lists(photo.name)

    def lists(self, name: str) -> bool:
        return bool(self._records.get(name))

    def boxes(self, name: str) -> list[Box]:
        return [box for record in self._records.get(name, ()) if (box := self._boxes[record])]

    def labels(self) -> list[str]:
        """Each label once, also of photos that are missing or not read yet."""
        return list(dict.fromkeys(map(label_of, self._labelled())))

    def sample(self, face: PhotoFace) -> Sample:
        """A labelled face's row, as `train` reads it."""
        record = next(filter(label_of, self._records_by_face[face]))
        return row_sample(self.path, record.row, face.photo.name, self._folder.root / face.photo.name)

    def assign(self, entries: Mapping[PhotoFace, Entry]) -> None:
        """Save all of these, or none."""
        with self._editing():
            before = self._labelled()
            was_uniform = not grouping.names_only_some(before)
            all_named = bool(before) and all(map(person_of, before))
            for face, entry in entries.items():
                self._assign(face, entry, before)
            if was_uniform and grouping.names_only_some(after := self._labelled()):
                if not grouping.can_set_people_aside(after):
                    raise FacegroveError(f"Say who is shown: {self.path.name} needs that for every face or for none.")
                is_forgotten = any(entry.label and not entry.person for entry in entries.values())
                if self._named_everyone and all_named and is_forgotten:
                    raise FacegroveError(f"Say who is shown, as {self.path.name} does for all others, or type ? there.")
        takes = {take_of(face.photo.name) for face in entries} - {""}
        frames = [photo for name, photo in self._photos.items() if take_of(name) in takes] if takes else []
        for photo in {*frames, *(face.photo for face in entries)}:
            self.add_photo(photo)

    def rename(self, old: str, new: str) -> None:
        with self._editing():
            for record in self._labelled():
                if class_key(label_of(record)) == class_key(old):
                    self._table.set(record, "label", new)
        for photo in self._photos.values():
            self.add_photo(photo)

    def _assign(self, face: PhotoFace, entry: Entry, labelled: list[Record]) -> None:
        table, photo = self._table, face.photo
        take, person = self._take_records(photo.name), entry.person
        if not self._records_by_face[face]:
            person = person or max(map(person_of, take), default="")
        records = self._records_by_face[face] or ([self._add_row(photo)] if any(entry) else [])
        self._records_by_face[face] = records
        for record in records:
            table.set(record, "label", entry.label)
            for named in (record, *take) if person != person_of(record) else ():  # A take shows one person.
                table.set(named, "subject", person)
            if entry.label:
                grouping.join_split_and_fold(table, record, labelled)
        # A second row for a photo makes the first need its box too.
        for each in photo.faces if entry.label and photo.needs_boxes else ():
            for record in self._records_by_face[each]:
                if not self._boxes[record] and (each is face or self._is_clear(each)):
                    table.set_box(record, each.box)
                    self._boxes[record] = each.box
        for record in self._added.intersection(() if any(entry) else records):
            table.remove(record)
            self._records[photo.name].remove(record)

    def _is_clear(self, face: PhotoFace) -> bool:
        return bool(self.entries.get(face, Entry()).label)

    def _take_records(self, name: str) -> list[Record]:
        if not (take := take_of(name)):
            return []
        return [
            record for other, records in self._records.items() if other.startswith(f"{take}/") for record in records
        ]

    def _add_row(self, photo: Photo) -> Record:
        record = self._table.add()
        self._table.set(record, "path", path_cell(photo.name))
        self._records[photo.name].append(record)
        self._boxes[record] = None
        self._added.add(record)
        return record

    @contextmanager
    def _editing(self) -> Iterator[None]:
        self.refresh()
        self._signature = None  # Unless the edit is saved, the file is read again.
        yield
        grouping.fill_groups(self._table, self._labelled())
        target = self._folder.file(self.path)
        if target.exists() and not os.access(target, os.W_OK):
            raise FacegroveError(f"Cannot write {self.path}: it is read-only.")
        with atomic_write(target) as file:
            if target.exists():
                shutil.copymode(target, file.name)
            file.write(self._table.encoded())
        self._signature, self.revision = self._folder.signature(self.path), self.revision + 1

    def _labelled(self) -> list[Record]:
        return [record for record in self._table.records if record.row.cells["path"] and label_of(record)]

    def _read_box(self, record: Record) -> Box | None:
        try:
            return read_box(record.row.cells, form) if (form := box_form(self._table.columns)) else None
        except ValueError as error:
            raise FacegroveError(f"{self.path}, line {record.row.line}: the box {error}.") from None
