"""Times that always rise, from timestamps that may be missing, wrong, or from a clock that restarted."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from facegrove.faces.video.decoding import Decoded

_HOLE = 1.6  # In usual steps. Film on television alternates steps of 1 and 1.5.


class Timed(NamedTuple):
    decoded: Decoded
    time: float
    follows_hole: bool


def timed(frames: Iterable[Decoded], step: float, longest_jump: float) -> Iterator[Timed]:
    """Rising timestamps are kept as they are. `step` is a frame's usual length; a longer jump is another clock."""
    last, offset = None, 0.0
    for decoded, following in _with_next_stamp(frames):
        stamp = decoded.frame.time
        if last is None:
            time = stamp or 0.0
        elif stamp is None:
            time = last + step
        elif following is not None and last < following + offset and not last < stamp + offset <= following + offset:
            time = min(last + step, (last + following + offset) / 2)  # A stray: the next frame carries on as before.
        elif 0 < round(stamp + offset - last, 6) <= longest_jump:
            time = stamp + offset
        else:
            time, offset = last + step, last + step - stamp
        yield Timed(decoded, round(time, 6), last is not None and time - last > _HOLE * step)
        last = time


def _with_next_stamp(frames: Iterable[Decoded]) -> Iterator[tuple[Decoded, float | None]]:
    held: list[Decoded] = []
    try:
        for decoded in frames:
            if held:
                yield held.pop(), decoded.frame.time
            held.append(decoded)
    except EOFError:
        yield from ((decoded, None) for decoded in held)
        raise
    yield from ((decoded, None) for decoded in held)
