"""The one pass over a video: a stored row for every face in every frame, and who those faces are."""

import io
from collections.abc import Generator, Mapping
from contextlib import closing
from itertools import chain, islice
from typing import BinaryIO, NamedTuple

import cv2
import numpy as np

from facegrove.analysis.people import People, Presence
from facegrove.faces.finding import Face
from facegrove.faces.measures import Measures
from facegrove.faces.pose import Pose
from facegrove.faces.video import Frame, Gap
from facegrove.model import FaceModel
from facegrove.progress import track
from facegrove.recognition.distributed import SharedVideo
from facegrove.recognition.extraction import BATCH_SIZE, extract_from_frames, frames_and_gaps
from facegrove.recognition.inference import Request, label_batch
from facegrove.recognition.outputs import Outputs
from facegrove.recognition.predictions import Prediction
from facegrove.recognition.tables import Measurer

STATUSES = ("ok", "no_face", "turned", "covered", "ambiguous", "unreadable")
OK, NO_FACE, TURNED, COVERED, AMBIGUOUS, UNREADABLE = range(len(STATUSES))
GEOMETRY = (*Pose._fields, *Measures._fields)


class Findings(NamedTuple):
    people: list[Presence]
    faults: list[str]
    """What could not be read."""


def row_type(outputs: Outputs) -> np.dtype:
    """`values` are the outputs, then `GEOMETRY`. What is missing is -1 or NaN."""
    moment = [("frame", "<i4"), ("time", "<f8"), ("face", "<i2"), ("track", "<i4"), ("status", "u1"), ("blink", "i1")]
    precision = "<f8" if outputs.targets else "<f4"  # A target may lie far from zero.
    return np.dtype([*moment, ("box", "<i4", 4), ("values", precision, len(outputs.names) + len(GEOMETRY))])


def label_recording(model: FaceModel, path: str, request: Request, rows: BinaryIO, n_jobs: int | None) -> Findings:
    people, measurer, dtype = People(), Measurer(), row_type(Outputs.of(model))
    faults: list[str] = []

    def observe(frame: Frame, tracks: Mapping[Face, int], results: list[Prediction]) -> None:
        people.add(frame.time, frame.image, tracks, {result.track for result in results if result.status == "ok"})

    decoded = _timed_from_start(frames_and_gaps(path, request.every))
    with closing(extract_from_frames(path, decoded, model.scope, n_jobs, observe)) as extracted:
        frames = track(extracted, "Labelling frames")
        while batch := list(islice(frames, BATCH_SIZE)):
            results = list(chain.from_iterable(label_batch(model, batch, request, None, n_jobs)))
            rows.write(np.array([_row(result, model, measurer) for result in results], dtype).tobytes())
            faults += [str(result.reason) for result in results if result.status == "unreadable"]
    return Findings(people.finish(), faults)


def label_on_worker(request: Request, model: FaceModel, video: SharedVideo) -> tuple[bytes, Findings]:
    cv2.setNumThreads(1)  # It would take every core of the worker's machine.
    rows = io.BytesIO()
    findings = label_recording(model, video.find(), request, rows, n_jobs=1)
    return rows.getvalue(), findings


def _timed_from_start(frames: Generator[Frame | Gap]) -> Generator[Frame | Gap]:
    """Events count from the first frame, whose timestamp need not be 0."""
    start = None
    with closing(frames):
        for item in frames:
            start = item.time if start is None else start
            yield item if item.time is None or start is None else item._replace(time=round(item.time - start, 6))


def _row(result: Prediction, model: FaceModel, measurer: Measurer) -> tuple:
    *measures, blink = measurer.columns(result, video=True).values()
    frame, face, number, blink = (
        -1 if whole is None else whole for whole in (result.frame, result.face, result.track, blink)
    )
    outputs = [*map(result.probabilities.get, model.classes), *map(result.values.get, model.targets)]
    values = [*outputs, result.yaw, result.pitch, result.roll, *measures]
    return frame, result.time, face, number, STATUSES.index(result.status), blink, result.box or (-1,) * 4, values
