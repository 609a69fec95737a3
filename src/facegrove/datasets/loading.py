"""From a path and the user's options to a table of samples, whatever the layout."""

import os
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from facegrove._utils.options import option
from facegrove.datasets.classes import chosen_classes, class_key
from facegrove.datasets.detection.layouts import read_layout
from facegrove.datasets.labels import check_classes, class_names
from facegrove.datasets.names import standard_name
from facegrove.datasets.options import Options
from facegrove.datasets.readers import affectnet, ckplus, fer2013, ferplus, folders, manifest
from facegrove.datasets.subjects import with_subjects
from facegrove.datasets.table import Dataset
from facegrove.datasets.text import Choice, choices, counted, log, some, spelling_key
from facegrove.datasets.views import ANGLE, INTENSITY, with_views
from facegrove.errors import FacegroveError


def load_dataset(
    path: str | os.PathLike[str],
    *,
    classes: Choice = "all",
    subject_pattern: str | None = None,
    subject_column: str | None = None,
    subject_folders: str | None = None,
    images: str | os.PathLike[str] | None = None,
    neutral: bool = False,
    intensities: Choice | None = None,
    angles: Choice | None = None,
) -> Dataset:
    """List the labelled images at `path`, a folder or a table. No image file is opened.

    Whatever is left out is logged to the logger "facegrove". Several values are a sequence, or a string with commas.

    Parameters
    ----------
    path : str or path
    classes : str or sequence of str, default="all"
        "all", "six" or class names.
    subject_pattern : str, optional
        A regular expression whose first group, or whole match, is the subject in a file name.
    subject_column : str, optional
        The heading of a table's column of subjects.
    subject_folders : {"inner", "outer", "none"}, optional
        Which folders are people: "inner" for happy/ann, and "outer" for ann/happy.
    images : str or path, optional
        The folder that a table's paths start from.
    neutral : bool, default=False
        For CK+, whether to add a first frame of each subject as neutral.
    intensities : str or sequence, optional
        For BU-3DFE: "peak", "all", or some of 1 to 4.
    angles : str or sequence of str, optional
        For KDEF: "frontal", "all", or some of FL, HL, S, HR and FR.

    Returns
    -------
    Dataset
    """
    path, asked = _absolute(path), choices(classes)
    named = frozenset(map(class_key, asked)) - {"all", "six"}
    try:
        folder = None if images is None else _absolute(images)
        options = Options(named, subject_pattern, subject_column, subject_folders, folder, neutral)
        dataset = read_layout(path, options)
    except OSError as error:
        raise FacegroveError(f"Cannot read {error.filename or path}: {error.strerror}.") from error
    _check_options(options, dataset.layout, path)
    dataset = with_views(with_views(dataset, INTENSITY, intensities), ANGLE, angles)
    if not dataset.samples:
        raise FacegroveError(f"No image of {path} is left to use.")

    dataset = _recognised(dataset)
    dataset = _spelled_alike(_renamed(dataset, "label", class_names(dataset)), "label")
    dataset = _with_classes(dataset, chosen_classes(asked, dataset.classes) | ({"neutral"} if neutral else set()))
    if not named.issuperset(map(class_key, dataset.classes)):
        check_classes(dataset, path)
    dataset = _spelled_alike(_spelled_alike(with_subjects(dataset, subject_pattern), "subject"), "fold")
    if dataset.layout == manifest.LAYOUT:
        dataset = _spelled_alike(dataset, "group")
    if subject_column is not None and not any(sample.subject for sample in dataset.samples):
        raise FacegroveError(f"The column {subject_column!r} of {path} names nobody.")
    remedy = f"Name the others' subjects with {option('subject_pattern')} or in a manifest's subject column."
    _check_all_or_none(dataset, "subject", path, remedy)
    _check_all_or_none(dataset, "split", path, "Give every image a split, or none.")
    return dataset


def _absolute(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path)))  # noqa: PTH100, PTH111 (pathlib raises at a name like ~faces)


def _check_options(options: Options, layout: str, path: Path) -> None:
    listed = (manifest.LAYOUT, affectnet.LAYOUT)
    for keyword, given, layouts, in_words in [
        ("neutral", options.neutral, [ckplus.LAYOUT], "CK+'s official tree"),
        ("subject_column", options.subject_column is not None, [*listed, fer2013.LAYOUT], "a manifest"),
        ("subject_folders", options.subject_folders, folders.LAYOUTS, "class folders"),
        ("images", options.images, [*listed, ferplus.LAYOUT], "a table that lists files"),
    ]:
        if given and layout not in layouts:
            raise FacegroveError(f"{option(keyword)} applies only to {in_words}, and {path} is read as {layout}.")


def _recognised(dataset: Dataset) -> Dataset:
    if dataset.known_as:
        return dataset
    sets = (standard_name(sample.file_name).known_as for sample in dataset.samples)
    first = next(sets)
    return replace(dataset, known_as=first) if first and all(name == first for name in sets) else dataset


def _renamed(dataset: Dataset, column: str, names: dict[str, Any]) -> Dataset:
    changes = {old: {column: new} for old, new in names.items() if old != new}
    return dataset.with_samples(
        replace(sample, **change) if (change := changes.get(getattr(sample, column))) else sample
        for sample in dataset.samples
    )


def _spelled_alike(dataset: Dataset, column: str) -> Dataset:
    """Give names that differ only in spelling their commonest one."""
    counts = Counter(filter(None, (getattr(sample, column) for sample in dataset.samples)))
    usual: dict[str, str] = {}
    names = {name: usual.setdefault(spelling_key(name), name) for name, _ in counts.most_common()}
    if changes := [f"{old!r} as {new!r}" for old, new in names.items() if old != new]:
        log.warning("Reading the %s %s: they differ only in spelling.", column, some(changes))
        return _renamed(dataset, column, names)
    return dataset


def _with_classes(dataset: Dataset, chosen: set[str]) -> Dataset:
    kept = dataset.with_samples(sample for sample in dataset.samples if sample.label in chosen)
    if others := [name for name in dataset.classes if name not in chosen]:
        log.info("Left out %s of classes not asked for: %s.", counted(len(dataset) - len(kept), "image"), some(others))
    return kept


def _check_all_or_none(dataset: Dataset, column: str, path: Path, remedy: str) -> None:
    """Guessing the missing ones could put a person, or a test image, on both sides of a split."""
    lacking = [sample for sample in dataset.samples if getattr(sample, column) is None]
    if 0 < len(lacking) < len(dataset):
        places = [f"line {sample.line} ({sample.name})" if sample.line else sample.name for sample in lacking]
        raise FacegroveError(
            f"{path}: no {column} for {len(lacking)} of {len(dataset)} images: {some(places)}. {remedy}"
        )
