"""From pictures and videos to aligned faces, each with the result that waits for its label."""

import os
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from facegrove._utils.parallel import ahead
from facegrove.faces.alignment import AlignedFace, align, crop_square
from facegrove.faces.finding import Face
from facegrove.faces.images import UnreadableImageError
from facegrove.faces.squares import Square
from facegrove.faces.tracking.following import follow
from facegrove.faces.video import Frame, Gap, read_frames
from facegrove.faces.visibility.obstacles import OBSTACLES, find_obstacle
from facegrove.faces.visibility.scope import Scope
from facegrove.recognition.predictions import Prediction

BATCH_SIZE = 64
"""The most pictures or frames that are classified at once."""
_FRAMES_AHEAD = 3


class Extracted(NamedTuple):
    """What one picture or frame shows: a result for each face, or a single one that says why there is none."""

    results: list[Prediction]
    faces: Sequence[AlignedFace] = ()
    squares: Sequence[Square] = ()


def frames_and_gaps(path: str | os.PathLike[str], every: float) -> Generator[Frame | Gap]:
    """A video that cannot be opened is one gap."""
    try:
        yield from read_frames(path, every)
    except UnreadableImageError as error:
        yield Gap(None, str(error))


def extract_from_frames(
    name: str,
    frames: Generator[Frame | Gap],
    scope: Scope,
    n_jobs: int | None,
    observe: Callable[[Frame, Mapping[Face, int], list[Prediction]], None] | None = None,
) -> Generator[Extracted]:
    """Each frame depends on the last, so the stages overlap instead: decoding, tracking, and the caller's own work.

    `observe` is given each frame, its tracks and its results, while the picture is still at hand.
    """

    def tracked() -> Generator[Extracted]:
        with closing(ahead(frames, _FRAMES_AHEAD, n_jobs)) as decoded:
            for seen in follow(decoded):
                if isinstance(seen, Gap):
                    yield Extracted([Prediction(name, "unreadable", reason=seen.reason, time=seen.time)])
                    continue
                frame, tracks = seen
                blank = Prediction(name, "no_face", frame=frame.number, time=frame.time)
                extracted = aligned_faces(blank, frame.image, tracks, scope)
                if observe:
                    observe(frame, tracks, extracted.results)
                yield extracted

    return ahead(tracked(), BATCH_SIZE, n_jobs)


def aligned_faces(blank: Prediction, image: np.ndarray, tracks: Mapping[Face, int | None], scope: Scope) -> Extracted:
    """Faces within `scope` get the status `ok`."""
    results = [
        _found(_with_status(blank, find_obstacle(image, face), scope), number, face, track)
        for number, (face, track) in enumerate(tracks.items())
    ]
    return Extracted(
        results or [blank], [align(image, face) for face in tracks], [crop_square(face.landmarks) for face in tracks]
    )


def _with_status(blank: Prediction, obstacle: str, scope: Scope) -> Prediction:
    return replace(blank, status="ok") if obstacle in scope else replace(blank, **OBSTACLES[obstacle]._asdict())


def _found(blank: Prediction, number: int, face: Face, track: int | None) -> Prediction:
    pose = face.pose._asdict() if face.pose else {}
    return replace(blank, face=number, box=face.box, track=track, landmarks=face.mesh, **pose)
