"""Which of a recording's people is the participant."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from facegrove._utils.options import option
from facegrove.analysis.people import Presence
from facegrove.datasets.text import some

_CLEAR_LEAD = 1.5
_MOMENT, _LONG_STAY = 0.5, 5.0  # In seconds.
_PREFERENCES: dict[str, Callable[[Presence], float]] = {
    "left": lambda person: -person.x,
    "right": lambda person: person.x,
    "larger": lambda person: person.side,
    "longer": lambda person: person.seconds,
}
SAME = "same"
IF_UNSURE = (*_PREFERENCES, SAME)


class Choice(NamedTuple):
    tracks: list[int]
    """The participant's."""
    ambiguous: list[int]
    """The tracks that may be the participant's."""
    note: str | None = None


def choose_participant(people: Sequence[Presence], if_unsure: str | None) -> Choice:
    """`people` come with the most prominent first."""
    if not people:
        return Choice([], [])
    chosen = people[0]
    rivals = [person for person in people[1:] if _CLEAR_LEAD * person.prominence >= chosen.prominence]
    if rivals and if_unsure in _PREFERENCES:
        chosen, rivals = max([chosen, *rivals], key=_PREFERENCES[if_unsure]), []
    stand_ins = [person for person in people if person is not chosen and _may_stand_in(person, chosen)]
    same = [chosen]
    for person in stand_ins if if_unsure == SAME else ():
        if not any(map(person.meets, same)):
            same.append(person)
    rivals, stand_ins = ([person for person in group if person not in same] for group in (rivals, stand_ins))
    if rivals:
        remedies = _PREFERENCES if any(map(chosen.meets, rivals)) else IF_UNSURE
        return Choice(
            [],
            _tracks([*same, *rivals, *stand_ins]),
            f"Cannot tell who the participant is, so no frame is used: {some(list(map(_shown, [chosen, *rivals])), 3)}."
            f" Say which with {option('if_unsure')}: {', '.join(remedies)}.",
        )
    if not stand_ins:
        return Choice(_tracks(same), [])
    return Choice(
        _tracks(same),
        _tracks(stand_ins),
        f"Cannot tell whether {some(list(map(_shown, stand_ins)), 3)} is the participant, whom it does not resemble, "
        f"so those frames are not used. If it is, give {option('if_unsure', SAME)}.",
    )


def _may_stand_in(person: Presence, chosen: Presence) -> bool:
    """Somebody else in the participant's seat looks no different from the participant in another light or pose."""
    stays = person.seconds >= (_MOMENT if person.shares_place_with(chosen) else _LONG_STAY)
    return stays and not person.meets(chosen)


def _tracks(people: Sequence[Presence]) -> list[int]:
    return [track for person in people for track in person.tracks]


def _shown(person: Presence) -> str:
    place = f"{person.side:.0f} pixels across at x = {person.x:.0f}"
    return f"a face from {person.first_seen:.1f} s to {person.last_seen:.1f} s ({place})"
