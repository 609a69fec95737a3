"""The usual spellings of a split's parts."""

import re

from facegrove.datasets.text import folded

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
