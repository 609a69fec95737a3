"""The table of samples that every layout is read into."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from facegrove.datasets.classes import ordered_classes
from facegrove.datasets.text import counted, some
from facegrove.errors import FacegroveError
from facegrove.faces.images import Box


@dataclass(frozen=True)
class Sample:
    name: str
    """How messages and results refer to the image: its path within the set. A second face adds `#2`."""
    source: Path | np.ndarray = field(compare=False, repr=False)
    """The image file, or the pixels themselves where the set holds them in a table."""
    label: str
    subject: str | None = None
    split: str | None = None
    """`train`, `validation` or `test`, where the set gives a split."""
    fold: str | None = None
    line: int | None = field(default=None, compare=False, repr=False)
    """The line that lists the image, where a table does."""
    box: Box | None = None
    """Which face is meant: x, y, width and height in the upright picture's pixels."""
    group: str | None = None
    """Shared by images that must stay in one fold, such as a clip's frames. It says nothing of who is shown."""

    @property
    def file_name(self) -> str:
        name = self.name.rpartition("/")[2]
        return name.rpartition("#")[0] if self.box and re.search(r"#\d+$", name) else name


@dataclass(frozen=True)
class Dataset:
    samples: tuple[Sample, ...]
    classes: tuple[str, ...]
    layout: str
    """How the files were arranged, in words for the user."""
    known_as: str | None = None
    """The name of a standard set, such as CK+, where the files show that it is that set."""
    files: tuple[Path, ...] = field(default=(), compare=False)
    """The tables and label files that were read."""

    def __len__(self) -> int:
        return len(self.samples)

    def __repr__(self) -> str:
        return f"<Dataset: {counted(len(self), 'image')} of {some(self.classes, 20)}, read as {self.layout}>"

    @classmethod
    def of(
        cls, samples: Iterable[Sample], layout: str, known_as: str | None = None, files: Iterable[Path] = ()
    ) -> "Dataset":
        samples = tuple(samples)
        return cls(samples, ordered_classes(sample.label for sample in samples), layout, known_as, tuple(files))

    def with_samples(self, samples: Iterable[Sample]) -> "Dataset":
        """The same set with other samples, and only the classes that they show."""
        samples = tuple(samples)
        return replace(self, samples=samples, classes=ordered_classes(sample.label for sample in samples))


def check_dataset(given: object) -> Dataset:
    if not isinstance(given, Dataset):
        raise FacegroveError(f"Expected a data set, not a {type(given).__name__}. Read one with load_dataset(path).")
    return given
