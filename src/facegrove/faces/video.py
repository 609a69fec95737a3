"""The one place where videos are decoded."""

import os
from collections import deque
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np

from facegrove.faces.images import UnreadableImageError, check_not_empty

if TYPE_CHECKING:
    from av import Packet, VideoFrame, VideoStream
    from av.container import InputContainer

_SUFFIXES_BY_FORMAT = {
    "mov": (".mp4", ".m4v", ".mov", ".3gp"),
    "matroska": (".mkv", ".webm"),
    "avi": (".avi",),
    "mpeg": (".mpg", ".mpeg"),
    "mpegts": (".ts", ".mts", ".m2ts"),
    "asf": (".wmv",),
    "flv": (".flv",),
    "ogg": (".ogv",),
}
# FFmpeg goes by content, not name, and would follow a playlist to other files or to the network.
_ONE_LOCAL_FILE = {"protocol_whitelist": "file", "format_whitelist": ",".join(_SUFFIXES_BY_FORMAT)}
_DURATION_SLACK = 0.25


class Frame(NamedTuple):
    number: int
    time: float
    """The container's timestamp, in seconds."""
    image: np.ndarray
    """RGB bytes as a player shows them: upright, with square pixels."""


def is_video_file(path: str | os.PathLike) -> bool:
    """Judge by the name alone."""
    return any(Path(path).suffix.lower() in suffixes for suffixes in _SUFFIXES_BY_FORMAT.values())


def read_frames(path: str | os.PathLike, every: float = 0) -> Generator[Frame]:
    """Yield all frames, or the first in each span of `every` seconds. Where the file breaks off, raise the reason."""
    import av

    time = None
    try:
        check_not_empty(Path(path).stat().st_size)
        with av.open(f"file:{os.fspath(path)}", container_options=_ONE_LOCAL_FILE) as container:
            if not container.streams.video:
                raise UnreadableImageError("the file holds no video")
            stream, last_span = container.streams.video[0], None
            for number, frame in enumerate(_decode(container, stream)):
                in_turn = 0.0 if time is None else time + 1 / float(stream.guessed_rate or 25)
                time = round(in_turn if frame.time is None else frame.time, 6)
                if number == 0:
                    start, display = time, _Display(stream, frame)
                span = (time - start + 1e-5) // every if every else number
                if span != last_span:
                    yield Frame(number, time, display.show(frame))
                last_span = span
    except (av.FFmpegError, OSError, EOFError) as error:
        if time is not None:
            raise UnreadableImageError(f"damaged or truncated after {time:.2f} s") from error
        if isinstance(error, OSError) and error.strerror:
            raise UnreadableImageError(error.strerror.lower()) from error
        raise UnreadableImageError("not a video in a known format, or it is damaged or truncated") from error
    if time is None:
        raise UnreadableImageError("the video has no frames")


def _decode(container: "InputContainer", stream: "VideoStream") -> Iterator["VideoFrame"]:
    """Most formats end quietly where a file was cut, so the end is held against the stated duration."""
    end = longest_step = 0.0
    is_cut, is_avi = False, container.format.name == "avi"
    # FFmpeg shortens a cut AVI's duration to fit the file, but leaves its count of frames.
    stated = stream.frames * (stream.time_base or 0) if is_avi else (container.duration or 0) / 1e6
    # AVI has time slots instead of timestamps. The frames fill them in the order that they are shown, not stored.
    slots: deque[int | None] = deque(maxlen=None if is_avi else 0)

    def frames(packet: "Packet | None") -> Iterator["VideoFrame"]:
        for frame in stream.decode(packet):
            frame.pts, frame.time_base = slots.popleft() if slots else frame.pts, stream.time_base
            yield frame

    for packet in container.demux():  # Sound may outlast the picture, and counts towards the duration.
        if packet.size == 0:
            continue
        if (stamp := packet.dts if packet.pts is None else packet.pts) is not None:
            reached = float((stamp + (packet.duration or 0)) * packet.time_base)
            end, longest_step = max(end, reached), max(longest_step, reached - end)
        if packet.stream_index == stream.index:
            if is_cut := packet.is_corrupt:
                break
            slots.append(packet.dts)
            yield from frames(packet)
    yield from frames(None)
    if is_cut or end + longest_step + _DURATION_SLACK < stated:
        raise EOFError


class _Display:
    """How a video is meant to be shown, read from its first frame."""

    def __init__(self, stream: "VideoStream", first: "VideoFrame") -> None:
        from av.video.reformatter import VideoReformatter

        self._reformatter = VideoReformatter()
        self._size = max(1, round(first.width * (stream.sample_aspect_ratio or 1))), first.height
        stated = first.side_data.get("DISPLAYMATRIX")
        matrix = np.frombuffer(bytes(stated), np.int32).reshape(3, 3)[:2, :2] if stated else np.eye(2)
        self._is_transposed = abs(matrix[0, 1]) > abs(matrix[0, 0])
        across, down = (matrix[::-1] if self._is_transposed else matrix).diagonal()
        self._flips = [code for code, sign in ((1, across), (0, down)) if sign < 0]

    def show(self, frame: "VideoFrame") -> np.ndarray:
        image: np.ndarray = self._reformatter.reformat(frame, *self._size, format="rgb24").to_ndarray()
        if self._is_transposed:
            image = cv2.transpose(image)
        for code in self._flips:
            image = cv2.flip(image, code)
        return image
