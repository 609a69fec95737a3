"""The usual spellings of a split's parts, and choosing among them."""

import re
from collections.abc import Collection
from functools import lru_cache

from facegrove._utils.options import option
from facegrove.datasets.table import Dataset
from facegrove.datasets.text import Choice, choices, folded, log, words
from facegrove.errors import FacegroveError

SPLITS = ("train", "validation", "test")
_SPELLINGS = {
    "train": "train|training",
    "validation": "val|valid|validate|validation|dev|publictest",
    "test": "test|testing|privatetest",
}


@lru_cache(maxsize=256)
def canonical_split(name: str) -> str | None:
    """`train`, `validation` or `test`, or None if the name is no split's."""
    word = re.sub(r"[\s._-]", "", folded(name))
    return next((split for split in SPLITS if re.fullmatch(f"({_SPELLINGS[split]})(set|data)?", word)), None)


def split_in_name(name: str) -> str | None:
    """The split that a longer name holds as a word, as FER2013Train and val_images do."""
    found = {split for word in (name, *words(name)) if (split := canonical_split(word))}
    return found.pop() if len(found) == 1 else None


def split_folders(names: Collection[str]) -> dict[str, str]:
    """Which of the folders at one depth are splits. Dev and Val are also people, so their neighbours decide."""
    within = {name: split for name in names if (split := split_in_name(name))}
    exact = {name: split for name in names if (split := canonical_split(name))}
    if "train" in within.values() and len(set(within.values())) > 1:
        return within
    one_each = len(set(exact.values())) == len({folded(name) for name in names})
    return exact if one_each or any(folded(name) not in ("dev", "val", "test") for name in exact) else {}


def within_splits(dataset: Dataset, splits: Choice) -> Dataset:
    """The samples of those splits. A set with no split of its own is all for training."""
    wanted = {canonical_split(name) for name in choices(splits)}
    if None in wanted:
        raise FacegroveError(f"The splits are called {', '.join(SPLITS)}, not {splits!r}.")
    chosen = [sample for sample in dataset.samples if (sample.split or "train") in wanted]
    if not chosen:
        raise FacegroveError(f"The set has no images in the split {splits!r}. Choose others with {option('splits')}.")
    if len(chosen) < len(dataset):
        log.info(
            "Training on %d of %d images: the rest are in other splits (see %s).",
            *(len(chosen), len(dataset), option("splits")),
        )
    return dataset.with_samples(chosen)
