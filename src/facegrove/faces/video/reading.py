"""The one place where videos are opened."""

import math
import os
from collections.abc import Generator, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from facegrove.faces.images import UnreadableImageError, check_not_empty
from facegrove.faces.video.cuts import CutDetector
from facegrove.faces.video.decoding import REORDERED_FRAMES, decode
from facegrove.faces.video.display import Display
from facegrove.faces.video.timestamps import timed

if TYPE_CHECKING:
    from av import VideoStream
    from av.container import InputContainer

_SUFFIXES_BY_FORMAT = {
    "mov": (".mp4", ".m4v", ".mov", ".qt", ".3gp", ".3g2", ".f4v"),
    "matroska": (".mkv", ".webm"),
    "avi": (".avi", ".divx"),
    "mpeg": (".mpg", ".mpeg", ".vob"),
    "mpegts": (".ts", ".mts", ".m2ts", ".m2t"),
    "asf": (".wmv", ".asf"),
    "flv": (".flv",),
    "ogg": (".ogv", ".ogm"),
    "mxf": (".mxf",),
    "dv": (".dv",),
    "rm": (".rm", ".rmvb"),
    "nut": (".nut",),
    "ivf": (".ivf",),
    "yuv4mpegpipe": (".y4m",),
    "mpegvideo": (".m2v",),
    "h264": (".h264", ".264"),
    "hevc": (".h265", ".265", ".hevc"),
}
_SUFFIXES = {suffix for suffixes in _SUFFIXES_BY_FORMAT.values() for suffix in suffixes}
# FFmpeg goes by content, not name, and would follow a playlist to other files or to the network.
_ONE_LOCAL_FILE = {"protocol_whitelist": "file", "format_whitelist": ",".join(_SUFFIXES_BY_FORMAT)}
_PICTURE_CODECS = ("mjpeg", "png", "bmp", "gif", "webp", "tiff")
_LONGEST_MPEG_JUMP = 3600.0  # FFmpeg takes an MPEG clock that went back for one that ran on for a day and wrapped.


class Frame(NamedTuple):
    number: int
    time: float
    """In seconds: the container's timestamp, running on where that goes back."""
    image: np.ndarray
    """RGB bytes as a player shows them: upright, with square pixels."""
    shot: int = 0
    """The number of cuts so far."""


class Gap(NamedTuple):
    """A place where frames are lost or damaged."""

    time: float | None
    reason: str


def is_video_file(path: str | os.PathLike) -> bool:
    """Judge by the name alone."""
    return Path(path).suffix.lower() in _SUFFIXES


def read_frames(path: str | os.PathLike, every: float = 0) -> Generator[Frame | Gap]:
    """Yield all frames, or the first in each span of `every` seconds, and all gaps. If the end is lost, raise why."""
    import av

    has_frames = False
    try:
        check_not_empty(Path(path).stat().st_size)
        with _open(path) as container:
            for item in _frames(container, _main_stream(path, container), every):
                has_frames = True
                yield item
    except MemoryError as error:
        raise UnreadableImageError("out of memory") from error
    except (av.FFmpegError, OSError, EOFError) as error:
        if isinstance(error, OSError) and error.strerror:
            raise UnreadableImageError(error.strerror.lower()) from error
        raise UnreadableImageError("not a video in a known format, or it is damaged or truncated") from error
    if not has_frames:
        raise UnreadableImageError("the video has no frames")


def _open(path: str | os.PathLike) -> "InputContainer":
    import av

    url = f"file:{os.fspath(path)}"
    container = av.open(url, container_options=_ONE_LOCAL_FILE)
    if container.format.name != "mpegts":
        return container
    container.close()  # Where transport streams were joined, the picture may go on under another number.
    return av.open(url, container_options={**_ONE_LOCAL_FILE, "merge_pmt_versions": "1"})


def _main_stream(path: str | os.PathLike, container: "InputContainer") -> "VideoStream":
    def is_cover(stream: "VideoStream") -> bool:
        if stream.disposition & stream.disposition.attached_pic:
            return True
        if len(container.streams) == 1 or stream.codec_context is None or stream.name not in _PICTURE_CODECS:
            return False
        with _open(path) as again:  # Some programs store a cover as a video of one frame.
            return len(list(islice((packet for packet in again.demux(stream.index) if packet.size), 2))) < 2

    for stream in container.streams.video:
        if not is_cover(stream):
            return stream
    raise UnreadableImageError("the file holds no video")


def _frames(container: "InputContainer", stream: "VideoStream", every: float) -> Iterator[Frame | Gap]:
    step = 1 / float(stream.guessed_rate or 25)
    longest_jump = _LONGEST_MPEG_JUMP if container.format.name in ("mpeg", "mpegts") else math.inf
    frames = timed(decode(container, stream), step, longest_jump)
    display, cuts = Display(), CutDetector()
    start, last, last_span, shot, quiet_until = 0.0, None, None, 0, 0
    try:
        for number, (decoded, time, follows_hole) in enumerate(frames):
            if last is None:
                start = time
            elif follows_hole and (decoded.is_near_damage or decoded.is_damaged):
                yield Gap(round(last + step, 6), f"frames are lost between {last:.2f} s and {time:.2f} s")
                quiet_until = number + REORDERED_FRAMES
            if decoded.is_damaged:
                if number >= quiet_until:  # One fault spoils several frames.
                    yield Gap(time, f"damaged {'at' if number else 'up to'} {time:.2f} s")
                quiet_until = number + REORDERED_FRAMES
            display.note(decoded.frame)
            shot += cuts.starts_shot(decoded.frame)
            span = (time - start + 1e-5) // every if every else number
            if span != last_span:
                yield Frame(number, time, display.show(decoded.frame, decoded.pixel_shape), shot)
            last, last_span = time, span
    except EOFError as error:
        if last is None:
            raise
        raise UnreadableImageError(str(error) or f"damaged or truncated after {last:.2f} s") from error
