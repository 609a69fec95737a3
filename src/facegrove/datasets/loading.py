"""From a path and the user's options to a table of samples, whatever the layout."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from facegrove._utils.options import option
from facegrove.datasets.classes import chosen_classes, class_key
from facegrove.datasets.combining import combine
from facegrove.datasets.detection.layouts import read_layout
from facegrove.datasets.labels import check_classes, class_names, with_classes
from facegrove.datasets.names import standard_name
from facegrove.datasets.options import NoLabelsError, Options, UnsuitedOptionError
from facegrove.datasets.readers import affectnet, ckplus, fer2013, ferplus, folders, manifest
from facegrove.datasets.readers.unlabelled import read_unlabelled
from facegrove.datasets.several_sets import read_each
from facegrove.datasets.subjects import with_subjects
from facegrove.datasets.table import Dataset
from facegrove.datasets.text import Choice, choices, counted, log, some, spelling_key, usual_spellings
from facegrove.datasets.views import ANGLE, INTENSITY, with_views
from facegrove.errors import FacegroveError
from facegrove.faces.images import is_image_file


def load_dataset(
    path: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *,
    classes: Choice = "all",
    target: Choice | None = None,
    subject_pattern: str | None = None,
    subject_column: str | None = None,
    subject_folders: str | None = None,
    images: str | os.PathLike[str] | None = None,
    neutral: bool = False,
    intensities: Choice | None = None,
    angles: Choice | None = None,
    need_labels: bool = True,
) -> Dataset:
    """List the labelled images at `path`, a folder or a table. No image file is opened.

    Whatever is left out is logged to the logger "facegrove". Several values are a sequence, or a string with commas.

    Parameters
    ----------
    path : str or path, or a list of them
        Several sets are joined by `combine`. An option then applies to those that it suits.
    classes : str or sequence of str, default="all"
        "all", "six" or class names.
    target : str or sequence of str, optional
        The headings of columns of numbers to learn. The table then needs no labels.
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
    need_labels : bool, default=True
        If false, a set with no labels is read too, and so is a list of photos. Their samples' labels are empty.

    Returns
    -------
    Dataset
    """
    paths = [_absolute(each) for each in ([path] if isinstance(path, str | os.PathLike) else path)]
    if target is not None and not choices(target):
        raise FacegroveError(f"{option('target')} is empty: give headings with commas between them.")
    options = Options(
        classes=tuple(choices(classes)),
        targets=() if target is None else tuple(choices(target)),
        subject_pattern=subject_pattern,
        subject_column=subject_column,
        subject_folders=subject_folders,
        images=None if images is None else _absolute(images),
        neutral=neutral,
        intensities=intensities,
        angles=angles,
        need_labels=need_labels,
    )
    if not need_labels and paths and all(is_image_file(each) and each.is_file() for each in paths):
        folder = Path(os.path.commonpath([each.parent for each in paths]))
        return _completed(read_unlabelled(folder, list(dict.fromkeys(paths))), folder, options)
    if len(paths) == 1:
        return _load(paths[0], options)
    if repeated := [each for each, count in Counter(paths).items() if count > 1]:
        raise FacegroveError(f"The set {repeated[0]} is given twice. Give it once.")
    dataset = combine(read_each(paths, replace(options, among_several=True), _load))
    if named := [name for name in options.classes if class_key(name) in options.named_classes]:
        chosen_classes(named, dataset.classes)
    return dataset


def _load(path: Path, options: Options) -> Dataset:
    try:
        dataset = read_layout(path, options)
    except OSError as error:
        raise FacegroveError(f"Cannot read {error.filename or path}: {error.strerror}.") from error
    return _completed(dataset, path, options)


def _completed(dataset: Dataset, path: Path, options: Options) -> Dataset:
    """Apply the options to what a reader gave, and check the result."""
    _check_options(options, dataset.layout, path)
    dataset = with_views(with_views(dataset, INTENSITY, options.intensities), ANGLE, options.angles)
    if not dataset.samples:
        raise FacegroveError(f"No image of {path} is left to use.")

    dataset = replace(_recognised(dataset), targets=options.targets, paths={path.name: path})
    dataset = _spelled_alike(_renamed(dataset, "label", class_names(dataset)), "label")
    dataset = with_classes(dataset, options, path)
    if not (options.targets or options.named_classes.issuperset(map(class_key, dataset.classes))):
        try:
            check_classes(dataset, path)
        except NoLabelsError as error:
            if options.need_labels:
                raise
            log.warning("%s Going on without labels.", error)
            dataset = _renamed(dataset, "label", dict.fromkeys(dataset.classes, ""))
    dataset = _with_people(dataset, options, path)
    _check_all_or_none(dataset, "split", path, "Give every image a split, or none.")
    dataset = dataset.without_undecided()
    if dataset.undecided:
        log.info("With no majority, and so trained on but never scored: %s.", counted(len(dataset.undecided), "image"))
    return dataset


def _with_people(dataset: Dataset, options: Options, path: Path) -> Dataset:
    pattern, subject_column = options.subject_pattern, options.subject_column
    # A pattern meant for another set could match something else here.
    if pattern and options.among_several and (dataset.known_as or all(each.subject for each in dataset.samples)):
        raise UnsuitedOptionError(
            f"Among several sets, {option('subject_pattern')} applies only to one that is no standard set "
            "and has no subject ids.",
            "subject_pattern",
        )
    dataset = _spelled_alike(_spelled_alike(with_subjects(dataset, pattern), "subject"), "fold")
    if dataset.layout == manifest.LAYOUT:
        dataset = _spelled_alike(dataset, "group")
    if subject_column is not None and not any(sample.subject for sample in dataset.samples):
        raise FacegroveError(f"The column {subject_column!r} of {path} names nobody.")
    remedy = f"Name the others' subjects with {option('subject_pattern')} or in a manifest's subject column."
    _check_all_or_none(dataset, "subject", path, remedy)
    return dataset


def _absolute(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path)))  # noqa: PTH100, PTH111 (pathlib raises at a name like ~faces)


def _check_options(options: Options, layout: str, path: Path) -> None:
    listed = (manifest.LAYOUT, affectnet.LAYOUT)
    for keyword, given, layouts, in_words in [
        ("neutral", options.neutral, [ckplus.LAYOUT], "CK+'s official tree"),
        ("subject_column", options.subject_column is not None, [*listed, fer2013.LAYOUT], "a manifest"),
        ("subject_folders", options.subject_folders, folders.LAYOUTS, "class folders"),
        ("target", options.targets, [*listed, fer2013.LAYOUT, ferplus.LAYOUT], "a table with columns of numbers"),
        ("images", options.images, [*listed, ferplus.LAYOUT], "a table that lists files"),
    ]:
        if given and layout not in layouts:
            message = f"{option(keyword)} applies only to {in_words}, and {path} is read as {layout}."
            raise FacegroveError(message) if keyword == "target" else UnsuitedOptionError(message, keyword)


def _recognised(dataset: Dataset) -> Dataset:
    if dataset.known_as:
        return dataset
    sets = (standard_name(sample.file_name).known_as for sample in dataset.samples)
    first = next(sets)
    # With votes, FER2013's images have FER+'s labels, and FER2013's published scores do not compare.
    known_as = "FER+" if first == "FER2013" and any(sample.shares for sample in dataset.samples) else first
    return replace(dataset, known_as=known_as) if first and all(name == first for name in sets) else dataset


def _renamed(dataset: Dataset, column: str, names: dict[str, Any]) -> Dataset:
    changes = {old: {column: new} for old, new in names.items() if old != new}
    return dataset.with_samples(
        replace(sample, **change) if (change := changes.get(getattr(sample, column))) else sample
        for sample in dataset.samples
    )


def _spelled_alike(dataset: Dataset, column: str) -> Dataset:
    """Give names that differ only in spelling their commonest one."""
    names = usual_spellings(filter(None, (getattr(sample, column) for sample in dataset.samples)), spelling_key)
    if changes := [f"{old!r} as {new!r}" for old, new in names.items() if old != new]:
        log.warning("Reading the %s %s: they differ only in spelling.", column, some(changes))
        return _renamed(dataset, column, names)
    return dataset


def _check_all_or_none(dataset: Dataset, column: str, path: Path, remedy: str) -> None:
    """Guessing the missing ones could put a person, or a test image, on both sides of a split."""
    lacking = [sample for sample in dataset.samples if getattr(sample, column) is None]
    if 0 < len(lacking) < len(dataset):
        places = [f"line {sample.line} ({sample.name})" if sample.line else sample.name for sample in lacking]
        raise FacegroveError(
            f"{path}: no {column} for {len(lacking)} of {len(dataset)} images: {some(places)}. {remedy}"
        )
