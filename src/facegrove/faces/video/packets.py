"""A stream's packets, and the signs in a file that some are missing."""

from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from av import Packet, VideoStream
    from av.container import InputContainer

_DURATION_SLACK = 0.25
_MAX_FAILED_READS = 100
_TRANSPORT_PACKET_SIZES = (188, 192, 204)
# These skip damage in silence, but otherwise hold little besides their packets.
_HEADER_BYTES_BY_FORMAT = {"matroska": 100, "flv": 100, "nut": 100, "avi": 100, "rm": 100, "ogg": 1000}


class Packets:
    """One stream's packets, and then None, which drains a decoder."""

    def __init__(self, container: "InputContainer", stream: "VideoStream") -> None:
        self._container, self._stream = container, stream
        self._format = container.format.name.split(",")[0]
        self._first_skip: float | None = None
        self._end = self._longest_step = 0.0
        self._last_slot = 0
        self._next_byte: int | None = None
        self._has_doubt = self._has_loss = self._has_failed = False
        self._flags: deque[bool] = deque(maxlen=2)

    def __iter__(self) -> Iterator["Packet | None"]:
        import av

        failures = 0
        while failures < _MAX_FAILED_READS:
            try:
                for packet in self._container.demux():  # Sound may outlast the picture, and counts in the duration.
                    if packet.size:
                        failures = 0
                        self._note(packet)
                        if packet.stream_index == self._stream.index:
                            self._note_own(packet)
                            yield packet
                break
            except av.FFmpegError:
                failures += 1
                self._has_doubt = self._has_failed = True
        self._has_loss |= any(self._flags)
        yield None

    def take_doubt(self) -> bool:
        """Whether the file has shown damage since the last call."""
        doubt, self._has_doubt = self._has_doubt, False
        return doubt or self._format == "mxf"  # Its frame rate never varies.

    def take_loss(self) -> bool:
        """Whether part of this stream is known to be lost since the last call."""
        loss, self._has_loss = self._has_loss, False
        return loss

    def lost_slots_time(self) -> float | None:
        """An AVI closes up over lost frames, so only the count at its end tells that skipped bytes held any."""
        return self._first_skip if self._format == "avi" and self._last_slot + 1 < self._stream.frames else None

    def ends_early(self) -> bool:
        """Most formats end quietly where a file was cut, so the end is held against what the file states."""
        container, stream = self._container, self._stream
        size, stated = container.size or 0, (container.duration or 0) / 1e6
        match self._format:
            case "mpegts":  # It states no duration, but is made of packets of one size.
                return all(size % unit for unit in _TRANSPORT_PACKET_SIZES)
            case "mpeg" | "mpegvideo":
                return self._has_failed
            case "avi":  # FFmpeg shortens a cut AVI's duration to fit the file, but leaves its count of frames.
                stated = float(stream.frames * (stream.time_base or 0))
            case "mov" if any(entry.pos + entry.size > size for entry in stream.index_entries[-1:]):
                return True
        return self._has_failed or self._end + self._longest_step + _DURATION_SLACK < stated

    def _note_own(self, packet: "Packet") -> None:
        if not self._flags:
            self._has_loss = not (packet.is_keyframe or packet.is_discard)
        elif len(self._flags) == 2 and self._flags[0]:
            # Where two whole streams were joined, the flag falls two packets before the second one's key frame.
            self._has_loss = not packet.is_keyframe
        self._flags.append(packet.is_corrupt)
        self._has_failed, self._last_slot = False, packet.dts or 0

    def _note(self, packet: "Packet") -> None:
        self._has_doubt |= packet.is_corrupt
        if packet.pos is not None and self._format in _HEADER_BYTES_BY_FORMAT:
            start = packet.pos if self._next_byte is None else self._next_byte
            if packet.pos > start + _HEADER_BYTES_BY_FORMAT[self._format]:
                self._has_doubt, self._first_skip = True, self._first_skip or self._end
            self._next_byte = max(start, packet.pos) + packet.size + sum(x.data_size for x in packet.iter_sidedata())
        if (stamp := packet.dts if packet.pts is None else packet.pts) is not None:
            reached = float((stamp + (packet.duration or 0)) * packet.time_base)
            self._end, self._longest_step = max(self._end, reached), max(self._longest_step, reached - self._end)
