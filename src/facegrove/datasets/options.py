"""What the user said about how to read a set."""

from dataclasses import dataclass
from pathlib import Path

from facegrove._utils.options import option
from facegrove.errors import FacegroveError

SUBJECT_FOLDERS = ("inner", "outer", "none")


@dataclass(frozen=True)
class Options:
    named_classes: frozenset[str] = frozenset()
    """The keys of the classes that were asked for by name. These are classes, whatever they look like."""
    subject_pattern: str | None = None
    subject_column: str | None = None
    subject_folders: str | None = None
    images: Path | None = None
    neutral: bool = False

    def __post_init__(self) -> None:
        if self.subject_folders not in (None, *SUBJECT_FOLDERS):
            raise FacegroveError(
                f"{option('subject_folders')} takes inner (happy/ann/1.jpg), outer (ann/happy/1.jpg) or none, "
                f"not {self.subject_folders!r}."
            )
        if self.images is not None and not self.images.is_dir():
            raise FacegroveError(f"{option('images')} needs a folder, and {self.images} is none.")

    @property
    def for_tables(self) -> str | None:
        """An option that was given and needs a table."""
        return (
            option("subject_column") if self.subject_column is not None else option("images") if self.images else None
        )
