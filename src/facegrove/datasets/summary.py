"""What a prepared data set holds, and what is wrong with it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any

import numpy as np

from facegrove.datasets.duplicates import exact_groups
from facegrove.datasets.prepared import PreparedDataset
from facegrove.datasets.splits import SPLITS
from facegrove.datasets.table import Sample


def summarise(prepared: PreparedDataset, groups: np.ndarray) -> dict[str, Any]:
    """A JSON-able description, given the set's `duplicate_groups`.

    All counts but `listed` are of usable images, and those with no majority count only as `undecided`.
    """
    dataset, every = prepared.dataset.without_undecided(), prepared.dataset.samples
    samples, is_crop = dataset.samples, prepared.is_crop[~prepared.undecided]
    by_subject: dict[str, Counter[str]] = defaultdict(Counter)
    for sample in samples:
        if sample.subject:
            by_subject[sample.subject][sample.label] += 1
    exact = exact_groups(prepared)
    near = [members for members in _repeated(groups) if len(set(exact[members])) > 1]
    skipped = [asdict(image) for image in prepared.skipped]
    return {
        "layout": dataset.layout,
        "known_as": dataset.known_as,
        "crops": int(is_crop.sum()),
        "photos": int((~is_crop).sum()),
        "listed": len(samples) + len(skipped),
        "n": len(samples),
        "voted": sum(sample.shares is not None for sample in samples),
        "undecided": len(dataset.undecided),
        "sets": _counts((sample.set_name for sample in samples), dataset.paths),
        "targets": _targets(prepared),
        "subjects": len(by_subject) or None,
        "groups": len({sample.group for sample in samples if sample.group}) or None,
        "classes": list(dataset.classes),
        "counts": _counts((sample.label for sample in samples), dataset.classes),
        "subjects_by_class": _counts((label for labels in by_subject.values() for label in labels), dataset.classes),
        "counts_by_subject": {
            name: _counts(by_subject[name].elements(), (*dataset.classes, "")) for name in sorted(by_subject)
        },
        "splits": _counts((sample.split for sample in samples), SPLITS),
        "folds": _counts((sample.fold for sample in samples), sorted({sample.fold or "" for sample in samples})),
        **{
            status: [image for image in skipped if image["status"] == status]
            for status in ("unreadable", "no_face", "several_faces")
        },
        "duplicates": [_group([every[index] for index in members]) for members in _repeated(exact)],
        "near_duplicates": [_group([every[index] for index in members]) for members in near],
    }


def _targets(prepared: PreparedDataset) -> dict[str, dict[str, float]]:
    if not prepared.values.size:
        return {}
    statistics: dict[str, Callable[..., float]] = {
        "min": np.min,
        "median": np.median,
        "max": np.max,
        "mean": np.mean,
        "sd": np.std,
    }
    return {
        name: {key: float(of(values)) for key, of in statistics.items()} | {"distinct": len(np.unique(values))}
        for name, values in zip(prepared.dataset.targets, prepared.values.T, strict=True)
    }


def _counts(values: Iterable[str | None], order: Iterable[str]) -> dict[str, int]:
    counts = Counter(values)
    return {name: counts[name] for name in order if counts[name]}


def _repeated(groups: np.ndarray) -> list[list[int]]:
    members = defaultdict(list)
    for index, group in enumerate(groups.tolist()):
        members[group].append(index)
    return [indexes for indexes in members.values() if len(indexes) > 1]


def _group(samples: list[Sample]) -> dict[str, list[str]]:
    columns = ("label", "subject", "split", "fold")
    return {
        "names": [sample.name for sample in samples],
        "differ_in": [column for column in columns if len({getattr(sample, column) for sample in samples}) > 1],
    }
