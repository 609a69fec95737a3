"""The files of a report."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import product
from os import PathLike
from pathlib import Path

from facegrove.errors import FacegroveError
from facegrove.evaluation import Evaluation
from facegrove.files import OVERWRITE, atomic_write, check_writable
from facegrove.quoting import csv_text

PAGE, RESULTS, PREDICTIONS, FIGURE_FOLDER = "report.html", "results.json", "predictions.csv", "figures"


def check_report_folder(folder: Path, overwrite: bool = False) -> None:
    """Refuse a folder that is occupied or cannot be written. Call it before the evaluation, to fail early."""
    for name in (PAGE, RESULTS, PREDICTIONS, f"{FIGURE_FOLDER}/confusion.svg"):
        check_writable(folder / name)
    if not overwrite and any(folder.glob("[!.]*")):
        raise FacegroveError(
            f"{folder} is not empty. Choose another folder, or give {OVERWRITE} to replace its report."
        )


def write_report(
    result: Evaluation,
    folder: str | PathLike[str],
    *,
    command: str | None = None,
    faces: bool = True,
    overwrite: bool = False,
) -> Path:
    """Write the page, figures, scores and predictions, and return the page's path.

    `command` is shown as the way to reproduce the result. `faces=False` keeps pictures of people off the page.
    """
    # Imported here, so that printing a result does not load matplotlib.
    from facegrove.report.figures import FIGURES, draw_figures
    from facegrove.report.page import render_page

    folder = Path(folder)
    check_report_folder(folder, overwrite)
    figures = draw_figures(result)
    contents: dict[str, str | bytes] = {
        RESULTS: json.dumps(result.summary | {"command": command}, indent=2, allow_nan=False) + "\n",
        PREDICTIONS: _predictions_csv(result),
        PAGE: render_page(result, {name: files["svg"] for name, files in figures.items()}, command, faces),
        **{f"{FIGURE_FOLDER}/{name}.{suffix}": figures[name][suffix] for name in figures for suffix in figures[name]},
    }
    with ExitStack() as pending:  # Nothing of an earlier report is replaced until all of this one is written.
        for name, content in contents.items():
            file = pending.enter_context(atomic_write(folder / name))
            # File names need not be valid Unicode.
            file.write(content if isinstance(content, bytes) else content.encode(errors="backslashreplace"))
            file.flush()
    for name, suffix in product(set(FIGURES) - set(figures), ("svg", "png")):
        (folder / FIGURE_FOLDER / f"{name}.{suffix}").unlink(missing_ok=True)  # It would pass for this run's figure.
    return folder / PAGE


def _predictions_csv(result: Evaluation) -> str:
    classes, baselines = result.classes, result.baseline_predictions
    rows: list[Sequence[object]] = [
        ["path", "subject", "seed", "fold", "label", "predicted", *(f"p_{name}" for name in classes), *baselines]
    ]
    for row, image in enumerate(result.images):
        sample, fold = result.plan.faces.dataset.samples[image], result.plan.folds[result.fold_indices[row]]
        cells = [sample.name, sample.subject, fold.seed, fold.name, sample.label, classes[result.predicted[row]]]
        cells += result.probabilities[row].tolist() + [classes[labels[row]] for labels in baselines.values()]
        rows.append(cells)
    return csv_text(rows)
