"""A whole analysis, from videos to the files of its folder."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from typing import TextIO

from facegrove._utils.escaping import csv_text
from facegrove._utils.files import check_new_files, check_not_inputs, claimed, replacing
from facegrove._utils.options import option
from facegrove._utils.parallel import thread_count
from facegrove.analysis import tables
from facegrove.analysis.cache import CACHE_FOLDER, Cache, model_digest
from facegrove.analysis.events.checks import refuse_milliseconds
from facegrove.analysis.events.schedule import Schedule, baseline_type, read_schedule
from facegrove.analysis.frames import Frames
from facegrove.analysis.page.rendering import render_page
from facegrove.analysis.participant import IF_UNSURE, Choice
from facegrove.analysis.recordings import find_recordings
from facegrove.analysis.tabulation import Analysis, tabulate
from facegrove.errors import FacegroveError
from facegrove.model import BUNDLED, FaceModel
from facegrove.progress import track
from facegrove.recognition.inference import Request
from facegrove.recognition.outputs import Outputs
from facegrove.recognition.recognizer import Recognizer, model_of

PathName = str | os.PathLike[str]

FRAMES, TRIALS, CONDITIONS, RECORDINGS = "frames.csv", "trials.csv", "conditions.csv", "recordings.csv"
PAGE = "report.html"
_SIGNED_NUMBER = re.compile(r"[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?")


def analyse(
    videos: PathName | Iterable[PathName],
    out: PathName,
    *,
    events: PathName | None = None,
    baseline: str | None = None,
    model: Recognizer | PathName = BUNDLED,
    balance: float | None = None,
    every: float = 0,
    if_unsure: str | None = None,
    overwrite: bool = False,
    n_jobs: int | None = -1,
) -> Analysis:
    """Turn recordings into tables of frames, trials and conditions, and a report.

    Parameters
    ----------
    videos : path or iterable of paths
        Videos, or folders of them.
    out : path
        The folder to write. A later run there labels only the recordings that are new or have changed.
    events : path, optional
        A table with `onset`, `duration` and `trial_type`. By default, each video's own `*_events.tsv`.
    baseline : str, optional
        The trial type from which each recording's changes are measured.
    model : Recognizer or path, default="bundled"
    balance : float, optional
        As in `Recognizer.load`.
    every : float, default=0
        Label only the first frame in each span of this many seconds.
    if_unsure : {"left", "right", "larger", "longer", "same"}, optional
        Whom to follow where the participant cannot be told. "same" takes faces that never meet for one person.
    overwrite : bool, default=False
        Whether to replace files in `out` that no analysis wrote.
    n_jobs : int or None, default=-1

    Returns
    -------
    Analysis
    """
    request, folder = Request(every=every), Path(out)
    thread_count(n_jobs)
    if if_unsure not in (None, *IF_UNSURE):
        raise FacegroveError(f"{option('if_unsure')} takes one of {', '.join(IF_UNSURE)}, not {if_unsure!r}.")
    recordings = find_recordings([videos] if isinstance(videos, str | os.PathLike) else videos)
    schedule = read_schedule(recordings, None if events is None else Path(events))
    baseline = None if baseline is None else baseline_type(schedule, str(baseline))
    source = model_of(model) if isinstance(model, Recognizer) else model
    fitted = (source if isinstance(source, FaceModel) else FaceModel.load(source)).with_balance(balance)
    digest = model_digest(source)
    outputs = [folder / name for name in (FRAMES, TRIALS, CONDITIONS, RECORDINGS, PAGE)]
    check_not_inputs(outputs, {event.table for own in schedule.values() for event in own})
    holds_analysis = (folder / CACHE_FOLDER).is_dir() and (folder / RECORDINGS).is_file()
    check_new_files(outputs, overwrite or holds_analysis)
    with claimed(folder):
        cache = Cache(folder, fitted, digest, request)
        _label(schedule, cache, n_jobs)
        with replacing(folder, outputs) as new:
            analysis = Analysis(folder)
            with _open(new / FRAMES) as file:
                timelines = tabulate(analysis, schedule, cache, Outputs.of(fitted), baseline, if_unsure, file)
            for name, rows in (TRIALS, analysis.trials), (CONDITIONS, analysis.conditions):
                _write_table(new / name, rows)
            _write_table(new / RECORDINGS, analysis.recordings)
            model_name = "given in Python" if isinstance(source, FaceModel) else Path(source).name
            settings = {
                "Model": f"{model_name} ({digest[:8]})",
                "Balance": None if fitted.targets else fitted.balance,
                "Baseline": baseline,
            }
            settings |= {"Seconds between frames": every or None, "If unsure": if_unsure}
            with _open(new / PAGE) as file:
                file.writelines(
                    render_page(analysis.recordings, analysis.conditions, timelines, Outputs.of(fitted), settings)
                )
    return analysis


def _label(schedule: Schedule, cache: Cache, n_jobs: int | None) -> None:
    """Times in the wrong unit stop the run at the first recording, not after the last."""
    with closing(cache.fill(list(schedule), n_jobs)) as stored:
        for recording in track(stored, "Recordings", len(schedule)):
            rows, findings = cache.read(recording)
            if not findings.faults:
                refuse_milliseconds(schedule[recording], recording.name, Frames(rows, Choice([], [])).seconds)


def _write_table(path: Path, rows: Sequence[tables.Row]) -> None:
    if rows:
        with _open(path) as file:
            file.write(csv_text([rows[0], *(map(_with_sign_kept, row.values()) for row in rows)]))


def _with_sign_kept(cell: object) -> object:
    """As text, an events table's negative number would be guarded like a formula."""
    return Decimal(cell) if isinstance(cell, str) and _SIGNED_NUMBER.fullmatch(cell) else cell


def _open(path: Path) -> TextIO:
    return path.open("w", encoding="utf-8", errors="backslashreplace", newline="")  # File names need not be Unicode.
