"""The usual spellings of a split's parts, and choosing among them."""

import re

from facegrove.datasets.table import Dataset
from facegrove.datasets.text import Choice, choices, folded, log
from facegrove.errors import FacegroveError

SPLITS = ("train", "validation", "test")
_SPELLINGS = {
    "train": "train|training",
    "validation": "val|valid|validate|validation|dev|publictest",
    "test": "test|testing|privatetest",
}


def canonical_split(name: str) -> str | None:
    """`train`, `validation` or `test`, or None if the name is no split's."""
    word = re.sub(r"[\s._-]", "", folded(name))
    return next((split for split in SPLITS if re.fullmatch(f"({_SPELLINGS[split]})(set|data)?", word)), None)


def within_splits(dataset: Dataset, splits: Choice) -> Dataset:
    """The samples of those splits. A set with no split of its own is all for training."""
    wanted = {canonical_split(name) for name in choices(splits)}
    if None in wanted:
        raise FacegroveError(f"The splits are called {', '.join(SPLITS)}, not {splits!r}.")
    chosen = [sample for sample in dataset.samples if (sample.split or "train") in wanted]
    if not chosen:
        raise FacegroveError(f"The set has no images in the split {splits!r}. Choose others with --splits.")
    if len(chosen) < len(dataset):
        log.info("Training on %d of %d images: the rest are in other splits (see --splits).", len(chosen), len(dataset))
    return dataset.with_samples(chosen)
