"""Who is in each image, as the file names say."""

import re
from collections.abc import Sequence
from dataclasses import replace

from facegrove._utils.options import option
from facegrove.datasets.folders.folder_names import (
    is_clip,
    is_expression,
    is_id,
    is_kind,
    is_numbered,
    is_storage,
    mostly,
)
from facegrove.datasets.folders.subfolders import recur_across_classes
from facegrove.datasets.names import standard_name
from facegrove.datasets.options import UnsuitedOptionError
from facegrove.datasets.splits import split_in_name
from facegrove.datasets.table import Dataset, Sample
from facegrove.datasets.text import log, some, spelling_key
from facegrove.errors import FacegroveError

_LIKELY_PATTERNS = (
    r"^(\d+)_",
    r"^([A-Za-z]*[_-]?\d+)",
    r"^([^_]+)_",
    r"^([^_. -]+)",
    r"^([A-Za-z]+)\d",
    r"^[A-Za-z]+[_-]([^_. -]+)",
)


def with_subjects(dataset: Dataset, pattern: str | None) -> Dataset:
    """A subject comes from the pattern, else from the layout's reader, else from a standard file name."""
    samples = dataset.samples
    subjects = [sample.subject or standard_name(sample.file_name).subject for sample in samples]
    if pattern is not None:
        subjects = _from_pattern(pattern, samples, subjects)
    elif not any(subjects) and not dataset.known_as:
        _suggest_pattern(samples)
    return dataset.with_samples(
        sample if sample.subject == subject else replace(sample, subject=subject)
        for sample, subject in zip(samples, subjects, strict=True)
    )


def _stem(sample: Sample) -> str:
    return sample.file_name.rpartition(".")[0] or sample.file_name


def _match(pattern: re.Pattern[str], sample: Sample) -> str | None:
    match = pattern.search(_stem(sample)) or pattern.search(sample.file_name)
    return match[pattern.groupindex.get("subject", min(pattern.groups, 1))] if match else None


def _from_pattern(pattern: str, samples: Sequence[Sample], known: list[str | None]) -> list[str | None]:
    try:
        compiled = re.compile(pattern)
    except (re.error, ValueError, OverflowError, RecursionError) as error:
        raise FacegroveError(f"{option('subject_pattern', pattern)} is not a regular expression: {error}.") from error
    found = [_match(compiled, sample) for sample in samples]
    subjects = [matched or subject for matched, subject in zip(found, known, strict=True)]
    unmatched = subjects if any(found) else found
    if missed := [sample.name for sample, subject in zip(samples, unmatched, strict=True) if not subject]:
        message = (
            f"{option('subject_pattern', pattern)} finds no subject in {len(missed)} of {len(samples)} file names: "
            f"{some(missed)}."
        )
        raise FacegroveError(message) if any(found) else UnsuitedOptionError(message, "subject_pattern")
    return subjects


def _suggest_pattern(samples: Sequence[Sample]) -> None:
    for pattern in map(re.compile, _LIKELY_PATTERNS):
        # A few files rule out most patterns, which spares a large set the whole search.
        if not _finds_names(pattern, samples[:: len(samples) // 200 + 1]) or not (
            names := _finds_names(pattern, samples)
        ):
            continue
        people = sorted({spelling_key(name): name for name in set(names)}.values())
        if len(people) > 1 and recur_across_classes(zip(names, (sample.label for sample in samples), strict=True)):
            log.warning(
                "File names repeat %d names across classes (%s). If these are people, give %s.",
                *(len(people), some(people, 3), option("subject_pattern", pattern.pattern)),
            )
            return


def _finds_names(pattern: re.Pattern[str], samples: Sequence[Sample]) -> list[str] | None:
    """What the pattern finds, if that could be a person in every file's name."""
    names, counters = [], 0
    for sample in samples:
        if not (name := _match(pattern, sample)):
            return None
        names.append(name)
        # 1.jpg, happy_1.jpg and IMG_1_small.jpg count files.
        before, _, after = re.sub(r" \(\d+\)$", "", _stem(sample)).partition(name)
        counters += is_numbered(name) and not is_id(name) and (not after or is_storage(before) or is_clip(before))
    return None if 2 * counters > len(samples) or mostly(_is_no_person, set(names)) else names


def _is_no_person(name: str) -> bool:
    is_split = split_in_name(name) in ("train", "test")
    return is_storage(name) or is_clip(name) or is_kind(name) or is_expression(name) or is_split
