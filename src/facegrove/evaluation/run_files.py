"""The files of a report that hold its run: written for other programs, and read back to compare two runs."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from facegrove.datasets.tabular.cells import as_number, read_lines
from facegrove.datasets.text import folded
from facegrove.errors import FacegroveError
from facegrove.evaluation.result import Evaluation
from facegrove.evaluation.target_result import TargetEvaluation

RESULTS, PREDICTIONS = "results.json", "predictions.csv"
SUMMARY_KEYS = ("data", "test_data", "model", "start_from", "recipe", "description", "separation", "by_subject")


class ScoredFace(NamedTuple):
    """Its fields are named as the columns are."""

    path: str
    subject: str
    label: Any
    """A class or, as `predicted` is then too, a tuple with each target's value."""
    predicted: Any
    digest: str
    """A hash of the picture's pixels and box, which a renamed or moved copy shares."""
    resampling_group: str


class Run(NamedTuple):
    summary: Mapping[str, Any]
    predictions: list[ScoredFace]
    targets: tuple[str, ...]
    trained_on: set[str]
    """The paths of the pictures that it left out because they had been trained on."""


def _predictions(result: Evaluation | TargetEvaluation) -> Iterator[ScoredFace]:
    answers: list[tuple[Any, Any]]
    if isinstance(result, Evaluation):
        answers = [
            (each.label, result.classes[label]) for each, label in zip(result.samples, result.predicted, strict=True)
        ]
    else:
        answers = list(zip(map(tuple, result.truth.tolist()), map(tuple, result.predicted.tolist()), strict=True))
    digests = result.plan.faces.digests[result.images]
    for sample, answer, digest, group in zip(result.samples, answers, digests, result.groups, strict=True):
        # With its prefix, no spreadsheet takes a digest for a number.
        yield ScoredFace(sample.name, sample.subject or "", *answer, f"h{digest:016x}", str(group))


def prediction_rows(result: Evaluation | TargetEvaluation) -> Iterator[list[object]]:
    """The header, and a row for each tested image and repeat."""
    columns = _class_columns(result) if isinstance(result, Evaluation) else _target_columns(result)
    yield ["path", "subject", "seed", "fold", *columns, "digest", "resampling_group"]
    for each, index, *cells in zip(_predictions(result), result.fold_indices, *columns.values(), strict=True):
        fold = result.plan.folds[index]
        yield [each.path, each.subject, fold.seed, fold.name, *cells, each.digest, each.resampling_group]


def _class_columns(result: Evaluation) -> dict[str, list[Any]]:
    def named(labels: Iterable[int]) -> list[str]:
        return [result.classes[label] for label in labels]

    return {
        "label": named(result.truth),
        "predicted": named(result.predicted),
        **dict(zip((f"p_{name}" for name in result.classes), result.probabilities.T.tolist(), strict=True)),
        **{name: named(labels) for name, labels in result.baseline_predictions.items()},
    }


def _target_columns(result: TargetEvaluation) -> dict[str, list[Any]]:
    tables = {"true": result.truth, "predicted": result.predicted, **result.baseline_predictions}
    return {
        f"{kind}_{name}": table[:, place].tolist()
        for place, name in enumerate(result.targets)
        for kind, table in tables.items()
    }


def run_of(result: Evaluation | TargetEvaluation) -> Run:
    return Run(
        result.summary, list(_predictions(result)), result.plan.faces.dataset.targets, _trained_on(result.summary)
    )


def _trained_on(summary: Mapping[str, Any]) -> set[str]:
    return {image["name"] for image in summary["skipped"] if image["status"] == "trained_on"}


def read_run(path: Path) -> Run:
    """From a report's folder, or any file in it."""
    folder = path.parent if path.is_file() else path
    if missing := [name for name in (RESULTS, PREDICTIONS) if not (folder / name).is_file()]:
        raise FacegroveError(f"{path} is not a report: it has no {missing[0]}. Give the folder that holds report.html.")
    try:
        results = json.loads((folder / RESULTS).read_bytes())
        summary = {key: results[key] for key in (*SUMMARY_KEYS, "predictions", "resampled_by")}
        targets, trained_on = tuple(results.get("targets", ())), _trained_on(results)
    except (ValueError, TypeError, KeyError) as error:
        raise FacegroveError(
            f"{folder / RESULTS} is damaged, or from a release that did not record which faces it tested. "
            "Run the evaluation again."
        ) from error
    predictions = list(_read_predictions(folder / PREDICTIONS, targets))
    if len(predictions) != (count := summary["predictions"]):
        raise FacegroveError(f"{folder / PREDICTIONS} has {len(predictions)} predictions, but its run made {count}.")
    return Run(summary, predictions, targets, trained_on)


def _read_predictions(path: Path, targets: Sequence[str]) -> Iterator[ScoredFace]:
    true, predicted = ([f"{kind}_{name}" for name in targets] for kind in ("true", "predicted"))
    needed = ["path", "subject", *(true + predicted or ["label", "predicted"]), "digest", "resampling_group"]
    lines = read_lines(path, lambda cells: set(map(folded, needed)) <= set(map(folded, cells)))
    if not (header := next(lines, (0, []))[1]):
        raise FacegroveError(f"{path} has no header row with the columns {', '.join(needed)}.")
    spellings = {folded(name): name for name in needed}
    header = [heading if heading in needed else spellings.get(folded(heading), heading) for heading in header]
    for line, cells in lines:
        row: dict[str, Any] = dict(zip(header, cells, strict=False))
        if empty := [name for name in needed if name != "subject" and not row.get(name)]:
            raise FacegroveError(f"{path}, line {line}: the {empty[0]} is missing.")
        if wrong := [name for name in true + predicted if as_number(row[name]) is None]:
            raise FacegroveError(f"{path}, line {line}: the {wrong[0]} is not a number.")
        if targets:
            row["label"], row["predicted"] = (
                tuple(as_number(row[name]) for name in each) for each in (true, predicted)
            )
        yield ScoredFace(*(row.get(name, "") for name in ScoredFace._fields))
