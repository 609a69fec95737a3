"""Several sets as one, with their subjects, groups and folds kept apart."""

import os
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import combinations
from pathlib import Path

from facegrove.datasets.classes import class_key
from facegrove.datasets.names import standard_name
from facegrove.datasets.shares import among_classes
from facegrove.datasets.table import Dataset, Sample, check_dataset
from facegrove.datasets.tabular.headings import heading_key
from facegrove.datasets.text import counted, log, some, spelling_key
from facegrove.errors import FacegroveError

Sets = dict[str, list[Sample]]


def combine(sets: Iterable[Dataset]) -> Dataset:
    """Join data sets into one, whose samples keep their order.

    Each set is named after its path. That name is each sample's `set_name`, and stands before its name, subject, group
    and fold, as in ``london/001``. Where only some sets have a split, the others are for training.

    Parameters
    ----------
    sets : iterable of Dataset
        From `load_dataset` or `combine`. A single one is returned as it is.

    Returns
    -------
    Dataset
    """
    sets = [check_dataset(each) for each in sets]
    if not sets:
        raise FacegroveError("No data set is given.")
    if len(sets) == 1:
        return sets[0]
    if len({tuple(heading_key(class_key(name)) for name in each.targets) for each in sets}) > 1:
        targets = "; ".join(some(each.targets) or "none" for each in sets)
        raise FacegroveError(f"The sets have different targets: {targets}.")

    listed = [pair for number, each in enumerate(sets, start=1) for pair in _by_path(each.with_undecided(), number)]
    names = _short_names(list(dict.fromkeys(path for path, _ in listed)))
    by_set: Sets = defaultdict(list)
    for path, sample in listed:
        by_set[names[path]].append(sample)
    _check_repeats(by_set)
    _report_classes(by_set)
    _report_subjects(by_set)
    has_split = _report_splits(by_set)

    classes = {class_key(name): name for each in reversed(sets) for name in each.with_undecided().classes}
    samples = [_prefixed(among_classes(sample, classes) or sample, names[path], has_split) for path, sample in listed]
    known_as = {each.known_as for each in sets}
    return Dataset.of(
        samples,
        " and ".join(dict.fromkeys(each.layout for each in sets)),
        known_as.pop() if len(known_as) == 1 else None,
        (file for each in sets for file in each.files),
        targets=sets[0].targets,
        paths={name: path for path, name in names.items()},
    ).without_undecided()


def _by_path(dataset: Dataset, number: int) -> Iterator[tuple[Path, Sample]]:
    """Each sample as it was read, with the path of its set."""
    own = next(iter(dataset.paths.values()), Path(f"set {number}"))
    for sample in dataset.samples:
        if sample.set_name is None:
            yield own, sample
        else:
            yield dataset.paths.get(sample.set_name, own), _without_prefix(sample)


def _short_names(paths: list[Path]) -> dict[Path, str]:
    """The shortest ends of the paths that tell them apart, with no table's suffix unless that is needed."""
    stems = [path.with_suffix("") if path.is_file() else path for path in paths]
    ends = stems if len(set(stems)) == len(paths) else paths
    depth = 1
    while len({end.parts[-depth:] for end in ends}) < len(paths):
        depth += 1
    return {path: Path(*end.parts[-depth:]).as_posix() for path, end in zip(paths, ends, strict=True)}


def _subject_prefix(sample: Sample, set_name: str) -> str:
    """CK+'s S005 is one person, in whichever set."""
    name = standard_name(sample.file_name)
    is_standard = name.subject == (sample.subject or "").rpartition("/")[2]
    return f"{name.known_as if is_standard else set_name}/"


def _prefixed(sample: Sample, set_name: str, has_split: bool) -> Sample:
    return replace(
        sample,
        name=f"{set_name}/{sample.name}",
        subject=sample.subject and _subject_prefix(sample, set_name) + sample.subject,
        group=sample.group and f"{set_name}/{sample.group}",
        fold=sample.fold and f"{set_name}/{sample.fold}",
        split=sample.split or ("train" if has_split else None),
        set_name=set_name,
    )


def _without_prefix(sample: Sample) -> Sample:
    prefix = f"{sample.set_name}/"
    return replace(
        sample,
        name=sample.name.removeprefix(prefix),
        subject=sample.subject and sample.subject.removeprefix(_subject_prefix(sample, str(sample.set_name))),
        group=sample.group and sample.group.removeprefix(prefix),
        fold=sample.fold and sample.fold.removeprefix(prefix),
    )


def _check_repeats(by_set: Sets) -> None:
    real_folder = cache(os.path.realpath)

    def face(sample: Sample) -> Hashable:
        source = sample.source
        return (real_folder(source.parent), source.name, sample.box) if isinstance(source, Path) else source.tobytes()

    for name, samples in by_set.items():
        if len({sample.name for sample in samples}) < len(samples):
            raise FacegroveError(f"The set {name} is given twice. Give it once.")
    faces = {name: set(map(face, samples)) for name, samples in by_set.items()}
    for first, second in combinations(faces, 2):
        if faces[first] == faces[second]:
            raise FacegroveError(f"The sets {first} and {second} list the same images. Give one of them.")
        if shared := faces[first] & faces[second]:
            log.warning(
                "%s and %s both list %s, which count as duplicates.", first, second, counted(len(shared), "image")
            )


def _report_classes(by_set: Sets) -> None:
    classes = {name: {class_key(each.label): each.label for each in samples} for name, samples in by_set.items()}
    every = {key: label for own in classes.values() for key, label in own.items() if label}
    for name, own in classes.items():
        if (lacking := [every[key] for key in every if key not in own]) and not by_set[name][0].values:
            log.warning("%s has no image of %s.", name, some(lacking, 12))


def _report_subjects(by_set: Sets) -> None:
    unnamed = [name for name, samples in by_set.items() if not samples[0].subject]
    if 0 < len(unnamed) < len(by_set):
        log.warning(
            "There are no subject ids in %s, so no result is by subject. The others' subjects still stay in one fold.",
            some(unnamed),
        )
    ids = {
        name: {
            spelling_key(sample.subject): sample.subject
            for sample in samples
            if sample.subject and _subject_prefix(sample, name) == f"{name}/"
        }
        for name, samples in by_set.items()
    }
    for first, second in combinations(ids, 2):
        if shared := [ids[first][key] for key in ids[first] if key in ids[second]]:
            log.warning(
                "%s and %s both have the subjects %s, who are taken for different people. "
                "If they are the same, list both sets in one manifest.",
                *(first, second, some(shared, 3)),
            )


def _report_splits(by_set: Sets) -> bool:
    """Returns whether any set has a split."""
    unsplit = [name for name, samples in by_set.items() if not samples[0].split]
    if 0 < len(unsplit) < len(by_set):
        log.warning("There is no split in %s, whose images all join the split 'train'.", some(unsplit))
    return len(unsplit) < len(by_set)
