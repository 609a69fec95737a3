"""Files of more than 8 bits a sample that Pillow would misread.

Of colour it keeps only the top byte, which leaves 4 bits of a 12-bit picture. Of grey it gives the negative where zero
is white.
"""

import io
import re
from typing import Any, BinaryIO

import numpy as np
from PIL import Image
from PIL.ExifTags import Base as Tag

from facegrove.faces.images.pixels import UnreadableImageError, inverted

_WHITE_IS_ZERO, _BLACK_IS_ZERO = 0, 1
_SEPARATE_PLANES = 2
_TAGS_OF_EVERY_PLANE = (
    Tag.ImageWidth,
    Tag.ImageLength,
    Tag.Compression,
    Tag.Predictor,
    Tag.RowsPerStrip,
    Tag.TileWidth,
    Tag.TileLength,
    Tag.Orientation,
)
_HEADER_BYTES = 8


def deep_samples(image: Image.Image, file: BinaryIO) -> np.ndarray | None:
    """Give the samples of such a file, which must not have been loaded yet, or None for any other."""
    tags: Any = getattr(image, "tag_v2", {})
    if image.mode.startswith(("I", "F")) and tags.get(Tag.PhotometricInterpretation) == _WHITE_IS_ZERO:
        return inverted(np.asarray(image))
    if image.mode not in ("RGB", "RGBA") or not _is_deep(image):
        return None
    file.seek(0)
    content, channels = file.read(), range(len(image.mode))
    if tags.get(Tag.PlanarConfiguration) == _SEPARATE_PLANES:
        samples = np.dstack([_plane(tags, content, channel) for channel in channels])
        image.getexif().pop(Tag.Orientation, None)  # Each plane was turned as it was loaded.
        return samples
    import cv2

    image.load()  # OpenCV would give no reason for a damaged file.
    bgra = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)
    if bgra is None:
        raise UnreadableImageError("16-bit colour with this compression cannot be decoded")
    return bgra[..., [2, 1, 0, 3][: len(channels)]]


def _is_deep(image: Image.Image) -> bool:
    if tags := getattr(image, "tag_v2", None):
        return 16 in tags.get(Tag.BitsPerSample, ())
    if image.format == "PPM":  # The decoder's last argument is the greatest value, unless that is 255.
        return any(tile.codec_name != "raw" and tile.args[-1] > 255 for tile in getattr(image, "tile", ()))
    return bool(re.search(";16[BLN]", str(getattr(image, "tile", ""))))


def _plane(tags: Any, content: bytes, channel: int) -> np.ndarray:
    """Neither Pillow nor OpenCV joins deep planes, but a new header makes each a grey picture that Pillow reads."""
    from PIL import TiffImagePlugin, TiffTags

    grey = TiffImagePlugin.ImageFileDirectory_v2(prefix=tags.prefix)
    grey.update({tag: tags[tag] for tag in _TAGS_OF_EVERY_PLANE if tag in tags})
    grey.update({Tag.BitsPerSample: 16, Tag.PhotometricInterpretation: _BLACK_IS_ZERO})
    is_tiled = Tag.TileOffsets in tags
    for tag in (Tag.TileOffsets, Tag.TileByteCounts) if is_tiled else (Tag.StripOffsets, Tag.StripByteCounts):
        pieces = len(tags[tag]) // tags[Tag.SamplesPerPixel]
        grey.tagtype[tag], grey[tag] = TiffTags.LONG, tags[tag][channel * pieces : (channel + 1) * pieces]
    if is_tiled:  # Pillow moves the offsets of strips past the new header by itself.
        shift = _HEADER_BYTES + len(grey.tobytes(_HEADER_BYTES))
        grey[Tag.TileOffsets] = tuple(offset + shift for offset in grey[Tag.TileOffsets])
    file = io.BytesIO()
    grey.save(file)
    file.write(content)
    return np.asarray(Image.open(file, formats=["TIFF"]))
