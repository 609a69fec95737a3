"""The files of a report that hold its run: written for other programs, and read back to compare two runs."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from facegrove.datasets.tabular.cells import read_lines
from facegrove.errors import FacegroveError
from facegrove.evaluation.result import Evaluation

RESULTS, PREDICTIONS = "results.json", "predictions.csv"
SUMMARY_KEYS = ("data", "test_data", "model", "start_from", "recipe", "description", "separation", "by_subject")


class Prediction(NamedTuple):
    """Its fields are named as the columns are."""

    path: str
    subject: str
    label: str
    predicted: str
    digest: str
    """A hash of the picture's pixels and box, which a renamed or moved copy shares."""
    resampling_group: str


class Run(NamedTuple):
    summary: Mapping[str, Any]
    predictions: list[Prediction]


def _predictions(result: Evaluation) -> Iterator[Prediction]:
    outcomes, digests = result.outcomes, result.plan.faces.digests[result.images]
    for sample, label, digest, group in zip(outcomes.samples, result.predicted, digests, outcomes.groups, strict=True):
        # With its prefix, no spreadsheet takes a digest for a number.
        yield Prediction(
            sample.name, sample.subject or "", sample.label, result.classes[label], f"h{digest:016x}", str(group)
        )


def prediction_rows(result: Evaluation) -> Iterator[list[object]]:
    """The header, and a row for each tested image and repeat."""
    classes, baselines = result.classes, result.baseline_predictions
    scores = [*(f"p_{name}" for name in classes), *baselines]
    yield ["path", "subject", "seed", "fold", "label", "predicted", *scores, "digest", "resampling_group"]
    for row, (path, subject, label, predicted, digest, group) in enumerate(_predictions(result)):
        fold = result.plan.folds[result.fold_indices[row]]
        scores = result.probabilities[row].tolist() + [classes[labels[row]] for labels in baselines.values()]
        yield [path, subject, fold.seed, fold.name, label, predicted, *scores, digest, group]


def run_of(result: Evaluation) -> Run:
    return Run(result.summary, list(_predictions(result)))


def read_run(path: Path) -> Run:
    """From a report's folder, or any file in it."""
    folder = path.parent if path.is_file() else path
    if missing := [name for name in (RESULTS, PREDICTIONS) if not (folder / name).is_file()]:
        raise FacegroveError(f"{path} is not a report: it has no {missing[0]}. Write one with evaluate and --out.")
    try:
        results = json.loads((folder / RESULTS).read_bytes())
        summary = {key: results[key] for key in (*SUMMARY_KEYS, "predictions", "resampled_by")}
    except (ValueError, TypeError, KeyError) as error:
        raise FacegroveError(
            f"{folder / RESULTS} is damaged, or from a release that did not record which faces it tested. "
            "Run the evaluation again."
        ) from error
    predictions = list(_read_predictions(folder / PREDICTIONS))
    if len(predictions) != (count := summary["predictions"]):
        raise FacegroveError(f"{folder / PREDICTIONS} has {len(predictions)} predictions, but its run made {count}.")
    return Run(summary, predictions)


def _read_predictions(path: Path) -> Iterator[Prediction]:
    lines = read_lines(path, set(Prediction._fields).issubset)
    if not (header := next(lines, (0, []))[1]):
        raise FacegroveError(f"{path} has no header row with the columns {', '.join(Prediction._fields)}.")
    for line, cells in lines:
        row = dict(zip(header, cells, strict=False))
        if empty := [name for name in Prediction._fields if name != "subject" and not row.get(name)]:
            raise FacegroveError(f"{path}, line {line}: the {empty[0]} is missing.")
        yield Prediction(*(row.get(name, "") for name in Prediction._fields))
