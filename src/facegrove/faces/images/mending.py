"""Files that Pillow refuses although all their pixels are there."""

import io
import random
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

from PIL import Image, PngImagePlugin

_JPEG_START, _JPEG_END = b"\xff\xd8\xff", b"\xff\xd9"
_JPEG_SEGMENT = re.compile(rb"\xff([^\x00\x01\xd0-\xd9\xff])(..)", re.DOTALL)
_START_OF_SCAN = b"\xda"
_PNG_START, _PNG_END = b"\x89PNG\r\n\x1a\n", b"\0\0\0\0IEND\xaeB`\x82"
_PNG_NOTES = (b"eXIf", b"iCCP", b"iTXt", b"tEXt", b"zTXt")
_AVIF_BRANDS = (b"avif", b"avis", b"mif1", b"msf1")
_EXIF_ITEM = re.compile(rb"(infe(?:\x02.{7}|\x03.{9}))Exif", re.DOTALL)


def mended(file: BinaryIO) -> BinaryIO | None:
    """Give a sound copy, or None if there is nothing to mend or a part of the picture is missing."""
    file.seek(0)
    start = file.read(len(_PNG_START))
    if start.startswith(_JPEG_START):
        return _with_end_marker(start + file.read())
    if start == _PNG_START:
        return io.BytesIO(start + b"".join(_sound_chunks(file)) + _PNG_END)
    if start.endswith(b"ftyp") and file.read(4) in _AVIF_BRANDS:
        file.seek(0)
        return _without_exif(file.read())
    return None


def _without_exif(content: bytes) -> BinaryIO | None:
    """AVIF's decoder refuses invalid EXIF, but passes over an item of unknown type. A turn is stated elsewhere."""
    content, count = _EXIF_ITEM.subn(rb"\1skip", content)
    return io.BytesIO(content) if count else None


def _with_end_marker(content: bytes) -> BinaryIO | None:
    """The decoder fills in whatever is missing, so noise is offered first: only an unfinished picture takes any up."""
    content = content.removesuffix(b"\xff")
    noise = random.Random(0).randbytes(256).replace(b"\xff", b"")
    noise += b"".join(bytes([0xFF, restart_marker]) + noise for restart_marker in range(0xD0, 0xD8))
    ended, continued = (Image.open(io.BytesIO(content + tail + _JPEG_END), formats=["JPEG"]) for tail in (b"", noise))
    is_whole = _has_every_scan(ended, content) and ended.tobytes() == continued.tobytes()
    return io.BytesIO(content + _JPEG_END) if is_whole else None


def _has_every_scan(image: Image.Image, content: bytes) -> bool:
    """Each of a channel's 64 frequencies needs a scan that gives its last bit."""
    finished = position = 0
    while segment := _JPEG_SEGMENT.search(content, position):
        position = segment.start(2) + int.from_bytes(segment[2])
        if segment[1] == _START_OF_SCAN and position < len(content):
            channels, *_, first, last, bits = content[segment.end() : position]
            if not image.info.get("progressive"):
                finished += channels * 64
            elif bits & 0x0F == 0:
                finished += channels * (last - first + 1)
    return finished >= 64 * len(image.getbands())


def _sound_chunks(file: BinaryIO) -> Iterator[bytes]:
    """Leave out the notes that are damaged or too long, and the optional chunks that are never used here."""
    reader = PngImagePlugin.PngStream(file)
    while len(head := file.read(8)) == 8 and head[4:] != b"IEND":
        length, kind, start = int.from_bytes(head[:4]), head[4:], file.tell()
        if kind in (b"IHDR", b"PLTE", b"tRNS", b"IDAT"):
            yield head + file.read(length + 4)
        elif kind in _PNG_NOTES and reader.text_memory <= PngImagePlugin.MAX_TEXT_MEMORY:
            with suppress(OSError, SyntaxError, ValueError, IndexError):
                reader.crc(kind, reader.call(kind, start, length))
                file.seek(start)
                yield head + file.read(length + 4)
        file.seek(start + length + 4)
