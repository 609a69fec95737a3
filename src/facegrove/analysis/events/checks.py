"""Whether a recording's events fit its length."""

from collections.abc import Sequence

from facegrove.analysis.events.table import Event
from facegrove.datasets.text import some
from facegrove.errors import FacegroveError

_LEEWAY = 0.1  # In seconds. A last event often outlasts the last frame by a little.
_FAR_TOO_LONG = 20


def refuse_milliseconds(events: Sequence[Event], name: str, seconds: float) -> None:
    """Most times lie past the end, the last by far, and a thousandth of most would fit."""
    for column in "onset", "duration":
        times = [(time, event) for event in events if (time := getattr(event, column))]
        late = [(time, event) for time, event in times if seconds < time < 1000 * seconds]
        if 2 * len(late) > len(times) and max(time for time, _ in late) > _FAR_TOO_LONG * seconds:
            time, event = late[0]
            raise FacegroveError(
                f"{event.where}: the {column} {time:.10g} lies outside {name}, which lasts {seconds:.1f} s. "
                f"The {column}s look like milliseconds. Give them in seconds, or call the column {column}_ms."
            )


def event_notes(events: Sequence[Event], seconds: float) -> list[str]:
    problems: dict[str, list[int]] = {}
    for event in events:
        if problem := _problem(event.span, seconds):
            problems.setdefault(problem, []).append(event.line)
    return [
        f"{events[0].table.name}, {some([f'line {line}' for line in lines])}: {problem}."
        for problem, lines in problems.items()
    ]


def _problem(span: tuple[float, float] | None, seconds: float) -> str | None:
    if span is None:
        return "the event has no onset or no duration, so it has no values"
    start, end = span
    if start >= seconds or (start < 0 and end <= 0):
        return f"the event lies outside the recording of {seconds:.1f} s, so it has no values"
    if start < -_LEEWAY or end > seconds + _LEEWAY:
        return f"the event lies partly outside the recording of {seconds:.1f} s, and that part counts as unusable"
    return None
