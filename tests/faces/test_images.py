import struct
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image

from facegrove.faces.images import UnreadableImageError, is_image_file, longer_side, read_image

# How a camera stores the upright picture under each EXIF orientation.
STORED = {
    1: lambda pixels: pixels,
    2: np.fliplr,
    3: lambda pixels: np.rot90(pixels, 2),
    4: np.flipud,
    5: lambda pixels: pixels.swapaxes(0, 1),
    6: np.rot90,
    7: lambda pixels: np.rot90(pixels, 2).swapaxes(0, 1),
    8: lambda pixels: np.rot90(pixels, -1),
}


@pytest.fixture
def picture(portrait):
    return portrait[80:144, 80:176].copy()


def difference(first, second):
    assert first.shape == second.shape and first.dtype == np.uint8
    return np.abs(first.astype(int) - second).mean()


def png_chunk(kind, content):
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))


@pytest.mark.parametrize(
    ("suffix", "mode", "tolerance"),
    [
        ("png", "RGB", 0),
        ("png", "RGBA", 0),
        ("bmp", "RGB", 0),
        ("ppm", "RGB", 0),
        ("tiff", "CMYK", 0),
        ("jpg", "RGB", 3),
        ("jpg", "CMYK", 3),
        ("webp", "RGB", 3),
        ("heic", "RGB", 3),
    ],
)
def test_colour_formats_give_the_same_pixels(tmp_path, picture, suffix, mode, tolerance):
    path = tmp_path / f"visage é 顔.{suffix}"
    Image.fromarray(picture).convert(mode).save(path, **({"quality": 95} if tolerance else {}))
    assert is_image_file(path)
    assert difference(read_image(path), picture) <= tolerance
    assert longer_side(path) == 96


@pytest.mark.parametrize(("suffix", "mode"), [("pgm", "L"), ("png", "LA"), ("tiff", "P"), ("gif", "P")])
def test_grey_formats_give_the_same_pixels(tmp_path, picture, suffix, mode):
    Image.fromarray(picture[..., 1]).convert(mode).save(tmp_path / f"grey.{suffix}")
    assert difference(read_image(str(tmp_path / f"grey.{suffix}")), picture[..., [1, 1, 1]]) == 0


@pytest.mark.parametrize("white", [1023, 4095, 65535])
@pytest.mark.parametrize(
    ("suffix", "channels"), [("png", [1]), ("tiff", [1]), ("pgm", [1]), ("png", [0, 1, 2]), ("tiff", [0, 1, 2])]
)
def test_sixteen_bit_files_keep_their_tones(tmp_path, picture, suffix, channels, white):
    deep = np.rint(picture[..., channels] * (white / 255)).astype(np.uint16)
    cv2.imwrite(str(tmp_path / f"deep.{suffix}"), deep[..., ::-1])
    assert (
        difference(read_image(tmp_path / f"deep.{suffix}"), np.broadcast_to(picture[..., channels], (64, 96, 3))) == 0
    )


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize("suffix", ["jpg", "png", "tiff", "webp", "heic"])
def test_exif_orientation_is_undone(tmp_path, picture, suffix, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    path = tmp_path / f"turned.{suffix}"
    Image.fromarray(STORED[orientation](picture)).save(path, exif=exif.tobytes())
    assert difference(read_image(path), picture) < 6


@pytest.mark.parametrize("orientation", STORED)
def test_sixteen_bit_colour_is_turned_once(tmp_path, picture, orientation):
    tag = (ExifTags.Base.Orientation, "H", 1, orientation)
    tifffile.imwrite(tmp_path / "deep.tiff", STORED[orientation](picture) * np.uint16(16), extratags=[tag])
    assert difference(read_image(tmp_path / "deep.tiff"), picture) == 0


def test_images_and_arrays_are_accepted(picture):
    opaque = np.dstack([picture, np.full(picture.shape[:2], 255, np.uint8)])
    for source in (
        Image.fromarray(picture),
        picture,
        picture / 255,
        picture.astype(float),
        picture.astype(int),
        opaque,
    ):
        assert difference(read_image(source), picture) == 0
    assert read_image(picture[..., 0]).shape == picture.shape
    assert read_image(picture[::-1, ::2]).flags.c_contiguous


def test_transparent_pixels_are_black():
    assert read_image(np.array([[[9, 99, 199, 0], [9, 99, 199, 255]]], np.uint8)).tolist() == [
        [[0, 0, 0], [9, 99, 199]]
    ]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (np.zeros(5), "shape"),
        (np.zeros((3, 48, 48)), "shape"),
        (np.zeros((0, 4, 3)), "shape"),
        (np.full((4, 4), np.nan), "between 0 and 65535"),
        (np.full((4, 4), -1.0), "between 0 and 65535"),
        (np.full((4, 4), "a"), "numbers"),
        (b"bytes", "not bytes"),
    ],
)
def test_other_objects_are_refused(source, reason):
    with pytest.raises(UnreadableImageError, match=reason):
        read_image(source)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("suffix", ["jpg", "png", "tiff", "bmp", "webp", "heic", "ppm"])
def test_truncated_files_are_unreadable(tmp_path, picture, suffix):
    path = tmp_path / f"cut.{suffix}"
    Image.fromarray(picture).save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 4 // 5])
    with pytest.raises(UnreadableImageError, match="truncated"):
        read_image(path)


@pytest.mark.parametrize(("content", "reason"), [(b"", "empty"), (b"words", "known format"), (None, "no such file")])
def test_the_reason_is_given_without_the_path(tmp_path, content, reason):
    path = tmp_path / "holiday.jpg"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(UnreadableImageError, match=reason) as caught:
        read_image(path)
    assert "holiday" not in str(caught.value)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_the_pixel_limit_is_read_from_the_header(tmp_path):
    def header_only(width, height):
        header = png_chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
        (tmp_path / "vast.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + png_chunk(b"IDAT", b""))
        return tmp_path / "vast.png"

    assert longer_side(header_only(16320, 12240)) == 16320
    with pytest.raises(UnreadableImageError, match="250 million pixels"):
        read_image(header_only(16000, 16000))
