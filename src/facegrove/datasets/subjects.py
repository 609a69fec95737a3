"""Who is in each image."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from facegrove.datasets.names import standard_name
from facegrove.datasets.table import Dataset, Sample
from facegrove.datasets.text import counted, log, some
from facegrove.errors import FacegroveError


def with_subjects(dataset: Dataset, pattern: str | None) -> Dataset:
    """A subject comes from the pattern, else a manifest's column, else a standard file name, else a folder."""
    samples = dataset.samples
    subjects = [(sample.line and sample.subject) or standard_name(sample.file_name).subject for sample in samples]
    if pattern is not None:
        subjects = _from_pattern(pattern, samples, subjects)
    elif not all(subjects):
        subjects = _from_folders(samples, subjects)
    return dataset.with_samples(
        replace(sample, subject=subject) for sample, subject in zip(samples, subjects, strict=True)
    )


def _from_pattern(pattern: str, samples: Sequence[Sample], known: list[str | None]) -> list[str | None]:
    try:
        compiled = re.compile(pattern)
    except (re.error, ValueError, OverflowError, RecursionError) as error:
        raise FacegroveError(f"--subject-pattern '{pattern}' is not a regular expression: {error}.") from error
    group = compiled.groupindex.get("subject", min(compiled.groups, 1))
    names = (PurePosixPath(sample.file_name) for sample in samples)
    matches = (compiled.search(name.stem) or compiled.search(name.name) for name in names)
    found = [match[group] if match else None for match in matches]
    subjects = [matched or subject for matched, subject in zip(found, known, strict=True)]
    unmatched = subjects if any(found) else found
    if missed := [sample.name for sample, subject in zip(samples, unmatched, strict=True) if not subject]:
        raise FacegroveError(
            f"--subject-pattern '{pattern}' finds no subject in {len(missed)} of {len(samples)} file names: "
            f"{some(missed)}."
        )
    return subjects


def _from_folders(samples: Sequence[Sample], known: list[str | None]) -> list[str | None]:
    subjects = [subject or sample.subject for sample, subject in zip(samples, known, strict=True)]
    folders = sorted({sample.subject for sample in samples if sample.subject and not sample.line})
    if folders and all(subjects):
        log.info("Taking %s for subjects: %s.", counted(len(folders), "folder name"), some(folders))
        return subjects
    if folders:
        log.warning("Subfolders (%s) are not taken for subjects, since some images lie in none.", some(folders))
    return known
