"""The paired difference between two runs on the same faces."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from facegrove.datasets.text import counted, some
from facegrove.errors import FacegroveError
from facegrove.evaluation.agreement import difference, group_sums, point_scores
from facegrove.evaluation.metrics import ratio_interval
from facegrove.evaluation.result import Evaluation
from facegrove.evaluation.run_files import SUMMARY_KEYS, Run, ScoredFace, read_run, run_of
from facegrove.evaluation.target_result import TargetEvaluation

Faces = dict[tuple[str, Any], list[ScoredFace]]
"""A run's predictions by digest and true label. Exact duplicates and repeats share an entry."""


@dataclass(frozen=True, eq=False)
class Comparison:
    """How a second run differs from a first.

    Attributes
    ----------
    difference : float or None
        The second's accuracy minus the first's. For numeric targets, the differences are in `summary["targets"]`.
    interval : tuple of float, or None
        Its 95% interval. A single subject gives none.
    summary : dict
        What `facegrove compare --json` prints. `changed` lists the faces whose prediction differs.
    """

    difference: float | None
    interval: tuple[float, float] | None
    summary: dict[str, Any]

    def __repr__(self) -> str:
        what = ", ".join(self.summary["targets"]) if self.difference is None else f"difference {self.difference:+.2%}"
        return f"<Comparison: {what}, on {counted(self.summary['tested'], 'face')}>"


def compare(
    a: Evaluation | TargetEvaluation | str | PathLike[str], b: Evaluation | TargetEvaluation | str | PathLike[str]
) -> Comparison:
    """Compare two runs face by face, with an interval from resampling subjects.

    Faces are matched by their pixels and labels, whatever their paths. Runs that tested different faces are refused,
    but a face that one left out because it had been trained on is left out of both.

    Parameters
    ----------
    a, b : Evaluation, str or path
        From `evaluate`, or the folders of their reports. They may differ in protocol and in number of repeats.

    Returns
    -------
    Comparison
    """
    runs = [
        run_of(each) if isinstance(each, Evaluation | TargetEvaluation) else read_run(Path(each)) for each in (a, b)
    ]
    if runs[0].targets != runs[1].targets:
        scored = (", ".join(run.targets) or "classes" for run in runs)
        raise FacegroveError("Runs must score the same things in the same order: A has {}, and B {}.".format(*scored))
    trained_on = runs[0].trained_on | runs[1].trained_on
    left_out = {row.path for run in runs for row in run.predictions} & trained_on
    runs = [_without(run, left_out) for run in runs]
    faces = [_faces(run) for run in runs]
    _check_same_faces(*faces)
    # One run may know subjects that the other does not. Fewer and larger groups are the cautious choice.
    coarser = min((0, 1), key=lambda side: (_group_count(runs[side]), runs[side].summary["resampled_by"] != "subject"))
    numbers: dict[str, int] = {}
    groups = [numbers.setdefault(rows[0].resampling_group, len(numbers)) for rows in faces[coarser].values()]
    targets = runs[0].targets
    changes, scores = _compare_targets(faces, groups, targets) if targets else _compare_classes(faces, groups)
    subjects = {row.subject for row in runs[coarser].predictions}
    summary = {
        "tested": sum(len(_paths(rows)) for rows in faces[0].values()),
        "left_out": sorted(left_out),
        "tested_subjects": len(subjects) if all(subjects) else None,
        "resampled": len(numbers),
        "resampled_by": runs[coarser].summary["resampled_by"],
        **{
            name: {key: run.summary[key] for key in SUMMARY_KEYS} | own
            for name, run, own in zip("ab", runs, scores, strict=True)
        },
        **changes,
    }
    return Comparison(summary.get("difference"), summary.get("interval"), summary)


def _compare_classes(faces: list[Faces], groups: list[int]) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The differences, and each run's own scores."""
    right = np.array([np.bincount(groups, list(map(_right, each.values()))) for each in faces])
    tests = np.array([np.bincount(groups, list(map(len, each.values()))) for each in faces])
    accuracies = (right.sum(axis=1) / tests.sum(axis=1)).tolist()
    changed = [change for key in faces[0] for change in _changes(faces[0][key], faces[1][key])]
    changes = {
        "difference": accuracies[1] - accuracies[0],
        "interval": ratio_interval(right * [[-1], [1]], tests, seed=0),
        "better": sum(face["right_b"] > face["right_a"] for face in changed),
        "worse": sum(face["right_b"] < face["right_a"] for face in changed),
        "changed": sorted(changed, key=lambda face: (-abs(face["right_b"] - face["right_a"]), face["path"])),
    }
    return changes, [{"accuracy": accuracy} for accuracy in accuracies]


def _compare_targets(
    faces: list[Faces], groups: list[int], targets: tuple[str, ...]
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    sums, scores = [], []
    for run in faces:
        rows, own_groups = list(chain.from_iterable(run.values())), np.repeat(groups, list(map(len, run.values())))
        pairs = np.array([(row.label, row.predicted) for row in rows]).T
        sums.append([group_sums(truth, predicted, own_groups) for truth, predicted in pairs])
        scores.append({"targets": {name: point_scores(*pair) for name, pair in zip(targets, pairs, strict=True)}})
    return {"targets": {name: difference(a, b, seed=0) for name, a, b in zip(targets, *sums, strict=True)}}, scores


def _without(run: Run, paths: set[str]) -> Run:
    if not (rest := [row for row in run.predictions if row.path not in paths]):
        raise FacegroveError("One run's model was trained on every face that the other run tested.")
    return run._replace(predictions=rest)


def _faces(run: Run) -> Faces:
    faces = defaultdict(list)
    for row in run.predictions:
        faces[row.digest, row.label].append(row)
    return dict(sorted(faces.items()))


def _group_count(run: Run) -> int:
    return len({row.resampling_group for row in run.predictions})


def _right(rows: list[ScoredFace]) -> int:
    return sum(row.predicted == row.label for row in rows)


def _paths(rows: list[ScoredFace]) -> list[str]:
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


def _changes(rows_a: list[ScoredFace], rows_b: list[ScoredFace]) -> list[dict[str, Any]]:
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
