"""Files that Pillow does not know, but that it would be wrong to call damaged."""

import os
import struct
from pathlib import Path
from typing import BinaryIO

from PIL.ExifTags import Base as Tag

from facegrove._utils.wording import counted
from facegrove.faces.images.pixels import UnreadableImageError

_SOUND_SUFFIXES = (
    *(".aac", ".ac3", ".aif", ".aiff", ".amr", ".au", ".caf", ".flac", ".m4a"),
    *(".m4b", ".mka", ".mp2", ".mp3", ".oga", ".ogg", ".opus", ".wav", ".wma"),
)
_BIG_TIFF = b"+"
_NUMBERS_BY_SAMPLE_FORMAT = {1: "integers", 2: "signed integers", 3: "floats"}


def refuse_unsupported(file: BinaryIO, path: str | None) -> None:
    """Raise the reason, if there is a better one than that the format is unknown."""
    if path and Path(path).suffix.lower() in _SOUND_SUFFIXES:
        raise UnreadableImageError("it is a sound file, so it has no video")
    try:
        kind = _kind_of_whole_tiff(file)
    except LookupError, OSError, OverflowError, SyntaxError, TypeError, ValueError, struct.error:
        return
    if kind:
        raise UnreadableImageError(f"a TIFF with {kind} is not supported: save it as a PNG")


def _kind_of_whole_tiff(file: BinaryIO) -> str | None:
    from PIL.TiffImagePlugin import COMPRESSION_INFO, ImageFileDirectory_v2

    file.seek(0)
    header = file.read(16)
    tags = ImageFileDirectory_v2(header if _BIG_TIFF in header[2:4] else header[:8])
    file.seek(tags.next)
    tags.load(file)
    starts = tags.get(Tag.TileOffsets) or tags[Tag.StripOffsets]
    lengths = tags.get(Tag.TileByteCounts) or tags[Tag.StripByteCounts]
    if not (tags[Tag.ImageWidth] and tags[Tag.ImageLength]) or starts[-1] + lengths[-1] > file.seek(0, os.SEEK_END):
        return None
    if (compression := tags.get(Tag.Compression, 1)) not in COMPRESSION_INFO:
        return f"compression number {compression:d}"
    channels, bits = tags.get(Tag.SamplesPerPixel, 1), tags[Tag.BitsPerSample][0]
    numbers = _NUMBERS_BY_SAMPLE_FORMAT.get(tags.get(Tag.SampleFormat, [1])[0], "values")
    return f"{counted(int(channels), 'channel')} of {bits:d}-bit {numbers}"
