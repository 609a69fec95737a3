import struct
import subprocess
import sys

import cv2
import numpy as np
import pytest
import tifffile
from faces.images.icc import converted, profile
from faces.images.png import png_chunk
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


def write_tiff(folder, samples, planar, **options):
    samples, layout = (np.moveaxis(samples, 2, 0), "separate") if planar else (samples, "contig")
    tifffile.imwrite(folder / "deep.tiff", samples, photometric="rgb", planarconfig=layout, **options)
    return folder / "deep.tiff"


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
        ("HIF", "RGB", 3),
        ("avif", "RGB", 3),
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
    ("suffix", "channels"),
    [("png", [1]), ("tiff", [1]), ("pgm", [1]), ("png", [0, 1, 2]), ("tiff", [0, 1, 2]), ("ppm", [0, 1, 2])],
)
def test_sixteen_bit_files_keep_their_tones(tmp_path, picture, suffix, channels, white):
    deep = np.rint(picture[..., channels] * (white / 255)).astype(np.uint16)
    cv2.imwrite(str(tmp_path / f"deep.{suffix}"), deep[..., ::-1])
    assert (
        difference(read_image(tmp_path / f"deep.{suffix}"), np.broadcast_to(picture[..., channels], (64, 96, 3))) == 0
    )


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize("suffix", ["jpg", "png", "tiff", "webp", "heic", "avif"])
def test_exif_orientation_is_undone(tmp_path, picture, suffix, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    path = tmp_path / f"turned.{suffix}"
    Image.fromarray(STORED[orientation](picture)).save(path, exif=exif.tobytes())
    assert difference(read_image(path), picture) < 6


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize("planar", [False, True])
def test_sixteen_bit_colour_is_turned_once(tmp_path, picture, orientation, planar):
    tag = (ExifTags.Base.Orientation, "H", 1, orientation)
    path = write_tiff(tmp_path, STORED[orientation](picture) * np.uint16(16), planar, extratags=[tag])
    assert difference(read_image(path), picture) == 0


@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(16), np.uint16(257)])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"byteorder": ">", "rowsperstrip": 7},
        {"compression": "zlib", "predictor": True, "rowsperstrip": 7},
        {"compression": "zlib", "byteorder": ">"},
        {"tile": (48, 32)},
        {"tile": (48, 32), "compression": "zlib"},
        {"bigtiff": True},
    ],
    ids=str,
)
def test_any_layout_of_a_tiff_gives_the_picture(tmp_path, picture, planar, scale, options):
    assert difference(read_image(write_tiff(tmp_path, picture * scale, planar, **options)), picture) == 0


@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize(("meaning", "value"), [("unassalpha", 65535), ("unspecified", 0)])
def test_a_fourth_deep_channel_is_opacity_only_if_the_file_says_so(tmp_path, picture, planar, meaning, value):
    samples = np.dstack([picture * np.uint16(16), np.full(picture.shape[:2], value, np.uint16)])
    assert (
        difference(
            read_image(write_tiff(tmp_path, samples, planar, extrasamples=[meaning], compression="zlib")), picture
        )
        == 0
    )


@pytest.mark.parametrize("options", [{}, {"compression": "zlib"}, {"byteorder": ">"}], ids=str)
@pytest.mark.parametrize(
    ("white", "scale"),
    [
        (255, np.uint8(1)),
        (4095, np.uint16(16)),
        (65535, np.uint16(16)),
        (65535, np.uint16(257)),
        (1, np.float32(1 / 255)),
    ],
)
def test_a_tiff_whose_zero_is_white_is_no_negative(tmp_path, picture, white, scale, options):
    tifffile.imwrite(tmp_path / "a.tiff", white - picture[..., 1] * scale, photometric="miniswhite", **options)
    assert difference(read_image(tmp_path / "a.tiff"), picture[..., [1, 1, 1]]) == 0


def test_a_truncated_planar_tiff_is_unreadable(tmp_path, picture):
    path = write_tiff(tmp_path, picture * np.uint16(16), planar=True)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(UnreadableImageError, match="truncated"):
        read_image(path)


@pytest.mark.parametrize(
    ("place", "value"),
    [
        (np.s_[3, 3], 65535),
        (np.s_[3:6, 3:6], 9000),
        (np.s_[:, 40], 30000),
        (np.s_[:30], 65535),
        (np.s_[::30, ::30], 1024),
    ],
    ids=["pixel", "cluster", "column", "caption", "scattered"],
)
@pytest.mark.parametrize("channels", [1, [0, 1, 2]])
def test_outliers_do_not_darken_a_deep_picture(tmp_path, portrait, place, value, channels):
    expected = portrait[..., channels].copy()
    deep = expected * np.uint16(4)
    deep[place], expected[place] = value, 255
    cv2.imwrite(str(tmp_path / "deep.png"), np.atleast_3d(deep)[..., ::-1])
    assert difference(read_image(tmp_path / "deep.png"), read_image(expected)) == 0


@pytest.mark.parametrize(("value", "shown"), [(np.nan, 0), (-0.1, 0), (np.inf, 255), (1e9, 255), (300, 255)])
@pytest.mark.parametrize("white", [1, 255])
def test_a_stray_float_does_not_change_the_rest(picture, white, value, shown):
    samples = picture * (white / 255)
    samples[5, 5], picture[5, 5] = value, shown
    assert difference(read_image(samples), picture) == 0


def test_a_small_face_in_the_dark_is_no_outlier(picture):
    night = np.zeros((1000, 1000, 3), np.uint8)
    night[101:165, 203:299] = picture
    assert difference(read_image(night * np.uint16(257)), night) == 0


@pytest.mark.parametrize("suffix", ["png", "tiff", "webp", "jpg", "heic", "avif"])
@pytest.mark.parametrize(("space", "gamma"), [("ProPhoto", 1.8), ("sRGB", 1.0)])
def test_a_profile_that_changes_the_tones_is_undone(tmp_path, picture, suffix, space, gamma):
    icc, path = profile(space, gamma), tmp_path / f"a.{suffix}"
    Image.fromarray(converted(picture, icc)).save(
        path, icc_profile=icc, **({} if suffix == "tiff" else {"quality": 100})
    )
    assert difference(read_image(path), picture) < 4 < difference(converted(picture, icc), picture) / 3


def test_profiles_serve_grey_deep_and_transparent_pictures(tmp_path, picture):
    grey, icc = picture[..., [1, 1, 1]], profile(None, 1.0)
    Image.fromarray(converted(grey, icc) * np.uint16(257)).save(tmp_path / "grey.png", icc_profile=icc)
    assert difference(read_image(tmp_path / "grey.png"), grey) < 1

    icc, opacity = profile("ProPhoto", 1.8), np.full(picture.shape[:2], 255, np.uint8)
    opacity[:20] = 0
    samples = np.dstack([converted(picture, icc), opacity]) * np.uint16(257)
    picture[:20] = 0
    assert difference(read_image(write_tiff(tmp_path, samples, False, iccprofile=icc)), picture) < 1


@pytest.mark.parametrize(
    "icc",
    [profile("sRGB", None), profile("Display P3", None), profile("Adobe RGB", 2.2), profile(None, 1.0), b"junk"],
    ids=len,
)
def test_a_profile_that_is_slight_unfitting_or_damaged_is_ignored(tmp_path, picture, icc):
    Image.fromarray(picture).save(tmp_path / "a.png", icc_profile=icc)
    assert difference(read_image(tmp_path / "a.png"), picture) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on the address space")
@pytest.mark.parametrize(
    ("name", "options"),
    [("a.jpg", {"progressive": True}), ("a.webp", {"method": 0}), ("a.heic", {"enc_params": {"preset": "ultrafast"}})],
)
def test_a_lack_of_memory_is_not_called_damage(tmp_path, name, options):
    Image.new("RGB", (3000, 3000)).save(tmp_path / name, **options)
    script = """
import resource, sys
from facegrove.faces.images import UnreadableImageError, read_image
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
for megabytes in 10, 25, 45:
    resource.setrlimit(resource.RLIMIT_AS, (used + megabytes * 2**20, -1))
    try:
        read_image(sys.argv[1])
    except UnreadableImageError as error:
        print(error)
"""
    result = subprocess.run([sys.executable, "-c", script, tmp_path / name], capture_output=True, text=True)
    assert result.stdout.splitlines() == ["out of memory"] * 3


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
@pytest.mark.parametrize("suffix", ["jpg", "png", "tiff", "bmp", "webp", "heic", "avif", "ppm"])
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
