"""facegrove predict"""

import os
import sys
from collections import Counter
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import asdict
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Annotated

import typer

from facegrove.cli.console import err
from facegrove.cli.imports import importing
from facegrove.cli.options import Balance, Crops, Jobs, Overwrite, Scheduler, on_cluster
from facegrove.cli.rows import Format, RowPrinter
from facegrove.errors import FacegroveError
from facegrove.progress import track
from facegrove.recognition.outputs import Outputs
from facegrove.recognition.predictions import Prediction


def predict(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Pictures, videos, or folders of them.")],
    model: Annotated[str, typer.Option("--model", help="A model file.")] = "bundled",
    output_format: Annotated[Format, typer.Option("--format", help="csv and jsonl give every column.")] = Format.table,
    crops: Crops = None,
    balance: Balance = None,
    min_confidence: Annotated[
        float, typer.Option(metavar="P", help="Label a face 'uncertain' if no class reaches this probability.")
    ] = 0.0,
    every: Annotated[float, typer.Option(metavar="SECONDS", help="Video: label one frame in this long.")] = 0.0,
    smooth: Annotated[
        float,
        typer.Option(
            metavar="SECONDS", help="Video: average each face's probabilities or values over about this long."
        ),
    ] = 0.0,
    measures: Annotated[
        bool, typer.Option("--measures", help="Add eye opening, blinks, brow height and the mouth's shape.")
    ] = False,
    annotate: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write copies with boxes and labels, and each video's timeline.")
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="With --annotate, on photos: tint the regions that support each label.")
    ] = False,
    overwrite: Overwrite = False,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
) -> None:
    """Label the faces in pictures and videos."""
    # Labelling has threads of its own. Those of OpenBLAS would only spin, from the moment that it loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with importing():
        from facegrove.faces.video import is_video_file
        from facegrove.recognition.inference import Request
        from facegrove.recognition.recognizer import Recognizer

    request = Request(crops, every, smooth, min_confidence, explain)
    if explain and not annotate:
        raise FacegroveError("--explain draws on the annotated pictures, so it needs --annotate DIR.")
    inputs = _inputs(paths)
    has_video = any(map(is_video_file, inputs))
    if has_video and crops:
        raise FacegroveError("--crops is for pictures, and there is a video among the inputs.")
    if has_video and explain:
        err.print("--explain is for photos only: videos get their boxes and labels without it.")
    if annotate:  # Drawing needs libraries that are slow to import.
        from facegrove.annotation.copies import annotate_pictures, annotate_video
        from facegrove.annotation.places import plan_places

        places = plan_places(inputs, annotate, overwrite)
    recognizer = Recognizer.load(model, balance=balance, n_jobs=jobs)
    labelled = recognizer.predict_files(inputs, **asdict(request))

    def label_pictures(files: list[Path]) -> Generator[list[Prediction]]:
        pictures: Iterable[list[Prediction]] = chain.from_iterable(islice(labelled, len(files)))
        if annotate:
            pictures = annotate_pictures(pictures, [places[file][0] for file in files], jobs, overwrite)
        yield from _with_progress(pictures, "Labelling", len(files))

    def label_video(file: Path) -> Generator[list[Prediction]]:
        frames = next(labelled)
        if annotate:
            frames = annotate_video(
                frames, file, every, Outputs.of(recognizer.model_), *places[file], overwrite=overwrite
            )
        with closing(frames):  # So that an interruption leaves no half-written video.
            yield from _with_progress(frames, "Labelling frames")

    printer = RowPrinter(output_format, recognizer.classes_, inputs, has_video, measures, recognizer.targets_)
    statuses: Counter[str] = Counter()
    unlabelled_faces: Counter[str] = Counter()
    broken_videos = set()
    with on_cluster(scheduler), closing(labelled):
        for are_videos, files in groupby(inputs, is_video_file):
            for run in map(label_video, files) if are_videos else [label_pictures(list(files))]:
                with closing(run):
                    for results in run:
                        printer.print(results)
                        unlabelled_faces.update(face.status for face in results if face.status in ("turned", "covered"))
                        if are_videos and results[0].status == "unreadable":  # It stands for any number of frames.
                            broken_videos.add(results[0].path)
                        else:
                            statuses[results[0].status] += 1
    if annotate and statuses.total() > statuses["unreadable"]:
        err.print(f"Wrote the annotated copies to {annotate}.")
    if statuses["no_face"] or statuses["unreadable"]:
        counted = f"{statuses.total()} {'pictures and frames' if has_video else 'pictures'}"
        err.print(f"Of {counted}: {statuses['unreadable']} unreadable, {statuses['no_face']} with no face.")
    if unlabelled_faces:
        err.print(f"Faces with no label: {unlabelled_faces['turned']} turned, {unlabelled_faces['covered']} covered.")
    if broken_videos:
        err.print(f"Videos that are unreadable in whole or in part: {len(broken_videos)}.")
    if statuses["unreadable"] or broken_videos:
        raise typer.Exit(1)


def _with_progress(
    results: Iterable[list[Prediction]], description: str, total: int | None = None
) -> Iterable[list[Prediction]]:
    """On a terminal the rows themselves show progress, and a bar would be drawn through them."""
    return results if sys.stdout.isatty() else track(results, description, total)


def _inputs(paths: list[Path]) -> dict[Path, Path]:
    """Each file once, in order, with its name within the folder that was given."""
    from facegrove.faces.images import find_files, is_image_file, report_passed_over
    from facegrove.faces.video import is_video_file

    inputs, seen = {}, []
    for path in paths:
        if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where the name is too long or access is denied)
            inputs[path] = Path(path.name)
            continue
        seen += (files := find_files(path, lambda _: True))
        found = {file: file.relative_to(path) for file in files if is_image_file(file) or is_video_file(file)}
        inputs |= found
        if not found:
            err.print(f"There are no pictures or videos in {path}.")
    report_passed_over(file for file in dict.fromkeys(seen) if file not in inputs)
    if not inputs:
        raise FacegroveError("There is nothing to label.")
    return inputs
