"""What the user said about how to read a set."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from facegrove._utils.options import option
from facegrove.datasets.classes import class_key
from facegrove.datasets.text import Choice
from facegrove.errors import FacegroveError

SUBJECT_FOLDERS = ("inner", "outer", "none")


class UnsuitedOptionError(FacegroveError):
    """An option does not apply to this set, though it may to another."""

    def __init__(self, message: str, keyword: str = "") -> None:
        super().__init__(message)
        self.keyword = keyword


class NoLabelsError(FacegroveError):
    """The set has images, but nothing says what they show."""


@dataclass(frozen=True)
class Options:
    classes: tuple[str, ...] = ("all",)
    targets: tuple[str, ...] = ()
    subject_pattern: str | None = None
    subject_column: str | None = None
    subject_folders: str | None = None
    images: Path | None = None
    neutral: bool = False
    intensities: Choice | None = None
    angles: Choice | None = None
    need_labels: bool = True
    among_several: bool = False

    def __post_init__(self) -> None:
        if self.subject_folders not in (None, *SUBJECT_FOLDERS):
            raise FacegroveError(
                f"{option('subject_folders')} takes inner (happy/ann/1.jpg), outer (ann/happy/1.jpg) or none, "
                f"not {self.subject_folders!r}."
            )
        if self.images is not None and not self.images.is_dir():
            raise FacegroveError(f"{option('images')} needs a folder, and {self.images} is none.")

    @cached_property
    def named_classes(self) -> frozenset[str]:
        """The keys of the classes that were asked for by name. These are classes, whatever they look like."""
        return frozenset(map(class_key, self.classes)) - {"all", "six"}

    @property
    def for_tables(self) -> bool:
        """Whether an option was given that needs a table."""
        return self.subject_column is not None or bool(self.images or self.targets)
