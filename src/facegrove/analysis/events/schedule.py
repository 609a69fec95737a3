"""Each recording's events, from one table for all or from those beside the videos."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from facegrove._utils.options import option
from facegrove.analysis.events.bids import events_beside
from facegrove.analysis.events.matching import Matcher, participant_key
from facegrove.analysis.events.table import Event, read_events
from facegrove.analysis.recordings import Recording
from facegrove.datasets.tabular.rows import NO_VALUE
from facegrove.datasets.text import counted, folded, log, some
from facegrove.errors import FacegroveError

Schedule = dict[Recording, list[Event]]


def read_schedule(recordings: Sequence[Recording], table: Path | None) -> Schedule:
    """The recordings come back with the participants that the events name."""
    schedule = _from_table(recordings, table) if table else _from_neighbours(recordings)
    return _with_participants(_with_one_spelling(schedule))


def baseline_type(schedule: Schedule, baseline: str) -> str:
    types = {folded(kind): kind for events in schedule.values() for event in events if (kind := event.trial_type)}
    if folded(baseline) not in types:
        known = f"The trial types are {some(list(types.values()), 20)}." if types else "There are no events with one."
        raise FacegroveError(f"{option('baseline')} must be a trial type, and {baseline!r} is not. {known}")
    return types[folded(baseline)]


def _from_table(recordings: Sequence[Recording], table: Path) -> Schedule:
    if not (events := read_events(table)):
        raise FacegroveError(f"{table} has no events under its header.")
    if len(recordings) > 1 and events[0].file is None and events[0].participant is None:
        log.warning("%s has no column called file, so its events apply to all %d recordings.", table, len(recordings))
    schedule: Schedule = {recording: [] for recording in recordings}
    matcher, left_out = Matcher(recordings, events), []
    participants = {event.participant for event in events if event.participant}
    is_only_one = len(recordings) == 1 and events[0].file is None and len(participants) <= 1
    for event in events:
        if not (found := recordings if is_only_one else matcher.recordings_of(event)):
            left_out.append(event)
        for recording in found:
            schedule[recording].append(event)
    if left_out:
        files = some(list(dict.fromkeys(event.file for event in left_out)), 3)
        count, first = counted(len(left_out), "event"), left_out[0].where
        log.warning("Left out %s of videos that are not being analysed, from %s: %s.", count, first, files)
    return schedule


def _from_neighbours(recordings: Sequence[Recording]) -> Schedule:
    sharing: defaultdict[Path, list[Recording]] = defaultdict(list)
    for recording in recordings:
        if table := events_beside(recording.path):
            sharing[table].append(recording)
    schedule: Schedule = {recording: [] for recording in recordings}
    for table, own in sharing.items():
        events = read_events(table, is_beside_video=True)
        matcher = Matcher(recordings, events) if events and events[0].file is not None else None
        for event in events:
            for recording in matcher.recordings_of(event) if matcher else own:
                if recording in own:
                    schedule[recording].append(event)
    return schedule


def _with_one_spelling(schedule: Schedule) -> Schedule:
    spellings: defaultdict[str, list[str]] = defaultdict(list)

    def respelled(event: Event) -> Event:
        if event.trial_type is None:
            return event
        if event.trial_type not in (known := spellings[folded(event.trial_type)]):
            known.append(event.trial_type)
            if len(known) > 1:
                log.warning("%s: taking the trial type %r for %r.", event.where, event.trial_type, known[0])
        return event._replace(trial_type=known[0])

    return {recording: list(map(respelled, events)) for recording, events in schedule.items()}


def _with_participants(schedule: Schedule) -> Schedule:
    named: Schedule = {}
    spellings: dict[str, str] = {}
    for recording, events in schedule.items():
        stated: dict[str, Event] = {}
        for event in events:
            if event.participant and event.participant.lower() not in NO_VALUE:
                stated.setdefault(participant_key(event.participant), event)
        if len(stated) > 1:
            first, second, *_ = stated.values()
            raise FacegroveError(
                f"{second.where}: {recording.name} shows the participant {second.participant!r} here, "
                f"but {first.participant!r} in line {first.line}. A recording has one participant."
            )
        name = next((str(event.participant) for event in stated.values()), recording.participant)
        if stated or name != recording.name:  # Files whose names are merely alike show two people.
            name = spellings.setdefault(participant_key(name), name)
        named[recording._replace(participant=name)] = events
    return named
