"""Pictures and videos made from scikit-image's public-domain portrait."""

from fractions import Fraction
from functools import cache

import av
import cv2
import numpy as np
from PIL import Image
from skimage import data


@cache
def head(side=120):
    return cv2.resize(data.astronaut()[45:195, 150:300], (side, side), interpolation=cv2.INTER_AREA)


@cache
def masked_head(side=120):
    outline = np.array([(32, 80), (73, 72), (116, 84), (106, 118), (72, 134), (40, 116)])
    pixels = cv2.fillPoly(head(150).copy(), [outline], (160, 200, 230))
    return cv2.resize(pixels, (side, side), interpolation=cv2.INTER_AREA)


def scene(*places, size=(320, 160), heads=None):
    """A grey picture with a head's top left corner at each place. Later heads hide earlier ones."""
    picture = Image.new("RGB", size, (110, 110, 110))
    for place, pixels in zip(places, heads or [head()] * len(places), strict=True):
        picture.paste(Image.fromarray(pixels), tuple(map(round, place)))
    return np.array(picture)


def write_picture(path, pixels=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(scene((40, 20)) if pixels is None else pixels).save(path)
    return path


def write_video(path, images, times=None, *, codec="libx264", prepare=lambda stream: None, **container_options):
    """Ten frames a second, unless `times` gives each frame's."""
    tick = Fraction(1, 1000 if times else 10)
    with av.open(f"file:{path}", "w", container_options=container_options) as container:
        stream = container.add_stream(codec, rate=10, options={"threads": "1", "crf": "18", "qmax": "20"})
        stream.codec_context.height, stream.codec_context.width = images[0].shape[:2]
        stream.codec_context.time_base = tick
        prepare(stream)
        for number, image in enumerate(images):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), format="rgb24")
            frame.pts, frame.time_base = round(times[number] / tick) if times else number, tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def write_cut_video(path, **options):
    """Thirty frames of a face beside noise, which makes them alike in size, with the last 40% of the file missing."""
    images = [scene((40, 20)) for _ in range(30)]
    for seed, image in enumerate(images):
        image[:, 260:] = np.random.default_rng(seed).integers(0, 256, (160, 60, 1))
    whole = write_video(path, images, **options).read_bytes()
    path.write_bytes(whole[: int(0.6 * len(whole))])
    return path


@cache
def stranger(side=120):
    """The same portrait as another person: mirrored, with a narrower face, another complexion and a beard."""
    pixels = cv2.resize(data.astronaut()[45:195, 140:310], (150, 150), interpolation=cv2.INTER_AREA)[:, ::-1]
    shade = np.ones((150, 150, 3)) * (0.7, 0.62, 0.7)
    cv2.ellipse(shade, (75, 118), (34, 18), 0, 0, 360, (0.35, 0.3, 0.3), -1)
    pixels = (pixels * cv2.GaussianBlur(shade, (0, 0), 3)).astype(np.uint8)
    return cv2.resize(pixels, (side, side), interpolation=cv2.INTER_AREA)


def write_joined_video(path, *parts):
    """Transport streams one after the other, each with its own clock. A part is the arguments of `write_video`."""
    path.write_bytes(b"".join([write_video(path, **part).read_bytes() for part in parts]))
    return path
