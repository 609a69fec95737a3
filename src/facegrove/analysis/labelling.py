"""The one pass over a video: a stored row for every face in every frame, and who those faces are."""

import io
from collections.abc import Generator
from contextlib import closing
from itertools import chain, islice
from typing import BinaryIO, NamedTuple

import cv2
import numpy as np

from facegrove._utils.parallel import ahead
from facegrove.analysis.people import People, Presence
from facegrove.faces.images import UnreadableImageError
from facegrove.faces.measures import Measures
from facegrove.faces.pose import Pose
from facegrove.faces.tracking.following import follow
from facegrove.faces.video import Frame, Gap, read_frames
from facegrove.faces.visibility.scope import Scope
from facegrove.model import FaceModel
from facegrove.progress import track
from facegrove.recognition.distributed import SharedVideo
from facegrove.recognition.extraction import BATCH_SIZE, Extracted, aligned_faces
from facegrove.recognition.inference import Request, label_batch
from facegrove.recognition.outputs import Outputs
from facegrove.recognition.predictions import Prediction
from facegrove.recognition.tables import Measurer

STATUSES = ("ok", "no_face", "turned", "covered", "ambiguous", "unreadable")
OK, NO_FACE, TURNED, COVERED, AMBIGUOUS, UNREADABLE = range(len(STATUSES))
GEOMETRY = (*Pose._fields, *Measures._fields)
_FRAMES_AHEAD = 3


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
    with closing(ahead(_extract(path, request.every, model.scope, people, n_jobs), BATCH_SIZE, n_jobs)) as extracted:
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


def _extract(path: str, every: float, scope: Scope, people: People, n_jobs: int | None) -> Generator[Extracted]:
    """As `extract_from_video`, but times count from the first frame, and `people` sees the faces in colour."""

    def read() -> Generator[Frame | Gap]:
        start = None
        try:
            for item in read_frames(path, every):
                start = item.time if start is None else start
                yield item if item.time is None or start is None else item._replace(time=round(item.time - start, 6))
        except UnreadableImageError as error:
            yield Gap(None, str(error))

    with closing(ahead(read(), _FRAMES_AHEAD, n_jobs)) as frames:
        for seen in follow(frames):
            if isinstance(seen, Gap):
                yield Extracted([Prediction(path, "unreadable", reason=seen.reason, time=seen.time)])
                continue
            (number, time, image, _), tracks = seen
            extracted = aligned_faces(Prediction(path, "no_face", frame=number, time=time), image, tracks, scope)
            people.add(time, image, tracks, {result.track for result in extracted.results if result.status == "ok"})
            yield extracted


def _row(result: Prediction, model: FaceModel, measurer: Measurer) -> tuple:
    *measures, blink = measurer.columns(result, video=True).values()
    frame, face, number, blink = (
        -1 if whole is None else whole for whole in (result.frame, result.face, result.track, blink)
    )
    outputs = [*map(result.probabilities.get, model.classes), *map(result.values.get, model.targets)]
    values = [*outputs, result.yaw, result.pitch, result.roll, *measures]
    return frame, result.time, face, number, STATUSES.index(result.status), blink, result.box or (-1,) * 4, values
