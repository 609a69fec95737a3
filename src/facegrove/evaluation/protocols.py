"""The ways of dividing a set into images to train on and images to score."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import train_test_split

from facegrove._base.folds import assign_folds
from facegrove._base.validation import encode_targets
from facegrove._utils.options import option
from facegrove.datasets.table import Dataset, Sample
from facegrove.errors import FacegroveError

PROTOCOLS = ("subject", "loso", "paper", "given", "fold")
DEFAULT_FOLDS = 10
PAPER_TEST_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Fold:
    name: str
    seed: int
    """The seed of its repeat, which draws the split and seeds every learner."""
    train: np.ndarray
    test: np.ndarray


def choose_protocol(dataset: Dataset, protocol: str | None, folds: int | None) -> tuple[str, list[str]]:
    """Settle the protocol from the table alone, before any image is read. Also returns notes on the choice."""
    samples = dataset.samples
    if folds is not None and folds < 2:
        raise FacegroveError(f"At least 2 folds are needed, not {folds}.")
    if protocol is None:
        return ("subject", []) if folds is not None else _default_protocol(samples)
    if protocol not in PROTOCOLS:
        raise FacegroveError(f"Unknown protocol {protocol!r}. Choose from {', '.join(PROTOCOLS)}.")
    if folds is not None and protocol != "subject":
        raise FacegroveError(f"A number of folds applies to the subject protocol, not to {protocol}.")
    if protocol == "loso" and not all(sample.subject for sample in samples):
        raise FacegroveError(
            f"Leave-one-subject-out needs subject ids. Give {option('subject_pattern')}, "
            "or a manifest with a subject column."
        )
    if protocol == "given" and not _has_split(samples):
        raise FacegroveError("The given protocol needs a set that is split into train and test, and this one is not.")
    if protocol == "fold" and (unassigned := [sample.name for sample in samples if sample.fold is None]):
        raise FacegroveError(
            f"The fold protocol needs a manifest that gives every image a fold, and {unassigned[0]} has none."
        )
    return protocol, []


def _has_split(samples: Sequence[Sample]) -> bool:
    return {"train", "test"} <= {sample.split for sample in samples}


def _default_protocol(samples: Sequence[Sample]) -> tuple[str, list[str]]:
    if not _has_split(samples):
        unused = any(sample.split for sample in samples)
        return "subject", ["The set's own split lacks train or test images, so it is not used."] if unused else []
    for column in ("subject", "group"):
        train, test = ({getattr(each, column) for each in samples if each.split == part} for part in ("train", "test"))
        if crossing := (train & test) - {None}:
            return "subject", [
                f"The set's own split is not used: it has {column}s on both sides ({len(crossing)}). "
                f"{option('protocol', 'given')} uses it all the same."
            ]
    return "given", []


def make_folds(
    protocol: str, dataset: Dataset, labels: np.ndarray, groups: np.ndarray, count: int, seed: int
) -> list[Fold]:
    """The folds of one repeat. The subject and loso protocols never divide a group."""
    samples = dataset.samples
    if protocol == "paper":
        return [Fold("test", seed, *_paper_split(dataset.classes, labels, seed))]
    if protocol in ("given", "test"):
        splits = np.array([sample.split for sample in samples], dtype=object)
        return [Fold("test", seed, np.flatnonzero(splits == "train"), np.flatnonzero(splits == "test"))]
    if protocol == "fold":
        names = [str(sample.fold) for sample in samples]
    elif protocol == "loso":
        subject_of_group = {group: str(sample.subject) for group, sample in zip(groups, samples, strict=True)}
        names = [subject_of_group[group] for group in groups]
    else:
        _, targets = encode_targets(labels, None, groups, None)
        names = [str(number + 1) for number in assign_folds(targets, count, np.random.default_rng(seed))]
    fold_of = np.array(names)
    return [
        Fold(name, seed, np.flatnonzero(fold_of != name), np.flatnonzero(fold_of == name))
        for name in sorted(set(names), key=lambda name: (len(name), name))
    ]


def _paper_split(classes: Sequence[str], labels: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    counts = np.bincount(labels[labels >= 0], minlength=len(classes))
    if single := [name for name, count in zip(classes, counts, strict=True) if count == 1]:
        raise FacegroveError(
            f"An 80/20 split needs two images of each class, and there is only one of {', '.join(single)}. "
            f"Leave it out with {option('classes')}."
        )
    if np.ceil(PAPER_TEST_SHARE * len(labels)) < np.count_nonzero(counts):
        raise FacegroveError(f"{len(labels)} images are too few for an 80/20 split that tests every class.")
    train, test = train_test_split(
        np.arange(len(labels)), test_size=PAPER_TEST_SHARE, stratify=labels, random_state=seed
    )
    return np.sort(train), np.sort(test)
