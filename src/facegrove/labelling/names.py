"""Names of classes and people, as the user types them or a file's name gives them."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from facegrove._utils.escaping import printable
from facegrove.datasets.classes import canonical_class, class_key
from facegrove.datasets.labels import check_classes
from facegrove.datasets.options import UnsuitedOptionError
from facegrove.datasets.subjects import with_subjects
from facegrove.datasets.table import Dataset, Sample
from facegrove.datasets.tabular.cells import cell_text
from facegrove.datasets.tabular.rows import NO_VALUE
from facegrove.datasets.text import tidy
from facegrove.errors import FacegroveError

MOST_CLASSES = 30
_LONGEST_NAME = 100


def checked_name(typed: str) -> str:
    name = tidy(typed)
    if len(name) > _LONGEST_NAME or printable(name) != name:
        raise FacegroveError(f"A name may have up to {_LONGEST_NAME} characters, and no control characters.")
    if cell_text(name) != name:
        raise FacegroveError(f"A table would not keep the name {name!r} as it is. Spell it otherwise.")
    return name


def checked_class(typed: str, others: Sequence[str]) -> str:
    """The name that `train` would give the class."""
    name = canonical_class(checked_name(typed))
    if name.lower() in NO_VALUE - {"-"}:
        raise FacegroveError(f"In a table, {name!r} means that there is no label. Choose another name.")
    if same := next((other for other in others if class_key(other) == class_key(name)), None):
        raise FacegroveError(f"There is a class called {same!r} already.")
    if len(others) >= MOST_CLASSES:
        raise FacegroveError(f"There may be up to {MOST_CLASSES} classes.")
    try:
        check_classes(Dataset.of([Sample("", Path(), label) for label in (*others, name)] * 2, ""), Path())
    except FacegroveError:
        raise FacegroveError(f"{name!r} would be taken for a rating or a file's name. Add a word to it.") from None
    return name


def person_by_pattern(photo_name: str, pattern: str | None) -> str:
    """The subject that `train` would find with the pattern, if any."""
    if pattern is not None:
        with suppress(UnsuitedOptionError):
            [sample] = with_subjects(Dataset.of([Sample(photo_name, Path(photo_name), "")], ""), pattern).samples
            return sample.subject or ""
    return ""
