"""facegrove predict"""

import csv
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from rich.table import Column, Table

from facegrove.cli.console import err, out, print_json
from facegrove.cli.options import Jobs
from facegrove.errors import FacegroveError
from facegrove.files import spreadsheet_safe
from facegrove.predictions import Prediction
from facegrove.progress import track


class Format(StrEnum):
    table = "table"
    csv = "csv"
    jsonl = "jsonl"


def predict(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Pictures, or folders of them.")],
    model: Annotated[str, typer.Option("--model", help="A model file.")] = "bundled",
    output_format: Annotated[Format, typer.Option("--format", help="csv and jsonl give every column.")] = Format.table,
    crops: Annotated[bool, typer.Option("--crops", help="Take each picture on trust as a face crop.")] = False,
    min_confidence: Annotated[
        float, typer.Option(metavar="P", help="Label a face 'uncertain' if no class reaches this probability.")
    ] = 0.0,
    jobs: Jobs = -1,
) -> None:
    """Label the faces in pictures."""
    from facegrove import Recognizer
    from facegrove.faces.images import image_files

    files = []
    for path in paths:
        found = image_files(path) if path.is_dir() else [path]
        if not found:
            err.print(f"There are no pictures in {path}.")
        files += found
    if not files:
        raise FacegroveError("There is nothing to label.")
    recognizer = Recognizer.load(model, n_jobs=jobs)
    statuses: Counter[str] = Counter()

    def results() -> Iterator[Prediction]:
        pictures = recognizer.predict_each(files, crops=crops, min_confidence=min_confidence)
        for picture in track(pictures, "Labelling", len(files)):
            statuses.update(result.status for result in picture)
            yield from picture

    print_results(results(), recognizer.classes_, output_format)
    if statuses["no_face"] or statuses["unreadable"]:
        err.print(f"Of {len(files)} pictures: {statuses['unreadable']} unreadable, {statuses['no_face']} with no face.")
    if statuses["unreadable"]:
        raise typer.Exit(1)


def print_results(results: Iterable[Prediction], classes: Sequence[str], output_format: Format) -> None:
    if output_format is Format.jsonl:
        for result in results:
            print_json(result.row(classes))
    elif output_format is Format.csv:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        for number, result in enumerate(results):
            row = result.row(classes)
            if number == 0:
                writer.writerow(row)
            writer.writerow(map(spreadsheet_safe, row.values()))
    else:
        table = Table(Column("path", overflow="fold"), "face", "status", "label", "probability", box=None)
        for result in results:
            if result.status == "ok":
                table.add_row(result.path, str(result.face), "ok", result.label, f"{result.confidence:.2f}")
            else:
                table.add_row(result.path, "", f"{result.status}: {result.reason}" if result.reason else result.status)
        out.print(table)
