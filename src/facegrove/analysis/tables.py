"""The rows of trials.csv, conditions.csv and recordings.csv."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import Any

import numpy as np

from facegrove.analysis.events.table import Event
from facegrove.analysis.frames import Frames, Summary, value_columns
from facegrove.analysis.labelling import GEOMETRY, OK, STATUSES, UNREADABLE
from facegrove.analysis.recordings import Recording
from facegrove.recognition.outputs import Outputs

Row = dict[str, Any]

CONDITION_COLUMNS = ("trial_type", "measure", "participants", "trials", "mean", "low", "high")
_EVENT_COLUMNS = ("onset", "duration", "trial_type", "file", "participant")


def measure_columns(outputs: Outputs, has_baseline: bool) -> list[str]:
    """The columns of trials.csv that have a mean for each condition."""
    changes = [*outputs.change_columns, *(f"change_{name}" for name in (*GEOMETRY, "blink_rate"))]
    return [*value_columns(outputs), "blink_rate", *(changes if has_baseline else [])]


def decimals_by_column(outputs: Outputs) -> dict[str, int]:
    return dict(zip(outputs.columns + outputs.change_columns, outputs.decimals * 2, strict=True))


def trial_rows(
    recording: Recording, events: Sequence[Event], frames: Frames, outputs: Outputs, baseline: Summary | None
) -> list[tuple[Row, Row]]:
    """For each event, its own cells and its results."""
    rows, decimals = [], decimals_by_column(outputs)
    for event in events:
        summary = frames.summary([event.span] if event.span else [])
        values = [*_values(summary), *(_values(summary) - _values(baseline) if baseline else [])]
        results: Row = {"frames": summary.frames, "usable": _rounded(summary.usable)}
        named = zip(measure_columns(outputs, bool(baseline)), values, strict=True)
        results |= {name: _rounded(value, decimals.get(name, 6)) for name, value in named}
        known = event.onset, event.duration, event.trial_type, recording.name, recording.participant
        own = {name: None if cell in ("", "n/a") else cell for name, cell in event.cells.items()}
        rows.append((own | dict(zip(_EVENT_COLUMNS, known, strict=True)), results | {"blinks": summary.blinks}))
    return rows


def joined_trials(trials: Sequence[tuple[Row, Row]]) -> list[Row]:
    """Every row gets the columns of every events table. One that is named like a result gets `event_` before it."""
    names = {name: name for own, _ in trials for name in own}
    for name in names:
        while names[name] in trials[0][1] or (names[name] != name and names[name] in names):
            names[name] = f"event_{names[name]}"
    return [{shown: own.get(name) for name, shown in names.items()} | results for own, results in trials]


def condition_rows(trials: Sequence[Row], measures: Sequence[str], decimals: Mapping[str, int] = {}) -> list[Row]:
    """Trials are averaged within each participant first, so that everybody counts once."""
    groups: defaultdict[str, defaultdict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for trial in trials:
        if trial["trial_type"] is not None:
            groups[trial["trial_type"]][trial["participant"]].append(trial)
    rows = []
    for kind, participants in groups.items():
        for measure in measures:
            values = [[trial[measure] for trial in own if trial[measure] is not None] for own in participants.values()]
            means = [fmean(own) for own in values if own]
            scores = (_rounded(each, decimals.get(measure, 6)) for each in _mean_and_interval(means))
            cells = kind, measure, len(means), sum(map(len, values)), *scores
            rows.append(dict(zip(CONDITION_COLUMNS, cells, strict=True)))
    return rows


def recording_row(recording: Recording, frames: Frames, n_trials: int, notes: Sequence[str]) -> Row:
    shares = {name: frames.share(frames.statuses == code) for code, name in enumerate(STATUSES) if code != UNREADABLE}
    shares["unreadable"] = 1 - sum(shares.values())  # It includes holes that no row stands for.
    return {
        "file": recording.name,
        "participant": recording.participant,
        "seconds": frames.seconds,
        "frames": int(np.count_nonzero(frames.statuses != UNREADABLE)),
        "usable": _rounded(shares.pop(STATUSES[OK])),
        **{name: _rounded(share) for name, share in shares.items()},
        "others": _rounded(frames.share(frames.others > 0)),
        "face_width": frames.face_width(),
        "trials": n_trials,
        "notes": " ".join(notes) or None,
    }


def _values(summary: Summary) -> np.ndarray:
    return np.append(summary.means, math.nan if summary.blink_rate is None else summary.blink_rate)


def _mean_and_interval(values: Sequence[float]) -> tuple[float, float, float]:
    """Student's 95% interval."""
    if len(values) < 2:
        return fmean(values or [math.nan]), math.nan, math.nan
    from scipy.special import stdtrit

    mean, reach = fmean(values), stdtrit(len(values) - 1, 0.975) * stdev(values) / math.sqrt(len(values))
    return mean, mean - reach, mean + reach


def _rounded(value: float, decimals: int = 6) -> float | None:
    return None if math.isnan(value) else round(float(value), decimals) + 0.0
