"""Who a track follows, for as long as it lasts."""

from collections import deque

from facegrove.faces.tracking.likeness import Looks

_ALBUM_SIZE, _SECONDS_BETWEEN_KEEPSAKES = 12, 0.5
# These three are log odds of another person.
_MAX_UNLIKENESS = 0.0
_MAX_DRIFT = 0.5
_MAX_ADDED_DOUBT = 2.0
# No head turns this far from one frame to the next, so it then takes far better evidence.
_MAX_SUDDEN_TURN, _MAX_UNLIKENESS_AFTER_A_SUDDEN_TURN = 0.4, -3.0


class Person:
    """How a track's face has looked of late."""

    def __init__(self, looks: Looks, time: float) -> None:
        self._latest, self._kept_at = looks.kept(), time
        self._album = deque([looks], maxlen=_ALBUM_SIZE)

    def may_have(self, looks: Looks, is_sudden: bool) -> bool:
        """A cross-fade changes little from frame to frame, so the looks must also suit the older half of the album."""
        if looks.is_unchanged_from(self._latest):
            return True
        album = list(self._album)
        if is_sudden and looks.turn_from(self._latest) > _MAX_SUDDEN_TURN:
            return looks.unlikeness(self._latest) <= _MAX_UNLIKENESS_AFTER_A_SUDDEN_TURN
        return any(looks.unlikeness(seen) <= _MAX_UNLIKENESS for seen in (self._latest, *album[::-1])) and any(
            looks.unlikeness(seen) <= _MAX_DRIFT for seen in album[: (len(album) + 1) // 2]
        )

    def remember(self, looks: Looks, time: float) -> None:
        """Only the clearest looks are kept, since a covered face is like anybody."""
        if looks.doubt < self._album[0].doubt - _MAX_ADDED_DOUBT:
            self._album.clear()
            self._album.append(looks.kept())
        if looks.doubt <= self._album[0].doubt + _MAX_ADDED_DOUBT and not looks.is_unchanged_from(self._latest):
            self._latest = looks.kept()
        if time - self._kept_at >= _SECONDS_BETWEEN_KEEPSAKES:
            self._album.append(self._latest)
            self._kept_at = time
