"""From the votes on a face to its label and its shares of the classes."""

from collections.abc import Mapping
from dataclasses import replace

from facegrove.datasets.classes import class_key
from facegrove.datasets.table import Sample

NO_CLASSES = ("unknown", "not a face")
# FER+ drops single votes as slips. Among a few voters, each counts.
_MANY_VOTES = 8


def majority(votes: Mapping[str, float]) -> str | None:
    """The answer with over half of the votes. Of eight or more, single votes are dropped first."""
    counts = list(votes.values())
    if sum(counts) >= _MANY_VOTES:
        counts = [count for count in counts if count != 1]
    return _most_voted(votes) if _is_most(max(counts, default=0), sum(counts)) else None


def with_votes(sample: Sample, votes: Mapping[str, float]) -> Sample | None:
    """A sample with no label becomes undecided, or None if the votes do not say that it shows some class."""
    total = sum(votes.values())
    shares = {name: count / total for name, count in votes.items() if count and name not in NO_CLASSES}
    if sample.label:
        could_be_voted = class_key(sample.label) in map(class_key, votes)
        return replace(sample, shares=shares) if shares and could_be_voted else sample
    if not shares or majority(votes) in NO_CLASSES:
        return None
    return replace(sample, label=_most_voted(shares), shares=shares, undecided=True)


def among_classes(sample: Sample, classes: Mapping[str, str]) -> Sample | None:
    """The sample with shares of these classes alone, given by their keys. None if it belongs mostly to others."""
    shares = {name: share for old, share in (sample.shares or {}).items() if (name := classes.get(class_key(old)))}
    total = sum(shares.values())
    if sample.undecided:
        label = _most_voted(shares) if _is_most(total, 1) else None
    else:
        label = classes.get(class_key(sample.label))
    if label is None:
        return None
    if label == sample.label and sample.shares is None:
        return sample
    return replace(sample, label=label, shares={name: share / total for name, share in shares.items()} or None)


def _most_voted(votes: Mapping[str, float]) -> str:
    return max(sorted(votes), key=votes.__getitem__)  # A tie must not depend on the order of the columns.


def _is_most(part: float, whole: float) -> bool:
    return 2 * part > whole * (1 + 1e-9)  # Rounding must not break a tie.
