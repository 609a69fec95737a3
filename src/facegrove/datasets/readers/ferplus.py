"""FER+: votes on FER2013's faces, for folders of images or for the rows of FER2013's table."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from facegrove.datasets.readers.fer2013 import read_pixels
from facegrove.datasets.shares import NO_CLASSES, majority, with_votes
from facegrove.datasets.splits import canonical_split, split_in_name
from facegrove.datasets.table import Dataset, Sample
from facegrove.datasets.tabular.paths import name_keys
from facegrove.datasets.tabular.repeats import listed_once
from facegrove.datasets.tabular.rows import Table
from facegrove.datasets.tabular.targets import with_values
from facegrove.datasets.tabular.votes import VOTED_CLASSES, Votes, read_votes
from facegrove.datasets.text import counted, log, report_left_out
from facegrove.errors import FacegroveError

LAYOUT = "FER+ as distributed"


def is_part(folder_name: str) -> bool:
    return bool(re.fullmatch("fer2013(train|valid|test)", folder_name, re.I))


def read_with_images(root: Path, tables: list[Path], images: list[Path], targets: Sequence[str]) -> Dataset:
    """Each folder's label.csv serves its images, and fer2013new.csv those of the folders that have none."""
    by_folder: dict[Path, dict[str, Path]] = {}
    for image in images:
        by_folder.setdefault(image.parent, {})[name_keys(image.name)[1]] = image
    whole = next((table for table in tables if not is_part(table.parent.name)), None)
    served: dict[Path, list[Path]] = {}
    for folder in by_folder:
        table = next((table for table in tables if table.parent == folder), whole)
        if table is None:
            raise FacegroveError(
                f"{folder} holds FER+'s images, but their votes are missing. Put FER+'s label.csv in that folder, "
                "or fer2013new.csv beside it."
            )
        served.setdefault(table, []).append(folder)
    for table in tables:
        if is_part(table.parent.name) and table not in served:
            log.warning("Not using %s: its folder holds no images.", table)

    samples, every_vote = [], []
    for table, folders in served.items():
        unlisted = {stem: image for folder in folders for stem, image in by_folder[folder].items()}
        if len(unlisted) < sum(len(by_folder[folder]) for folder in folders):
            raise FacegroveError(f"{root} holds some of FER+'s images twice. Point at one copy.")
        known, listed = dict(unlisted), []
        parts = {split_in_name(folder.name): folder for folder in folders}
        for votes in read_votes(table):
            stem = name_keys(votes.image)[1]
            if stem not in known and votes.split and votes.split not in parts and None not in parts:
                continue  # A part that was not asked for.
            every_vote.append(votes)
            unlisted.pop(stem, None)
            if votes.image:
                image = known.get(stem) or parts.get(votes.split, folders[0]) / Path(votes.image).name
                split = votes.split or split_in_name(image.parent.name)
                listed.append(_sample(image.relative_to(root).as_posix(), image, split, votes, targets))
        report_left_out([image.relative_to(root) for image in unlisted.values()], f"not listed in {table}")
        samples += listed_once(with_values(list(filter(None, listed)), targets, table), table)
    _report_unlabelled(every_vote)
    return Dataset.of(samples, LAYOUT, "FER+", served)


def read_with_pixels(path: Path, pixels: Path, targets: Sequence[str]) -> Dataset:
    """The two tables are joined by the order of their rows alone, so any sign of another order is refused."""
    every_vote, samples, count = read_votes(path), [], 0
    remedy = "Their rows must match one for one: use both files as they were distributed."
    names = [votes.image for votes in every_vote if votes.image]
    if names != sorted(set(names)):
        raise FacegroveError(f"The rows of {path} are no longer in the order of {pixels}. {remedy}")
    for count, row in enumerate(Table(pixels), start=1):
        if count > len(every_vote):
            continue
        votes = every_vote[count - 1]
        if "split" in row.cells and canonical_split(row.cells["split"]) != votes.split:
            raise FacegroveError(
                f"{path}, line {votes.line}, and {pixels}, line {row.line}, differ in their Usage. {remedy}"
            )
        if votes.image:
            face = read_pixels(row.cells["pixels"], f"{pixels}, line {row.line}")
            samples.append(_sample(votes.image, face, votes.split, votes, targets))
    if count != len(every_vote):
        raise FacegroveError(f"{path} has {counted(len(every_vote), 'row')}, and {pixels} has {count}. {remedy}")
    log.info("Reading the votes of %s. For FER2013's own labels, give the path of %s.", path.name, pixels.name)
    _report_unlabelled(every_vote)
    return Dataset.of(with_values(list(filter(None, samples)), targets, path), LAYOUT, "FER+", [path, pixels])


def _sample(
    name: str, source: Path | np.ndarray, split: str | None, votes: Votes, targets: Sequence[str]
) -> Sample | None:
    answer, columns = majority(votes.counts), {answer: str(count) for answer, count in votes.counts.items()}
    label = answer if answer in VOTED_CLASSES else ""
    sample = Sample(name, source, label, split=split, line=votes.line, columns=columns)
    if targets:
        return None if answer in NO_CLASSES else sample
    return with_votes(sample, votes.counts)


def _report_unlabelled(every_vote: list[Votes]) -> None:
    reasons = Counter(
        f"voted {majority(votes.counts)}" if votes.image else "with no image name"
        for votes in every_vote
        if not votes.image or majority(votes.counts) in NO_CLASSES
    )
    if reasons:
        counts = ", ".join(f"{count} {reason}" for reason, count in reasons.most_common())
        log.info("Left out %s of FER+: %s.", counted(reasons.total(), "row"), counts)
