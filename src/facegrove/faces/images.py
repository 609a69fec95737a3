"""The one place where pictures are found on disk and decoded."""

import os
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from facegrove.errors import FacegroveError

ImageSource = str | os.PathLike | Image.Image | np.ndarray

MAX_PIXELS = 250_000_000  # The largest phone sensors have 200 million.

_SUFFIXES_BY_FORMAT = {
    "JPEG": (".jpg", ".jpeg", ".jpe", ".jfif"),
    "PNG": (".png",),
    "TIFF": (".tif", ".tiff"),
    "BMP": (".bmp",),
    "GIF": (".gif",),
    "WEBP": (".webp",),
    "HEIF": (".heic", ".heif"),
    "PPM": (".pgm", ".ppm", ".pnm"),
}
_SUFFIXES = {suffix for suffixes in _SUFFIXES_BY_FORMAT.values() for suffix in suffixes}
_SENSOR_BITS = (8, 10, 12, 14, 16)

register_heif_opener()
# Pillow's own guard lies below what phones produce.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


class UnreadableImageError(FacegroveError):
    """The message is the reason alone, so that callers can put it beside the picture's name."""


def is_image_file(path: str | os.PathLike) -> bool:
    """Judge by the name alone. Hidden files, such as the `._photo.jpg` that macOS leaves, are not pictures."""
    path = Path(path)
    return path.suffix.lower() in _SUFFIXES and not path.name.startswith(".")


def image_files(folder: str | os.PathLike) -> list[Path]:
    """List the pictures at any depth under a folder, sorted. Links are followed, except back to a parent."""
    return sorted(_walk(Path(folder), frozenset()))


def _walk(folder: Path, parents: frozenset[Path]) -> list[Path]:
    try:
        real_folder = folder.resolve()
        if real_folder in parents:
            return []
        with os.scandir(folder) as entries:
            is_folder = {entry.name: entry.is_dir() for entry in entries}
    except OSError as error:
        raise FacegroveError(f"Cannot read {folder}: {error.strerror}.") from error
    found = []
    for name in is_folder:
        if not is_folder[name]:
            if is_image_file(name):
                found.append(folder / name)
        elif not name.startswith(".") and name != "__MACOSX":
            found += _walk(folder / name, parents | {real_folder})
    return found


def read_image(source: ImageSource) -> np.ndarray:
    """Give a file, a Pillow image or a grey, RGB or RGBA array as upright RGB bytes, height × width × 3."""
    if isinstance(source, np.ndarray):
        return _array_to_rgb(source)
    if not isinstance(source, str | os.PathLike | Image.Image):
        raise UnreadableImageError(f"expected a path, a Pillow image or an array, not {type(source).__name__}")
    try:
        if isinstance(source, Image.Image):
            return _decode(source)
        if Path(source).stat().st_size == 0:
            raise UnreadableImageError("the file is empty")
        with Path(source).open("rb") as file, Image.open(file, formats=list(_SUFFIXES_BY_FORMAT)) as image:
            return _decode(image)
    except UnreadableImageError:
        raise
    except UnidentifiedImageError as error:
        raise UnreadableImageError("not a picture in a known format, or its header is damaged") from error
    except Image.DecompressionBombError as error:
        raise _too_large() from error
    except Exception as error:  # Decoders raise many kinds of error on damaged files.
        system_reason = getattr(error, "strerror", None)
        reason = system_reason.lower() if system_reason else f"damaged or truncated ({str(error).strip()})"
        raise UnreadableImageError(reason) from error


def _too_large() -> UnreadableImageError:
    return UnreadableImageError(f"larger than the limit of {MAX_PIXELS // 1_000_000} million pixels")


def _decode(image: Image.Image) -> np.ndarray:
    if image.width * image.height > MAX_PIXELS:
        raise _too_large()
    image.load()
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    # Pillow's conversion clips wide samples to white, so those are scaled as arrays.
    if not image.mode.startswith(("I", "F")):
        mode = "RGBA" if image.has_transparency_data else "RGB"
        image = image if image.mode == mode else image.convert(mode)
    return _array_to_rgb(np.asarray(image))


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
    if samples.dtype.kind in "bf" and brightest <= 1:
        return np.rint(samples * np.float32(255)).astype(np.uint8)
    bits = next(bits for bits in _SENSOR_BITS if brightest < 2**bits)
    return (samples.astype(np.uint16) >> (bits - 8)).astype(np.uint8)
