"""Joining a recording's tracks into people. A track ends when its face has been out of sight for a moment."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from facegrove.faces.finding import Face
from facegrove.faces.tracking.likeness import Looks
from facegrove.faces.tracking.tracker import MEMORY_SECONDS

# Log odds of another person. A face that comes back to the same place needs less evidence.
_MAX_UNLIKENESS_IN_PLACE, _MAX_UNLIKENESS_ELSEWHERE = -1.5, -3.5
# `Looks` makes allowance for a turned head, which among many pairs would pass strangers. About half is taken back.
_ODDS_PER_TURN = 3.0
_SAME_PLACE, _SAME_SIZE = 1.0, 1.4  # In face sides, and as a ratio.
_ALBUM_SIZE, _FIRST_SECONDS_BETWEEN_LOOKS = 12, 0.25
_MOST_ALBUMS = 6
_MOST_DOUBT = 4.0  # A face with something in front of it is like anybody.


@dataclass(eq=False)
class Presence:
    """When and where one person is in sight."""

    tracks: list[int]
    first_seen: float
    last_seen: float
    seconds: float = 0.0
    x: float = 0.0
    y: float = 0.0
    side: float = 0.0
    """With `x` and `y`, the face's mean size and centre in pixels."""
    seen_with: list[int] = field(default_factory=list)
    """The tracks that share a frame with one of these."""

    @property
    def prominence(self) -> float:
        """Time counts for more than size, since a passer-by may come nearer to the camera than the participant."""
        return self.seconds**1.5 * self.side

    def meets(self, other: Presence) -> bool:
        return not set(self.seen_with).isdisjoint(other.tracks)

    def shares_place_with(self, other: Presence) -> bool:
        smaller, larger = sorted((self.side, other.side))
        is_near = math.dist((self.x, self.y), (other.x, other.y)) < _SAME_PLACE * larger
        return is_near and larger < _SAME_SIZE * smaller

    def add_time(self, seconds: float, x: float, y: float, side: float) -> None:
        self.seconds += seconds
        share = seconds / self.seconds if self.seconds else 1
        self.x += share * (x - self.x)
        self.y += share * (y - self.y)
        self.side += share * (side - self.side)

    def absorb(self, other: Presence) -> None:
        self.add_time(other.seconds, other.x, other.y, other.side)
        self.tracks += other.tracks
        self.seen_with += other.seen_with
        self.first_seen, self.last_seen = min(self.first_seen, other.first_seen), max(self.last_seen, other.last_seen)


class _Album:
    """A few looks of one person, spread over their time in sight."""

    def __init__(self) -> None:
        self._looks: list[Looks] = []
        self._interval, self._due = _FIRST_SECONDS_BETWEEN_LOOKS, -math.inf

    def offer(self, image: np.ndarray, face: Face, time: float) -> None:
        if time >= self._due and (looks := Looks(image, face)).doubt <= _MOST_DOUBT:
            self._looks.append(looks.kept())
            if len(self._looks) > _ALBUM_SIZE:
                self._looks, self._interval = self._looks[::2], 2 * self._interval
            self._due = time + self._interval

    def unlikeness(self, other: _Album) -> float:
        """How well a typical look of one fits its likest in the other. With no clear look, the place alone decides."""
        if not (self._looks and other._looks):
            return _MAX_UNLIKENESS_IN_PLACE
        odds = [[a.unlikeness(b) + _ODDS_PER_TURN * a.turn_from(b) for b in other._looks] for a in self._looks]
        return min(float(np.median(np.min(odds, axis=axis))) for axis in (0, 1))

    def absorb(self, other: _Album) -> None:
        both = other._looks + self._looks
        self._looks = [both[index] for index in np.linspace(0, len(both) - 1, min(len(both), _ALBUM_SIZE), dtype=int)]


class People:
    """Takes a recording's frames in order. Only the most prominent people's looks are kept, so memory stays flat."""

    def __init__(self) -> None:
        self._open: dict[int, tuple[Presence, _Album]] = {}
        self._albums: dict[Presence, _Album] = {}
        self._others: list[Presence] = []
        self._time: float | None = None

    def add(self, time: float, image: np.ndarray, tracks: Mapping[Face, int], usable: Collection[int | None]) -> None:
        step, self._time = 0.0 if self._time is None else min(time - self._time, MEMORY_SECONDS), time
        for face, track in tracks.items():
            if track not in self._open:
                self._open[track] = Presence([track], time, time), _Album()
            presence, album = self._open[track]
            left, top, width, height = face.box
            presence.add_time(step, left + width / 2, top + height / 2, math.sqrt(width * height))
            presence.last_seen = time
            presence.seen_with += set(tracks.values()).difference(presence.seen_with, presence.tracks)
            if track in usable:
                album.offer(image, face, time)
        for track in [track for track, (seen, _) in self._open.items() if time - seen.last_seen > MEMORY_SECONDS]:
            self._join(*self._open.pop(track))

    def finish(self) -> list[Presence]:
        """Everybody, the most prominent first."""
        for presence, album in self._open.values():
            self._join(presence, album)
        return sorted([*self._albums, *self._others], key=lambda presence: -presence.prominence)

    def _join(self, presence: Presence, album: _Album) -> None:
        for known in sorted(self._albums, key=lambda known: -known.prominence):
            limit = _MAX_UNLIKENESS_IN_PLACE if presence.shares_place_with(known) else _MAX_UNLIKENESS_ELSEWHERE
            if not presence.meets(known) and album.unlikeness(self._albums[known]) <= limit:
                presence.absorb(known)
                album.absorb(self._albums.pop(known))
        self._albums[presence] = album
        if len(self._albums) > _MOST_ALBUMS:
            self._others.append(least := min(self._albums, key=lambda known: known.prominence))
            del self._albums[least]
