"""The cells that keep a person's faces, and a take's frames, on one side of every split.

Readers take a column of subjects only if it names everyone. Until it does, its heading is marked as incomplete, and
the people who are named share a fold group instead, which supports no claim about people.
"""

import re
from collections import Counter
from functools import lru_cache

from facegrove.datasets.names import standard_name
from facegrove.datasets.readers.manifest import has_label, subject_of
from facegrove.datasets.tabular.rows import NO_VALUE
from facegrove.datasets.text import spelling_key
from facegrove.labelling.table import EditableTable, Record

TAKES_FOLDER = "camera"
_TAKE = re.compile(rf"({TAKES_FOLDER}/take_[\d_-]+)/[^/]+")
_PERSON_GROUP = "person: "


def take_of(path: str) -> str:
    """The folder of the camera take that a photo belongs to, if any."""
    return match[1] if (match := _TAKE.fullmatch(path)) else ""


def label_of(record: Record) -> str:
    return record.row.cells["label"] if has_label(record.row) else ""


def person_of(record: Record) -> str:
    return subject_of(record.row) or _person_in_file_name(record.row.cells["path"])


@lru_cache(maxsize=100_000)
def _person_in_file_name(path: str) -> str:
    return standard_name(re.split(r"[/\\]", path)[-1]).subject or ""


def names_only_some(labelled: list[Record]) -> bool:
    return len({bool(person_of(record)) for record in labelled}) == 2


def can_set_people_aside(labelled: list[Record]) -> bool:
    """Not where a standard set's file names say who is shown, or the user's own groups take up the column."""
    return not any(_person_in_file_name(record.row.cells["path"]) or _own_group(record) for record in labelled)


def _own_group(record: Record) -> bool:
    cells = record.row.cells
    group = cells.get("group", "")
    is_derived = group.startswith(_PERSON_GROUP) or group in (take_of(cells["path"]), cells.get("clip"))
    return not is_derived and group.lower() not in NO_VALUE


def fill_groups(table: EditableTable, labelled: list[Record]) -> None:
    incomplete = names_only_some(labelled)
    table.mark_subjects(incomplete)
    groups = {
        record: _PERSON_GROUP + person
        if incomplete and (person := person_of(record))
        else take_of(record.row.cells["path"])
        for record in labelled
        if not _own_group(record)
    }
    # Readers group by a column of clips only while there are no subjects and no other groups.
    by_clip = any(groups.values()) and not all(map(person_of, labelled))
    for record, group in groups.items():
        table.set(record, "group", group or (record.row.cells.get("clip", "") if by_clip else ""))


def join_split_and_fold(table: EditableTable, record: Record, others: list[Record]) -> None:
    """Where the other rows have these, a new one goes with its person or take, else to training and the least fold."""
    person, take = spelling_key(person_of(record)), take_of(record.row.cells["path"])
    for column in {"split", "fold"}.intersection(table.columns):
        placed = [other for other in others if other.row.cells[column]]
        if not placed or record.row.cells[column]:
            continue
        related = (
            other.row.cells[column]
            for other in placed
            if (person and spelling_key(person_of(other)) == person)
            or (take and take_of(other.row.cells["path"]) == take)
        )
        sizes = Counter(other.row.cells[column] for other in placed)
        table.set(record, column, next(related, "train" if column == "split" else min(sizes, key=sizes.__getitem__)))
