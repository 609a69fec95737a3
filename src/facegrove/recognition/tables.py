"""Results as a table, with the measures that need a face's earlier frames."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from facegrove.faces.measures import BlinkDetector, Measures
from facegrove.recognition.predictions import Prediction

if TYPE_CHECKING:
    import pandas as pd

_MOST_TRACKS = 1000


class Measurer:
    """Gives the columns of `--measures` for results that come in order."""

    def __init__(self) -> None:
        self._detectors: dict[tuple[str | None, int], BlinkDetector] = {}

    def columns(self, result: Prediction, video: bool) -> dict[str, float | None]:
        if (measures := result.measures) is None:
            return dict.fromkeys([*Measures._fields, "blink"] if video else Measures._fields)
        return measures._asdict() | ({"blink": self._blink(result, measures.eye_opening)} if video else {})

    def _blink(self, result: Prediction, opening: float) -> int | None:
        if result.track is None or result.time is None:
            return None
        key = result.path, result.track
        self._detectors[key] = detector = self._detectors.pop(key, None) or BlinkDetector()
        if len(self._detectors) > _MOST_TRACKS:
            del self._detectors[next(iter(self._detectors))]  # The one that was seen longest ago.
        ends = detector.ends_blink(result.time, opening)
        return None if ends is None else int(ends)


def to_dataframe(results: Iterable[Any], *, measures: bool = False) -> "pd.DataFrame":
    """Put results in a table with the columns of `predict --format csv`. It needs pandas.

    Parameters
    ----------
    results : iterable
        What any of `Recognizer`'s predict methods gives.
    measures : bool, default=False
        Whether to add the columns of `predict --measures`.

    Returns
    -------
    pandas.DataFrame
        A row for each result.
    """
    import pandas as pd

    rows, measurer, video = [], Measurer(), False
    classes: dict[str, float] = {}
    targets: dict[str, float] = {}
    for result in _flattened(results):
        classes |= result.probabilities
        targets |= result.values
        video = video or result.time is not None
        rows.append(result.row(list(classes)) | (measurer.columns(result, video) if measures else {}))
    blank = Prediction(None, "no_face")
    columns = blank.row(list(classes), video, list(targets)) | (measurer.columns(blank, video) if measures else {})
    numbers = [name for name in columns if name not in ("path", "status", "label", "reason")]
    table = pd.DataFrame(rows, columns=list(columns))
    table[numbers] = table[numbers].apply(pd.to_numeric)  # A column of nothing but None would hold objects.
    return table


def _flattened(results: Iterable[Any]) -> Iterator[Prediction]:
    if isinstance(results, str):
        raise TypeError(f"Expected a Recognizer's results, not the text {results!r}.")
    for item in results:
        yield from [item] if isinstance(item, Prediction) else _flattened(item)
