"""From a path and the user's options to a table of samples, whatever the layout."""

import os
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from facegrove.datasets.classes import CLASS_NUMBERS, canonical_class, chosen_classes
from facegrove.datasets.layouts import read_layout
from facegrove.datasets.names import standard_name
from facegrove.datasets.readers import ckplus
from facegrove.datasets.subjects import with_subjects
from facegrove.datasets.table import Dataset
from facegrove.datasets.text import Choice, counted, folded, log, some
from facegrove.datasets.views import ANGLE, INTENSITY, with_views
from facegrove.errors import FacegroveError

_REMEDIES = {
    "subject": "Name the others' subjects with --subject-pattern or in a manifest's subject column.",
    "split": "Give every image a split, or none.",
}


def load_dataset(
    path: str | os.PathLike[str],
    *,
    classes: Choice = "all",
    subject_pattern: str | None = None,
    neutral: bool = False,
    intensities: Choice | None = None,
    angles: Choice | None = None,
) -> Dataset:
    """List the labelled images at `path`, a folder or a table. No image file is opened.

    `classes` is "all", "six" or class names. `subject_pattern` is a regular expression whose first group, or whole
    match, is the subject in a file name. `neutral` adds a first frame of each CK+ subject. `intensities` picks from
    BU-3DFE ("peak", "all", 1 to 4) and `angles` from KDEF ("frontal", "all", FL, HL, S, HR, FR). Several values are
    a sequence, or a string with commas. Whatever is left out is logged to the logger "facegrove".
    """
    path = Path(os.path.abspath(os.path.expanduser(path)))  # noqa: PTH100, PTH111 (pathlib raises at a name like ~faces)
    try:
        dataset = read_layout(path, neutral)
    except OSError as error:
        raise FacegroveError(f"Cannot read {error.filename or path}: {error.strerror}.") from error
    if neutral and dataset.layout != ckplus.LAYOUT:
        raise FacegroveError(f"--neutral applies only to CK+'s official tree, and {path} is read as {dataset.layout}.")
    dataset = with_views(with_views(dataset, INTENSITY, intensities), ANGLE, angles)
    if not dataset.samples:
        raise FacegroveError(f"No image of {path} is left to use.")

    dataset = _with_class_names(_recognised(dataset))
    dataset = _with_classes(dataset, chosen_classes(classes, dataset.classes) | ({"neutral"} if neutral else set()))
    dataset = _spelled_alike(_spelled_alike(with_subjects(dataset, subject_pattern), "subject"), "fold")
    for column in _REMEDIES:
        _check_all_or_none(dataset, column, path)
    return dataset


def _recognised(dataset: Dataset) -> Dataset:
    sets = {standard_name(sample.file_name).known_as for sample in dataset.samples}
    return replace(dataset, known_as=dataset.known_as or (sets.pop() if len(sets) == 1 else None))


def _with_class_names(dataset: Dataset) -> Dataset:
    names = {label: canonical_class(label) for label in dataset.classes}
    # Copies of these two sets keep their numbers as folder names. Copies of CK+ each count in their own way.
    if dataset.known_as in ("FER2013", "RAF-DB"):
        numbered = {str(number): name for number, name in CLASS_NUMBERS[dataset.known_as].items()}
        if names.keys() <= numbered.keys():
            meanings = ", ".join(f"{number} {numbered[number]}" for number in names)
            log.info("Reading the classes as %s numbers them: %s.", dataset.known_as, meanings)
            names = numbered
    renamed = dataset.with_samples(replace(sample, label=names[sample.label]) for sample in dataset.samples)
    return _spelled_alike(renamed, "label")


def _spelled_alike(dataset: Dataset, column: str) -> Dataset:
    """Give names that differ only in case or spacing their commonest spelling."""
    counts = Counter(filter(None, (getattr(sample, column) for sample in dataset.samples)))
    usual: dict[str, str] = {}
    for name, _ in counts.most_common():
        usual.setdefault(folded(name), name)
    changes: dict[str, Any] = {name: usual[folded(name)] for name in counts if usual[folded(name)] != name}
    if not changes:
        return dataset
    log.warning("Reading the %s %s.", column, some([f"{old!r} as {new!r}" for old, new in changes.items()]))
    return dataset.with_samples(
        replace(sample, **{column: changes.get(getattr(sample, column), getattr(sample, column))})
        for sample in dataset.samples
    )


def _with_classes(dataset: Dataset, chosen: set[str]) -> Dataset:
    kept = dataset.with_samples(sample for sample in dataset.samples if sample.label in chosen)
    if others := [name for name in dataset.classes if name not in chosen]:
        log.info("Left out %s of classes not asked for: %s.", counted(len(dataset) - len(kept), "image"), some(others))
    return kept


def _check_all_or_none(dataset: Dataset, column: str, path: Path) -> None:
    """Guessing the missing ones could put a person, or a test image, on both sides of a split."""
    lacking = [sample for sample in dataset.samples if getattr(sample, column) is None]
    if 0 < len(lacking) < len(dataset):
        places = [f"line {sample.line} ({sample.name})" if sample.line else sample.name for sample in lacking]
        raise FacegroveError(
            f"{path}: no {column} for {len(lacking)} of {len(dataset)} images: {some(places)}. {_REMEDIES[column]}"
        )
