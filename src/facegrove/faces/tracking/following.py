"""Tracks through a whole video. They end at cuts, and reach back to the frame in which each face came."""

from collections.abc import Iterable, Iterator

from facegrove.faces.finding import Face, is_taken, largest_first, refit_face
from facegrove.faces.tracking.tracker import Tracker
from facegrove.faces.video import Frame, Gap

Followed = tuple[Frame, dict[Face, int]]

_MAX_WAITING_BYTES = 400e6


def follow(frames: Iterable[Frame | Gap]) -> Iterator[Followed | Gap]:
    """A search for new faces is costly and so is rare. Frames wait for the next one, in case they show its finds."""
    tracker = Tracker()
    waiting: list[Followed] = []

    def release(searched: Followed) -> Iterator[Followed]:
        for face, number in searched[1].items():
            _trace_back(face, number, waiting)
        waiting.append(searched)
        while waiting:
            frame, tracks = waiting.pop(0)
            yield frame, {face: tracks[face] for face in largest_first(tracks)}

    def release_now() -> Iterator[Followed]:
        if waiting:
            frame, _ = waiting.pop()
            yield from release((frame, tracker.follow(frame.image, frame.time, search=True)))

    shot, shape = 0, None
    for frame in frames:
        if isinstance(frame, Gap):
            yield from release_now()
            yield frame
            continue
        if (frame.shot, frame.image.shape) != (shot, shape):
            yield from release_now()
        if frame.shot != shot:
            tracker.end_tracks()
        shot, shape = frame.shot, frame.image.shape
        tracks = tracker.follow(frame.image, frame.time, search=len(waiting) * frame.image.nbytes > _MAX_WAITING_BYTES)
        if tracker.last_search == frame.time:
            yield from release((frame, tracks))
        else:
            waiting.append((frame, tracks))
    yield from release_now()


def _trace_back(face: Face, number: int, earlier: list[Followed]) -> None:
    for frame, tracks in reversed(earlier):
        if number in tracks.values():
            return
        before = refit_face(frame.image, face)
        if before is None or is_taken(before.square, list(tracks)):
            return
        tracks[face := before] = number
