"""Which recordings a table's row speaks of."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from facegrove.analysis.events.table import Event
from facegrove.analysis.recordings import Recording
from facegrove.datasets.tabular.paths import ends_with, name_keys, written_path
from facegrove.datasets.text import folded, some, spelling_key
from facegrove.errors import FacegroveError
from facegrove.faces.video import is_video_file


def participant_key(name: str) -> str:
    """Equal for sub-01, 01 and the 1 that a spreadsheet makes of it."""
    return spelling_key(folded(name).removeprefix("sub-"))


class Matcher:
    """For the events of one table."""

    def __init__(self, recordings: Sequence[Recording], events: Sequence[Event]) -> None:
        self._recordings = recordings
        self._by_place = {recording.path.resolve(): recording for recording in recordings}
        self._by_name: defaultdict[str, list[Recording]] = defaultdict(list)
        self._by_participant: defaultdict[str, list[Recording]] = defaultdict(list)
        for recording in recordings:
            for key in set(map(spelling_key, name_keys(recording.name))):
                self._by_name[key].append(recording)
            for name in {recording.participant, recording.path.stem, *Path(recording.name).parts[:-1]}:
                if recording not in (same := self._by_participant[participant_key(name)]):
                    same.append(recording)
        self._answers: dict[tuple[str | None, str | None], Sequence[Recording]] = {}
        self._written = {written_path(event.file) for event in events if event.file}

    def recordings_of(self, event: Event) -> Sequence[Recording]:
        """There are none if the row names a video that exists, but is not being analysed."""
        if (key := (event.file, event.participant)) not in self._answers:
            self._answers[key] = self._match(event)
        return self._answers[key]

    def _match(self, event: Event) -> Sequence[Recording]:
        if event.file is not None:
            return self._by_file(event, written_path(event.file))
        if event.participant is None:
            return self._recordings
        if len(found := self._of_participant(event)) == 1:
            return found
        raise FacegroveError(
            f"{event.where}: the participant {event.participant!r} is in the names of {len(found) or 'no'} recordings. "
            "Add a column called file that names each row's recording."
        )

    def _of_participant(self, event: Event) -> list[Recording]:
        return self._by_participant.get(participant_key(event.participant or ""), [])

    def _by_file(self, event: Event, written: str) -> list[Recording]:
        if not written:
            raise FacegroveError(f"{event.where}: the file is missing. Name the recording in every row.")
        place = event.table.parent / written
        if place.resolve() in self._by_place:
            return [self._by_place[place.resolve()]]
        named = self._by_name.get(spelling_key(name_keys(written)[0]), [])
        if "/" in written and place.is_file():
            named = []
        found = [recording for recording in named if ends_with(str(recording.path), written)]
        found = found or [recording for recording in named if "/" not in written or self._has_moved(recording, written)]
        found = found if len(found) < 2 else [one for one in found if one in self._of_participant(event)] or found
        if len(found) > 1:
            names = some([recording.name for recording in found], 3)
            raise FacegroveError(f"{event.where}: {event.file!r} could be any of {names}. Write its folder too.")
        if not found and not (is_video_file(place) and place.is_file()):
            names = some([recording.name for recording in self._recordings], 3)
            raise FacegroveError(f"{event.where}: the file {event.file!r} is none of the recordings ({names}).")
        return found

    def _has_moved(self, recording: Recording, written: str) -> bool:
        """A path from another computer ends as the recording's name does. Two such paths are two files."""
        name = recording.name if is_video_file(written) else recording.name.rpartition(".")[0]
        return [other for other in self._written if "/" in other and ends_with(other, name)] == [written]
