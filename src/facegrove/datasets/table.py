"""The table of samples that every layout is read into."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class Sample:
    name: str
    """How messages and results refer to the image: its path within the set."""
    source: Path | np.ndarray = field(compare=False, repr=False)
    """The image file, or the pixels themselves where the set holds them in a table."""
    label: str
    subject: str | None = None
    split: str | None = None
    """`train`, `validation` or `test`, where the set gives a split."""
    fold: str | None = None


@dataclass(frozen=True)
class Dataset:
    samples: tuple[Sample, ...]
    classes: tuple[str, ...]
    layout: str
    """How the files were arranged, in words for the user."""
    known_as: str | None = None
    """CK+, BU-3DFE, JAFFE, KDEF, FER2013 or RAF-DB, where the files show that it is that set."""

    def __len__(self) -> int:
        return len(self.samples)
