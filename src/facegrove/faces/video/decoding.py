"""Every frame that FFmpeg can decode from one stream, with word of the damage that it met on the way."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from facegrove.faces.images import UnreadableImageError
from facegrove.faces.video.packets import Packets

if TYPE_CHECKING:
    from av import Packet, VideoFrame, VideoStream
    from av.container import InputContainer

REORDERED_FRAMES = 8
"""How much later than a damaged packet its effects can come out of the decoder."""


@dataclass
class Decoded:
    frame: "VideoFrame"
    pixel_shape: float
    """A pixel's width over its height."""
    is_damaged: bool
    """The decoder patched this frame up, or part of the stream was lost just before it."""
    is_near_damage: bool
    """If the timestamps have a hole here, frames were lost in it. Elsewhere a hole is a varying frame rate."""


def decode(container: "InputContainer", stream: "VideoStream") -> Iterator[Decoded]:
    """Go on past damage. Raise EOFError at the end if the last frames are missing."""
    import av

    if stream.codec_context is None:
        raise UnreadableImageError("the video is in a codec that FFmpeg cannot decode")
    if stream.name == "hevc":  # Alone among the decoders, it would drop all frames from a lost one to a key frame.
        stream.codec_context.options = {"flags": "+output_corrupt"}
    elif stream.name == "libdav1d":  # Frames in flight would be lost with a damaged one.
        stream.codec_context.options = {"max_frame_delay": "1"}
    packets, shapes = Packets(container, stream), _PixelShapes(stream)
    # AVI has time slots instead of timestamps. The frames fill them in the order that they are shown, not stored.
    slots: deque[int | None] = deque(maxlen=None if container.format.name == "avi" else 0)
    refused: list[int | None] = []
    doubtful_frames = 0
    for packet in packets:
        try:
            frames = stream.decode(packet)
            if packet is not None:
                slots.append(packet.dts)
                shapes.note(packet)
        except av.FFmpegError as error:
            if isinstance(error, MemoryError):
                raise
            frames, doubtful_frames = [], REORDERED_FRAMES
            refused.append(None if packet is None else packet.pts)
        if packets.take_doubt():
            doubtful_frames = REORDERED_FRAMES
        if packets.take_loss():
            refused.append(None)
        for frame in frames:
            frame.pts, frame.time_base = slots.popleft() if slots else _stamp(frame), stream.time_base
            waiting = [pts for pts in refused if doubtful_frames and pts is not None and pts > (frame.pts or 0)]
            is_damaged = len(waiting) < len(refused) or frame.is_corrupt or bool(frame.decode_error_flags)
            yield Decoded(frame, shapes.of(frame), is_damaged, doubtful_frames > 0)
            refused, doubtful_frames = list(waiting), max(0, doubtful_frames - 1)
    if refused or packets.ends_early():
        raise EOFError
    if (time := packets.lost_slots_time()) is not None:
        raise EOFError(f"frames are lost near {time:.2f} s")


def _stamp(frame: "VideoFrame") -> int | None:
    return frame.best_effort_timestamp if frame.pts is None else frame.pts


class _PixelShapes:
    """The container's word holds until the codec's changes, which it does at a key frame."""

    def __init__(self, stream: "VideoStream") -> None:
        self._codec = stream.codec_context
        self._stated = self._coming = self._current = float(stream.sample_aspect_ratio or 1)
        self._first: float | None = None

    def note(self, packet: "Packet") -> None:
        """The decoder tells the shape of the packet that went in, whose frame comes out later."""
        if packet.is_keyframe:
            shape = float(self._codec.sample_aspect_ratio or 1)
            self._first = self._first or shape
            self._coming = self._stated if shape == self._first else shape

    def of(self, frame: "VideoFrame") -> float:
        if frame.key_frame:
            self._current = self._coming
        return self._current
