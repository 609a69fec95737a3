"""The one place where pictures are decoded."""

import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError
from pillow_heif import register_heif_opener

from facegrove._utils.parallel import slices
from facegrove.faces.images.deep_files import deep_samples
from facegrove.faces.images.hdr import hdr_tags, tone_mapped
from facegrove.faces.images.listing import SUFFIXES_BY_FORMAT
from facegrove.faces.images.mending import mended
from facegrove.faces.images.pixels import UnreadableImageError, to_bytes, to_rgb
from facegrove.faces.images.profiles import in_srgb
from facegrove.faces.images.unsupported import refuse_unsupported

ImageSource = str | os.PathLike | BinaryIO | Image.Image | np.ndarray
Box = tuple[float, float, float, float]
"""x, y, width and height in the upright picture's pixels."""

MAX_PIXELS = 250_000_000  # The largest phone sensors have 200 million.
_STRIP_PIXELS = 65_536
_DECODING_BYTES_PER_PIXEL = 16
_LARGEST_WEBP_PIXELS = 16_383**2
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
# Pillow's own limit lies below what phones produce. Its AVIF reader stops at half of this setting.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, 2 * MAX_PIXELS)
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
# These name no file.
warnings.filterwarnings("ignore", "Corrupt EXIF data|Truncated File Read|Tag data larger than file", module="PIL")


def path_of(picture: ImageSource) -> str | None:
    return os.fspath(picture) if isinstance(picture, str | os.PathLike) else None


def read_image(source: ImageSource) -> np.ndarray:
    """Read a picture as a viewer shows it.

    Parameters
    ----------
    source : path, binary file, Pillow image or array
        An array may be grey, RGB or RGBA.

    Returns
    -------
    ndarray of shape (height, width, 3)
        Upright RGB bytes.

    Raises
    ------
    UnreadableImageError
        Its message is the reason.
    """
    return to_rgb(source) if isinstance(source, np.ndarray) else _read(source, _decode)


def longer_side(source: ImageSource) -> int:
    """Measure a picture in pixels without decoding it."""
    if isinstance(source, np.ndarray):
        return max(source.shape[:2], default=0)
    return _read(source, lambda image, _: max(image.size))


def check_not_empty(size: int) -> None:
    if size == 0:
        raise UnreadableImageError("the file is empty")


def _decode(image: Image.Image, file: BinaryIO | None) -> np.ndarray:
    samples = deep_samples(image, file) if file else None
    if samples is None:
        image.load()
    uprighting, profile = _uprighting(image), image.info.get("icc_profile")
    hdr = hdr_tags(image, file)
    # Pillow's conversion clips wide grey samples to white, so those are scaled as arrays.
    if samples is None and image.mode.startswith(("I", "F")):
        samples = _pixels(image)
    if samples is not None:
        image = Image.fromarray(to_bytes(samples))
    image = tone_mapped(image, hdr) if hdr else in_srgb(image, profile)
    if uprighting is not None:
        image = image.transpose(uprighting)
    mode = "RGBA" if image.has_transparency_data else "RGB"
    return to_rgb(_pixels(image if image.mode == mode else image.convert(mode)))


def _uprighting(image: Image.Image) -> Image.Transpose | None:
    try:
        return _UPRIGHTING_BY_EXIF_ORIENTATION.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Damaged EXIF fails in many ways, and the pixels are none the worse.
        return None


def _pixels(image: Image.Image) -> np.ndarray:
    """In strips that stay in the cache: converted whole, a photo is copied three times, which outlasts decoding it."""
    import cv2

    first = np.asarray(image.crop((0, 0, 1, 1)))
    pixels = np.empty((image.height, image.width, *first.shape[2:]), first.dtype)
    for rows in slices(image.height, max(1, _STRIP_PIXELS // max(1, image.width))):
        strip = image.crop((0, rows.start, image.width, rows.stop))
        if image.mode == "RGB" and pixels.size:  # Pillow pads these to four bytes, and is slow to drop the fourth.
            padded = np.frombuffer(strip.tobytes("raw", "RGBX"), np.uint8).reshape(strip.height, -1, 4)
            cv2.cvtColor(padded, cv2.COLOR_RGBA2RGB, dst=pixels[rows])
        else:
            pixels[rows] = strip
    return pixels


def _read[Result](
    source: str | os.PathLike | BinaryIO | Image.Image, use: Callable[[Image.Image, BinaryIO | None], Result]
) -> Result:
    """Call `use` with the opened picture and its file. Any failure becomes a reason."""
    if not isinstance(source, str | os.PathLike | Image.Image) and not hasattr(source, "read"):
        raise UnreadableImageError(f"expected a path, a file, a Pillow image or an array, not {type(source).__name__}")
    with _giving_reasons():
        if isinstance(source, Image.Image):
            _check_size(source)
            return use(source, None)
        with _from_the_start(source) as file:
            try:
                return _open(file, use)
            except (OSError, RuntimeError, SyntaxError, ValueError) as error:
                if isinstance(error, UnidentifiedImageError):
                    refuse_unsupported(file, path_of(source))
                if (copy := mended(file)) is None:
                    raise
            return _open(copy, use)


def _open[Result](file: BinaryIO, use: Callable[[Image.Image, BinaryIO], Result]) -> Result:
    n_pixels = _LARGEST_WEBP_PIXELS if _is_whole_webp(file) else 0  # Its decoder takes memory before it gives a size.
    try:
        with Image.open(file, formats=list(SUFFIXES_BY_FORMAT)) as image:
            _check_size(image)
            n_pixels = image.width * image.height
            return use(image, file)
    except Image.DecompressionBombError:
        raise
    except Exception:
        # Decoders report a lack of memory as damage. Asking for as much again raises MemoryError if that was the cause.
        np.empty((n_pixels, _DECODING_BYTES_PER_PIXEL), np.uint8)
        raise


def _is_whole_webp(file: BinaryIO) -> bool:
    head = file.read(12)
    return head[8:] == b"WEBP" and int.from_bytes(head[4:8], "little") + 8 <= file.seek(0, os.SEEK_END)


def _check_size(image: Image.Image) -> None:
    if image.width * image.height > MAX_PIXELS:
        raise Image.DecompressionBombError


@contextmanager
def _giving_reasons() -> Iterator[None]:
    try:
        yield
    except UnreadableImageError:
        raise
    except MemoryError as error:
        raise UnreadableImageError("out of memory") from error
    except UnidentifiedImageError as error:
        raise UnreadableImageError("not a picture in a known format, or its header is damaged or truncated") from error
    except Image.DecompressionBombError as error:
        raise UnreadableImageError(f"larger than the limit of {MAX_PIXELS // 1_000_000} million pixels") from error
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
