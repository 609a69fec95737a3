import io
import zlib

import numpy as np
import pytest
from faces.images.png import png_chunk
from PIL import ExifTags, Image, ImageFile

from facegrove.faces.images import UnreadableImageError, longer_side, read_image

JPEG_KINDS = [
    {},
    {"quality": 100, "subsampling": 0},
    {"progressive": True},
    {"restart_marker_rows": 1},
    {"progressive": True, "restart_marker_blocks": 2},
]
XMP = b"<x>" + b"a" * 1_200_000 + b"</x>"


@pytest.fixture
def picture(portrait):
    return portrait[100:132, 90:138]


def encoded(pixels, kind, mode="RGB", **options):
    file = io.BytesIO()
    Image.fromarray(pixels).convert(mode).save(file, kind, **options)
    return file.getvalue()


def read(content):
    return read_image(io.BytesIO(content))


@pytest.mark.parametrize("options", JPEG_KINDS, ids=str)
@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
@pytest.mark.parametrize("missing", [1, 2])
def test_a_jpeg_needs_no_end_marker(portrait, options, mode, missing):
    whole = encoded(portrait, "JPEG", mode, **options)
    np.testing.assert_array_equal(read(whole[:-missing]), read(whole))
    assert not ImageFile.LOAD_TRUNCATED_IMAGES


@pytest.mark.parametrize("options", JPEG_KINDS, ids=str)
def test_a_jpeg_that_lacks_any_more_is_refused(picture, options):
    whole = encoded(picture, "JPEG", comment=encoded(picture, "JPEG"), **options)  # As a thumbnail lies in EXIF.
    for length in range(whole.index(b"\xff\xd9"), len(whole) - 3):
        with pytest.raises(UnreadableImageError, match="truncated"):
            read(whole[:length])


@pytest.mark.parametrize("kind", ["PNG", "WEBP", "JPEG"])
@pytest.mark.parametrize("exif", [b"garbage!", b"II", b"MM\0*\xff\xff\xff\xff", b"II*\0\x08\0\0\0\xff\xff\x12\x01"])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_bad_exif_is_ignored(picture, kind, exif):
    np.testing.assert_array_equal(read(encoded(picture, kind, exif=b"Exif\0\0" + exif)), read(encoded(picture, kind)))


@pytest.mark.parametrize(
    "chunk",
    [
        png_chunk(b"iTXt", b"XML:com.adobe.xmp\0\1\0\0\0" + zlib.compress(XMP)),
        png_chunk(b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + XMP),
        png_chunk(b"zTXt", b"Raw profile type xmp\0\0" + zlib.compress(XMP)),
        png_chunk(b"iCCP", b"name\0\0" + zlib.compress(XMP)),
        png_chunk(b"iCCP", b"name\0\7"),
        png_chunk(b"tEXt", b"Comment\0words")[:-4] + b"oops",
        png_chunk(b"pHYs", b"\0"),
    ],
    ids=lambda chunk: chunk[4:8].decode(),
)
@pytest.mark.parametrize("place", [33, -12], ids=["before the pixels", "after them"])
def test_a_png_is_read_upright_whatever_else_it_carries(picture, chunk, place):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    plain = encoded(np.rot90(picture), "PNG", exif=exif)
    content = plain[:place] + chunk + plain[place:]
    np.testing.assert_array_equal(read(content), picture)
    assert longer_side(io.BytesIO(content)) == 48


@pytest.mark.parametrize("header", [b"\0\0\0\x06Exif\0\0XXXX", b"\0\0\0\x01Exif\0\0MM\0*"])
def test_an_avif_with_invalid_exif_is_read_and_turned(picture, header):
    exif = Image.Exif()
    exif.update({ExifTags.Base.Make: "a camera", ExifTags.Base.Orientation: 6})
    sound = encoded(picture, "AVIF", exif=exif)
    spoilt = sound.replace(b"\0\0\0\x06Exif\0\0MM\0*", header)
    assert spoilt != sound and read(sound).shape == (48, 32, 3)
    assert np.array_equal(read(spoilt), read(sound))
    with pytest.raises(UnreadableImageError, match="damaged or truncated"):
        read(spoilt[:-20])
