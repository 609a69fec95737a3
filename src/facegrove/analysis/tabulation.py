"""From the stored rows and the events to an analysis's tables."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

from facegrove._utils.escaping import csv_text
from facegrove.analysis import tables
from facegrove.analysis.cache import Cache
from facegrove.analysis.events.checks import event_notes
from facegrove.analysis.events.schedule import Schedule
from facegrove.analysis.frames import Frames, frame_columns
from facegrove.analysis.labelling import OK
from facegrove.analysis.page.timeline import Timeline, draw_timeline
from facegrove.analysis.participant import Choice, choose_participant
from facegrove.datasets.text import log, some
from facegrove.progress import track
from facegrove.recognition.outputs import Outputs


@dataclass(frozen=True)
class Analysis:
    """What `analyse` found. `pandas.DataFrame` takes each table as it is.

    Attributes
    ----------
    folder : Path
    recordings, trials, conditions : list of dict
        The rows of the CSV files of these names. An empty cell is None, and an events table's further cells are text.
    incomplete : list of str
        The recordings that are unreadable in whole or in part, or whose participant could not be told.
    """

    folder: Path
    recordings: list[tables.Row] = field(default_factory=list, repr=False)
    trials: list[tables.Row] = field(default_factory=list, repr=False)
    conditions: list[tables.Row] = field(default_factory=list, repr=False)
    incomplete: list[str] = field(default_factory=list)


def tabulate(
    analysis: Analysis,
    schedule: Schedule,
    cache: Cache,
    outputs: Outputs,
    baseline: str | None,
    if_unsure: str | None,
    frames_file: TextIO,
) -> list[Timeline]:
    """Fill in `analysis`, with one recording's frames in memory at a time."""
    frames_file.write(csv_text([["file", "participant", *frame_columns(outputs)]]))
    trials, timelines, has_events = [], [], any(schedule.values())
    for recording, events in track(schedule.items(), "Writing the tables"):
        rows, (people, faults) = cache.read(recording)
        choice = choose_participant(people, if_unsure)
        frames = Frames(rows, choice)
        for part in frames.cells(outputs):
            frames_file.write(csv_text([recording.name, recording.participant, *cells] for cells in part))
        spans = [event.span for event in events if event.span and event.trial_type == baseline]
        rest = frames.summary(spans) if baseline else None
        notes = _recording_notes(frames, choice, faults)
        if has_events and not events:
            notes.append("It has no events.")
        elif rest and not rest.usable:
            notes.append(f"It has no usable frame of the baseline {baseline!r}, so its trials have no changes.")
        notes += event_notes(events, frames.seconds) if frames.seconds else []
        for note in notes:
            log.warning("%s: %s", recording.name, note)
        if faults or (choice.ambiguous and not choice.tracks):
            analysis.incomplete.append(recording.name)
        analysis.recordings.append(tables.recording_row(recording, frames, len(events), notes))
        trials += tables.trial_rows(recording, events, frames, outputs, rest)
        timelines.append(draw_timeline(frames, events, outputs.ranges))
    analysis.trials.extend(tables.joined_trials(trials))
    measures, decimals = tables.measure_columns(outputs, bool(baseline)), tables.decimals_by_column(outputs)
    analysis.conditions.extend(tables.condition_rows(analysis.trials, measures, decimals))
    return timelines


def _recording_notes(frames: Frames, choice: Choice, faults: list[str]) -> list[str]:
    notes = [f"Unreadable: {some(faults, 3)}."] if faults else []
    if choice.note:
        return [*notes, choice.note]
    if len(frames.times) == 1:
        return [*notes, "It has only one frame, which lasts no time."]
    return notes if notes or (frames.statuses == OK).any() else ["No frame has a usable face."]
