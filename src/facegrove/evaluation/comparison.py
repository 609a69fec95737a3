"""The paired difference between two runs on the same faces."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from facegrove.datasets.text import counted, some
from facegrove.errors import FacegroveError
from facegrove.evaluation.metrics import ratio_interval
from facegrove.evaluation.result import Evaluation
from facegrove.evaluation.run_files import SUMMARY_KEYS, Prediction, Run, read_run, run_of

Faces = dict[tuple[str, str], list[Prediction]]
"""A run's predictions by digest and true label. Exact duplicates and repeats share an entry."""


@dataclass(frozen=True, eq=False)
class Comparison:
    """How a second run differs from a first.

    Attributes
    ----------
    difference : float
        The second's accuracy minus the first's.
    interval : tuple of float, or None
        Its 95% interval. A single subject gives none.
    summary : dict
        What `facegrove compare --json` prints. `changed` lists the faces whose prediction differs.
    """

    difference: float
    interval: tuple[float, float] | None
    summary: dict[str, Any]

    def __repr__(self) -> str:
        return f"<Comparison: difference {self.difference:+.2%}, on {counted(self.summary['tested'], 'face')}>"


def compare(a: Evaluation | str | PathLike[str], b: Evaluation | str | PathLike[str]) -> Comparison:
    """Compare two runs face by face, with an interval from resampling subjects.

    Faces are matched by their pixels and labels, whatever their paths. Runs that tested different faces are refused.

    Parameters
    ----------
    a, b : Evaluation, str or path
        From `evaluate`, or the folders of their reports. They may differ in protocol and in number of repeats.

    Returns
    -------
    Comparison
    """
    runs = [run_of(each) if isinstance(each, Evaluation) else read_run(Path(each)) for each in (a, b)]
    first, second = faces = [_faces(run) for run in runs]
    _check_same_faces(first, second)
    # One run may know subjects that the other does not. Fewer and larger groups are the cautious choice.
    coarser = min((0, 1), key=lambda side: (_group_count(runs[side]), runs[side].summary["resampled_by"] != "subject"))
    numbers: dict[str, int] = {}
    groups = [numbers.setdefault(rows[0].resampling_group, len(numbers)) for rows in faces[coarser].values()]
    right = np.array([np.bincount(groups, list(map(_right, each.values()))) for each in faces])
    tests = np.array([np.bincount(groups, list(map(len, each.values()))) for each in faces])
    accuracies = (right.sum(axis=1) / tests.sum(axis=1)).tolist()
    difference, interval = accuracies[1] - accuracies[0], ratio_interval(right * [[-1], [1]], tests, seed=0)

    changed = [change for key in first for change in _changes(first[key], second[key])]
    subjects = {row.subject for row in runs[coarser].predictions}
    summary = {
        "difference": difference,
        "interval": interval,
        "tested": sum(len(_paths(rows)) for rows in first.values()),
        "tested_subjects": len(subjects) if all(subjects) else None,
        "resampled": len(numbers),
        "resampled_by": runs[coarser].summary["resampled_by"],
        **{
            name: {key: run.summary[key] for key in SUMMARY_KEYS} | {"accuracy": accuracy}
            for name, run, accuracy in zip("ab", runs, accuracies, strict=True)
        },
        "better": sum(face["right_b"] > face["right_a"] for face in changed),
        "worse": sum(face["right_b"] < face["right_a"] for face in changed),
        "changed": sorted(changed, key=lambda face: (-abs(face["right_b"] - face["right_a"]), face["path"])),
    }
    return Comparison(difference, interval, summary)


def _faces(run: Run) -> Faces:
    faces = defaultdict(list)
    for row in run.predictions:
        faces[row.digest, row.label].append(row)
    return dict(sorted(faces.items()))


def _group_count(run: Run) -> int:
    return len({row.resampling_group for row in run.predictions})


def _right(rows: list[Prediction]) -> int:
    return sum(row.predicted == row.label for row in rows)


def _paths(rows: list[Prediction]) -> list[str]:
    return sorted({row.path for row in rows})


def _check_same_faces(first: Faces, second: Faces) -> None:
    only_a, only_b = (
        {path: key for key, rows in own.items() for path in _paths(rows)[len(_paths(other.get(key, []))) :]}
        for own, other in ((first, second), (second, first))
    )
    labels_in_b = dict(only_b.values())
    for path, (digest, label) in only_a.items():
        if digest in labels_in_b:
            raise FacegroveError(
                f"The runs label their faces differently: {path} is {label} in A and {labels_in_b[digest]} in B."
            )
    if only_a or only_b:
        sides = [
            f"only {name} tested {counted(len(only), 'face')} ({some(sorted(only), 3)})"
            for name, only in (("A", only_a), ("B", only_b))
            if only
        ]
        advice = (
            "Some have the same path, but other pixels or another box."
            if only_a.keys() & only_b.keys()
            else "Evaluate the same pictures and classes and, for a random split, with the same seed and repeats."
        )
        raise FacegroveError(f"The runs tested different faces: {', and '.join(sides)}. {advice}")


def _changes(rows_a: list[Prediction], rows_b: list[Prediction]) -> list[dict[str, Any]]:
    """An entry for each copy of a face, if its commonest prediction or its share of right ones changed."""
    answers = [
        (Counter(sorted(row.predicted for row in rows)).most_common(1)[0][0], _right(rows) / len(rows))
        for rows in (rows_a, rows_b)
    ]
    if answers[0] == answers[1]:
        return []
    (predicted_a, right_a), (predicted_b, right_b) = answers
    change = {"predicted_a": predicted_a, "predicted_b": predicted_b, "right_a": right_a, "right_b": right_b}
    return [
        {"path": row.path, "subject": row.subject or None, "label": row.label, **change}
        for row in {row.path: row for row in rows_a}.values()
    ]
