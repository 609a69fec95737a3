"""The files of a report."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from facegrove._utils.escaping import csv_text
from facegrove._utils.files import check_not_inputs, check_writable, claimed, replacing
from facegrove._utils.options import option
from facegrove.datasets.prepared import input_files
from facegrove.datasets.table import Dataset
from facegrove.errors import FacegroveError
from facegrove.evaluation import Evaluation, TargetEvaluation
from facegrove.evaluation.run_files import PREDICTIONS, RESULTS, prediction_rows
from facegrove.report.export import FORMATS, TABLES, TARGET_TABLES, table_files

PAGE, FIGURE_FOLDER, TABLE_FOLDER = "report.html", "figures", "tables"


@contextmanager
def reserved_for_report(folder: Path, overwrite: bool = False) -> Iterator[None]:
    """Refuse a folder that is occupied or cannot be written, and keep other runs out of it meanwhile."""
    for file in _report_files(folder):
        check_writable(file)
    with claimed(folder):
        if not overwrite and any(folder.glob("[!.]*")):
            raise FacegroveError(
                f"{folder} is not empty. Choose another, or give {option('overwrite', True)} to replace its report."
            )
        yield


def check_report_spares(dataset: Dataset, folder: Path) -> None:
    check_not_inputs(_report_files(folder), input_files(dataset))


def write_report(
    result: Evaluation | TargetEvaluation,
    folder: str | PathLike[str],
    *,
    command: str | None = None,
    faces: bool = True,
    overwrite: bool = False,
) -> Path:
    """Write the page, figures, tables, scores and predictions.

    Parameters
    ----------
    result : Evaluation or TargetEvaluation
    folder : str or path
    command : str, optional
        Shown as the way to reproduce the result.
    faces : bool, default=True
        Whether the page shows pictures of the most confident mistakes, or the largest errors.
    overwrite : bool, default=False
        Whether to write into a folder that is not empty, replacing an earlier report.

    Returns
    -------
    Path
        The page.
    """
    # Imported here, so that printing a result does not load matplotlib.
    from facegrove.report.figures import draw_figures
    from facegrove.report.page import render_page

    folder = Path(folder)
    check_report_spares(result.plan.faces.dataset, folder)
    with reserved_for_report(folder, overwrite):
        figures = draw_figures(result)
        texts = {
            RESULTS: json.dumps(result.summary | {"command": command}, indent=2, allow_nan=False) + "\n",
            PREDICTIONS: csv_text(prediction_rows(result)),
            PAGE: render_page(result, figures, command, faces),
        } | {f"{TABLE_FOLDER}/{name}": text for name, text in table_files(result.summary).items()}
        # File names need not be Unicode.
        files = {name: text.encode(errors="backslashreplace") for name, text in texts.items()}
        for name, figure in figures.items():
            files |= {f"{FIGURE_FOLDER}/{name}.svg": figure.svg, f"{FIGURE_FOLDER}/{name}.png": figure.png}
        with replacing(folder, _report_files(folder)) as new:
            for name, content in files.items():
                (new / name).parent.mkdir(exist_ok=True)
                (new / name).write_bytes(content)
    return folder / PAGE


def _report_files(folder: Path) -> list[Path]:
    from facegrove.report.figures import FIGURES, SCATTER

    figures = (folder / FIGURE_FOLDER / f"{name}.{suffix}" for name in FIGURES for suffix in ("svg", "png"))
    tables = (folder / TABLE_FOLDER / f"{name}.{suffix}" for name in TABLES | TARGET_TABLES for suffix in FORMATS)
    scatters = (file for suffix in ("svg", "png") for file in folder.glob(f"{FIGURE_FOLDER}/{SCATTER}[0-9]*.{suffix}"))
    return [folder / PAGE, folder / RESULTS, folder / PREDICTIONS, *figures, *scatters, *tables]
