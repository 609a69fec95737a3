"""The table of samples that every layout is read into."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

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
    """Empty where the image has none, as it may in a set with targets."""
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
    shares: Mapping[str, float] | None = field(default=None, hash=False, repr=False)
    """Each class's share of the votes, where the image has any. They sum to 1, and classes with none are left out."""
    undecided: bool = field(default=False, repr=False)
    """Whether the votes gave no label. `label` is then only the class with most votes, and must not be scored."""
    values: tuple[float, ...] = field(default=(), repr=False)
    """A number for each of the set's `targets`."""
    columns: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    """The cells of its row by their headings, where a table lists it."""
    set_name: str | None = field(default=None, repr=False)
    """Which set it comes from, where several were combined."""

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
    undecided: tuple[Sample, ...] = ()
    """Images whose votes gave no label. They are not among the `samples`: see `with_undecided`."""
    targets: tuple[str, ...] = ()
    """The names of the numbers in each sample's `values`."""
    paths: Mapping[str, Path] = field(default_factory=dict, compare=False)
    """The name and path of the set, or of each that was combined."""

    def __len__(self) -> int:
        return len(self.samples)

    def __repr__(self) -> str:
        kinds = some(self.targets or self.classes, 20) or "no class"
        return f"<Dataset: {counted(len(self), 'image')} of {kinds}, read as {self.layout}>"

    @classmethod
    def of(
        cls,
        samples: Iterable[Sample],
        layout: str,
        known_as: str | None = None,
        files: Iterable[Path] = (),
        **others: Any,
    ) -> Dataset:
        samples = tuple(samples)
        return cls(
            samples, ordered_classes(sample.label for sample in samples), layout, known_as, tuple(files), **others
        )

    def with_samples(self, samples: Iterable[Sample]) -> Dataset:
        """The same set with other samples, and only the classes that they show. It has no `undecided` ones."""
        samples = tuple(samples)
        return replace(self, samples=samples, classes=ordered_classes(sample.label for sample in samples), undecided=())

    def with_undecided(self) -> Dataset:
        """The same set with its `undecided` images after the other samples, to train on."""
        return self.with_samples(self.samples + self.undecided)

    def without_classes(self) -> Dataset:
        """The same set with no labels or votes. To learn its `targets`, every image counts alike."""
        samples = self.samples + self.undecided
        return self.with_samples(replace(sample, label="", shares=None, undecided=False) for sample in samples)

    def without_undecided(self) -> Dataset:
        """The reverse of `with_undecided`."""
        if not (undecided := tuple(sample for sample in self.samples if sample.undecided)):
            return self
        return replace(
            self.with_samples(each for each in self.samples if not each.undecided), undecided=self.undecided + undecided
        )


def check_dataset(given: object) -> Dataset:
    if not isinstance(given, Dataset):
        raise FacegroveError(f"Expected a data set, not a {type(given).__name__}. Read one with load_dataset(path).")
    return given
