"""Writing annotated frames as an H.264 video, at their own timestamps."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
from PIL import Image

from facegrove._utils.files import atomic_write
from facegrove.errors import FacegroveError

_TICK = Fraction(1, 90_000)
_LONGEST_STEP = 2**30  # In ticks, which is over three hours. MP4 cannot hold twice that.


@contextmanager
def writing_video(path: Path, overwrite: bool = True) -> Iterator[Callable[[Image.Image, float], None]]:
    """Give a function that adds a picture at a time in seconds. The file appears only once it is whole."""
    last_tick, shift = -1, 0

    def add(picture: Image.Image, time: float) -> None:
        nonlocal last_tick, shift
        if last_tick < 0:
            codec.width, codec.height = (length + length % 2 for length in picture.size)  # H.264 needs even sides.
        frame = av.VideoFrame.from_image(picture.crop((0, 0, codec.width, codec.height)))
        wanted = round(time / _TICK) + shift
        frame.pts = last_tick = min(max(last_tick + 1, wanted), last_tick + _LONGEST_STEP)
        shift += last_tick - wanted
        frame.time_base = _TICK
        container.mux(stream.encode(frame.reformat(format="yuv420p", dst_colorspace="ITU709")))

    try:
        # FFmpeg writes by name: PyAV's callback for a Python file swallows Ctrl-C, and loses the bytes in hand.
        with atomic_write(path, overwrite) as file, av.open(f"file:{file.name}", "w", format="mp4") as container:
            options = {"preset": "veryfast", "crf": "20", "bf": "0", "colorspace": "bt709"}
            stream = container.add_stream("libx264", options=options)
            codec = stream.codec_context
            stream.time_base = codec.time_base = _TICK
            yield add
            container.mux(stream.encode())
    except av.FFmpegError as error:
        raise FacegroveError(f"Cannot write {path}: {error.strerror}.") from error
