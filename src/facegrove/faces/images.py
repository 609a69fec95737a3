"""The one place where pictures are decoded."""

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError
from pillow_heif import register_heif_opener

from facegrove.errors import FacegroveError
from facegrove.faces.listing import (
    ANNOTATED_MARK,
    SUFFIXES_BY_FORMAT,
    find_files,
    image_files,
    is_image_file,
    report_passed_over,
)
from facegrove.parallel import slices

__all__ = [
    "ANNOTATED_MARK",
    "MAX_PIXELS",
    "ImageSource",
    "UnreadableImageError",
    "check_not_empty",
    "find_files",
    "image_files",
    "is_image_file",
    "longer_side",
    "read_image",
    "report_passed_over",
]

ImageSource = str | os.PathLike | BinaryIO | Image.Image | np.ndarray

MAX_PIXELS = 250_000_000  # The largest phone sensors have 200 million.
_STRIP_PIXELS = 65_536
_SENSOR_BITS = (8, 10, 12, 14, 16)
_UPRIGHTING_BY_EXIF_ORIENTATION = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

register_heif_opener()
# Pillow's own limit lies below what phones produce. It warns above this setting and refuses above twice as much.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS // 2)
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", "Corrupt EXIF data|Truncated File Read", module="PIL")  # They name no file.


class UnreadableImageError(FacegroveError):
    """The message is the reason alone, so that callers can put it beside the picture's name."""


def read_image(source: ImageSource) -> np.ndarray:
    """Give a path, open file, Pillow image or grey, RGB or RGBA array as upright RGB bytes, height × width × 3."""
    if isinstance(source, np.ndarray):
        return _array_to_rgb(source)
    with _opened(source) as image:
        is_deep_colour = image.mode in ("RGB", "RGBA") and re.search(";16[BLN]", str(getattr(image, "tile", "")))
        image.load()
        uprighting = _UPRIGHTING_BY_EXIF_ORIENTATION.get(image.getexif().get(ExifTags.Base.Orientation, 1))
        if is_deep_colour and not isinstance(source, Image.Image):
            image = _decode_deep_colour(source)
        if uprighting is not None:
            image = image.transpose(uprighting)
        # Pillow's conversion clips wide grey samples to white, so those are scaled as arrays.
        if not image.mode.startswith(("I", "F")):
            mode = "RGBA" if image.has_transparency_data else "RGB"
            image = image if image.mode == mode else image.convert(mode)
        return _array_to_rgb(_pixels(image))


def _pixels(image: Image.Image) -> np.ndarray:
    """In strips that stay in the cache: converted whole, a photo is copied three times, which outlasts decoding it."""
    first_row = np.asarray(image.crop((0, 0, image.width, 1)))
    pixels = np.empty((image.height, *first_row.shape[1:]), first_row.dtype)
    for rows in slices(image.height, max(1, _STRIP_PIXELS // max(1, image.width))):
        pixels[rows] = image.crop((0, rows.start, image.width, rows.stop))
    return pixels


def longer_side(source: ImageSource) -> int:
    """Measure a picture in pixels without decoding it."""
    if isinstance(source, np.ndarray):
        return max(source.shape[:2], default=0)
    with _opened(source) as image:
        return max(image.size)


@contextmanager
def _opened(source: str | os.PathLike | BinaryIO | Image.Image) -> Iterator[Image.Image]:
    """Read the header and check the size. Any failure, also in the caller's block, becomes a reason."""
    too_large = f"larger than the limit of {MAX_PIXELS // 1_000_000} million pixels"
    if not isinstance(source, str | os.PathLike | Image.Image) and not hasattr(source, "read"):
        raise UnreadableImageError(f"expected a path, a file, a Pillow image or an array, not {type(source).__name__}")
    try:
        with ExitStack() as stack:
            if not isinstance(source, Image.Image):
                file = stack.enter_context(_from_the_start(source))
                source = stack.enter_context(Image.open(file, formats=list(SUFFIXES_BY_FORMAT)))
            if source.width * source.height > MAX_PIXELS:
                raise UnreadableImageError(too_large)
            yield source
    except UnreadableImageError:
        raise
    except UnidentifiedImageError as error:
        raise UnreadableImageError("not a picture in a known format, or its header is damaged or truncated") from error
    except Image.DecompressionBombError as error:
        raise UnreadableImageError(too_large) from error
    except Exception as error:  # Decoders raise many kinds of error on damaged files.
        system_reason = getattr(error, "strerror", None)
        reason = system_reason.lower() if system_reason else f"damaged or truncated: {str(error).strip()}"
        raise UnreadableImageError(reason) from error


@contextmanager
def _from_the_start(source: str | os.PathLike | BinaryIO) -> Iterator[BinaryIO]:
    """A file that the caller opened stays open."""
    if isinstance(source, str | os.PathLike):
        check_not_empty(Path(source).stat().st_size)
        with Path(source).open("rb") as file:
            yield file
    else:
        check_not_empty(source.seek(0, os.SEEK_END))
        source.seek(0)
        yield source


def check_not_empty(size: int) -> None:
    if size == 0:
        raise UnreadableImageError("the file is empty")


def _decode_deep_colour(source: str | os.PathLike | BinaryIO) -> Image.Image:
    """Pillow keeps the top byte of 16-bit colour, which leaves 4 bits of a 12-bit picture. OpenCV keeps both."""
    import cv2

    with _from_the_start(source) as file:
        bgra = np.asarray(cv2.imdecode(np.frombuffer(file.read(), np.uint8), cv2.IMREAD_UNCHANGED))
    return Image.fromarray(_array_to_rgb(np.dstack([bgra[..., 2::-1], bgra[..., 3:]])))


def _array_to_rgb(array: np.ndarray) -> np.ndarray:
    pixels = array[..., None] if array.ndim == 2 else array
    if pixels.ndim != 3 or pixels.shape[2] not in (1, 3, 4) or pixels.size == 0:
        raise UnreadableImageError(f"expected grey, RGB or RGBA pixels, not an array of shape {array.shape}")
    colours = _to_bytes(pixels[..., :3])
    if pixels.shape[2] == 1:
        return np.dstack([colours] * 3)
    if pixels.shape[2] == 4:
        # What is transparent turns black, like the ground of a cut-out face.
        colours = (colours.astype(np.uint16) * _to_bytes(pixels[..., 3:]) // 255).astype(np.uint8)
    return np.ascontiguousarray(colours)


def _to_bytes(samples: np.ndarray) -> np.ndarray:
    """Scale by the narrowest usual range that holds the samples, since files do not say how many bits they use."""
    if samples.dtype == np.uint8:
        return samples
    if samples.dtype.kind not in "buif":
        raise UnreadableImageError(f"expected numbers as pixels, not {samples.dtype}")
    darkest, brightest = float(samples.min()), float(samples.max())
    if not 0 <= darkest <= brightest < 2**16:
        raise UnreadableImageError(f"pixel values must lie between 0 and 65535, not {darkest:g} and {brightest:g}")
    if samples.dtype.kind in "bf" and brightest < 2:  # Resampling overshoots 1 a little.
        return np.rint(np.minimum(samples * np.float32(255), 255)).astype(np.uint8)
    bits = next(bits for bits in _SENSOR_BITS if brightest < 2**bits)
    return (samples.astype(np.uint16) >> (bits - 8)).astype(np.uint8)
