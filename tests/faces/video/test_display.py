from fractions import Fraction

import av
import numpy as np
import pytest
from av.bitstream import BitStreamFilterContext
from scenes import scene, write_joined_video, write_video

from facegrove.faces.video import read_frames

UPRIGHT = scene((40, 20))
TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])  # BT.2087


def difference(first, second):
    assert first.shape == second.shape
    return np.abs(first.astype(int) - second).mean()


def setting(**values):
    return lambda stream: [setattr(stream.codec_context, name, value) for name, value in values.items()]


def test_each_frame_has_its_own_size_pixel_shape_and_format(tmp_path):
    portrait = scene((20, 90), size=(160, 320))
    path = write_joined_video(
        tmp_path / "a.ts",
        {"images": [UPRIGHT] * 5},
        {"images": [portrait] * 5},
        {"images": [UPRIGHT[:, ::2]] * 5, "prepare": setting(sample_aspect_ratio=Fraction(2))},
        {"images": [UPRIGHT] * 5, "prepare": setting(pix_fmt="yuv444p10le")},
    )
    for frame, shown in zip(read_frames(path), [UPRIGHT] * 5 + [portrait] * 5 + [UPRIGHT] * 10, strict=True):
        assert difference(frame.image, shown) < 6


def test_a_rotation_that_starts_in_mid_stream_is_honoured(tmp_path):
    plain = write_video(tmp_path / "plain.h264", [UPRIGHT] * 4).read_bytes()
    with av.open(write_video(tmp_path / "turned.h264", [np.rot90(UPRIGHT, -1)] * 4)) as container:
        tag = BitStreamFilterContext("h264_metadata=display_orientation=insert:rotate=90", container.streams.video[0])
        turned = b"".join(bytes(tagged) for packet in container.demux() if packet.size for tagged in tag.filter(packet))
    (tmp_path / "a.h264").write_bytes(plain + turned + plain)
    assert [difference(frame.image, UPRIGHT) < 5 for frame in read_frames(tmp_path / "a.h264")] == [True] * 12


def test_an_interlaced_frame_shows_one_moment(tmp_path):
    woven = UPRIGHT.copy()
    woven[1::2] = scene((70, 20))[1::2]
    path = write_video(tmp_path / "a.mp4", [woven], prepare=lambda it: it.codec_context.options.update(flags="+ildct"))
    assert difference(next(read_frames(path)).image, UPRIGHT) < difference(woven, UPRIGHT) / 2


def pq(nits):
    power = (nits / 10_000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def hlg(nits):
    light = (nits / 1000) ** (1 / 1.2)
    logarithmic = 0.17883277 * np.log(np.maximum(12 * light, 1) - 0.28466892) + 0.55991073
    return np.where(light <= 1 / 12, np.sqrt(3 * light), logarithmic)


def ycbcr(signal):
    luma = signal @ (0.2627, 0.6780, 0.0593)
    return luma, (signal[..., 2] - luma) / 1.8814, (signal[..., 0] - luma) / 1.4746


def constant_luminance(light):
    luma = (light @ (0.2627, 0.6780, 0.0593)) ** (1 / 2.4)
    blue, red = light[..., 2] ** (1 / 2.4) - luma, light[..., 0] ** (1 / 2.4) - luma
    return luma, blue / np.where(blue < 0, 1.9404, 1.5816), red / np.where(red < 0, 1.7184, 0.9936)


def write_planes(path, planes, is_full, **tags):
    luma, *chroma = planes
    gain, chroma_gain, black = (1023, 1023, 0) if is_full else (876, 896, 64)
    words = np.rint([black + gain * luma, *(512 + chroma_gain * plane for plane in chroma)]).astype("<u2")
    frame = av.VideoFrame(*luma.shape[::-1], "yuv444p10le")
    for plane, values in zip(frame.planes, words, strict=True):
        plane.update(values)
    with av.open(path, "w") as container:
        stream = container.add_stream("ffv1", rate=10, width=frame.width, height=frame.height, pix_fmt="yuv444p10le")
        for name, value in {**tags, "color_range": 1 + is_full}.items():
            setattr(stream.codec_context, name, value)
            setattr(frame, name, value)
        container.mux([*stream.encode(frame), *stream.encode()])
    return path


SIGNAL = UPRIGHT / 255
WIDE = SIGNAL**2.4 @ TO_BT2020.T
ENCODINGS = {
    "pq": (ycbcr(pq(203 * WIDE)), 9, 16, 9),
    "hlg": (ycbcr(hlg(203 * WIDE)), 9, 18, 9),
    "bt2020": (ycbcr(WIDE ** (1 / 2.4)), 9, 14, 9),
    "bt2020c": (constant_luminance(WIDE), 10, 14, 9),
    "from_primaries": (ycbcr(WIDE ** (1 / 2.4)), 12, 14, 9),
    "ycgco": ([SIGNAL @ row for row in ((0.25, 0.5, 0.25), (-0.25, 0.5, -0.25), (0.5, 0, -0.5))], 8, 1, 1),
}


@pytest.mark.parametrize("is_full", [False, True])
@pytest.mark.parametrize("name", ENCODINGS)
def test_any_colour_encoding_shows_the_same_scene(tmp_path, name, is_full):
    planes, matrix, curve, primaries = ENCODINGS[name]
    tags = {"colorspace": matrix, "color_trc": curve, "color_primaries": primaries}
    image = next(read_frames(write_planes(tmp_path / "a.mkv", planes, is_full, **tags))).image
    assert difference(image[20:140, 40:160], UPRIGHT[20:140, 40:160]) < 2.5


@pytest.mark.parametrize(("white", "lamp"), [(1000, 0), (203, 4000)])
def test_neither_a_bright_grade_nor_a_lamp_spoils_an_hdr_face(tmp_path, white, lamp):
    nits = white * WIDE
    nits[:20, -40:] = lamp
    path = write_planes(tmp_path / "a.mkv", ycbcr(pq(nits)), False, colorspace=9, color_trc=16, color_primaries=9)
    assert difference(next(read_frames(path)).image[20:140, 40:160], UPRIGHT[20:140, 40:160]) < 20
