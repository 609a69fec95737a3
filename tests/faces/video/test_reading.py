import socket
import wave
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from scenes import scene, write_cut_video, write_video

from facegrove.faces.images import UnreadableImageError
from facegrove.faces.video import is_video_file, read_frames

UPRIGHT = scene((40, 20))
UNEVEN_TIMES = [0.0, 0.04, 0.05, 0.5, 0.52, 2.0, 2.1]


def difference(first, second):
    return np.abs(first.astype(int) - second).mean()


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        *((f"a.{suffix}", "libx264") for suffix in ("mp4", "MOV", "mkv", "avi", "ts", "flv", "3g2", "nut")),
        ("a.webm", "libvpx"),
        ("a.avi", "mpeg4"),
        ("a.wmv", "wmv2"),
        ("a.mpg", "mpeg2video"),
        ("a.vob", "mpeg2video"),
        ("a.ivf", "libvpx"),
    ],
)
def test_usual_formats_give_every_frame_in_time(tmp_path, name, codec):
    frames = list(read_frames(write_video(tmp_path / name, [UPRIGHT] * 8, codec=codec)))
    assert is_video_file(name)
    assert [frame.number for frame in frames] == list(range(8))
    assert np.diff([frame.time for frame in frames]) == pytest.approx([0.1] * 7)
    assert difference(frames[-1].image, UPRIGHT) < 5


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_variable_frame_rate_keeps_its_timestamps(tmp_path, name):
    path = write_video(tmp_path / name, [UPRIGHT] * 7, UNEVEN_TIMES)
    assert [frame.time for frame in read_frames(path)] == UNEVEN_TIMES
    assert [frame[:2] for frame in read_frames(path, every=0.5)] == [(0, 0), (3, 0.5), (5, 2)]


def test_every_is_not_thrown_by_rounding(tmp_path):
    path = write_video(tmp_path / "a.mp4", [UPRIGHT] * 13)
    assert [frame.number for frame in read_frames(path, every=0.1)] == list(range(13))
    assert [frame.number for frame in read_frames(path, every=0.3)] == [0, 3, 6, 9, 12]


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarters", range(4))
def test_rotation_metadata_is_honoured(tmp_path, quarters, mirrored):
    stored = np.rot90(UPRIGHT[:, ::-1] if mirrored else UPRIGHT, -quarters)
    path = write_video(
        tmp_path / "a.mp4", [stored], prepare=lambda stream: stream.set_display_rotation(90 * quarters, hflip=mirrored)
    )
    assert difference(next(read_frames(path)).image, UPRIGHT) < 5


def test_wide_pixels_are_made_square(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    path = write_video(tmp_path / "a.mp4", [UPRIGHT[:, ::2]], prepare=widen)
    assert difference(next(read_frames(path)).image, UPRIGHT) < 6


@pytest.mark.parametrize(("name", "options"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {}), ("a.avi", {})])
def test_a_cut_file_gives_its_frames_and_then_the_reason(tmp_path, name, options):
    frames = []
    with pytest.raises(UnreadableImageError, match=r"truncated after 1\.\d\d s"):
        frames.extend(read_frames(write_cut_video(tmp_path / name, **options)))
    assert 10 < len(frames) < 25


@pytest.mark.parametrize(("name", "options"), [("a.mp4", {"movflags": "faststart"}), ("a.avi", {})])
def test_a_cut_between_two_frames_is_noticed(tmp_path, name, options):
    path = write_video(tmp_path / name, [UPRIGHT] * 30, **options)
    with av.open(path) as container:
        tenth = list(container.demux())[9]
    path.write_bytes(path.read_bytes()[: tenth.pos + tenth.size])
    with pytest.raises(UnreadableImageError, match="truncated after"):
        list(read_frames(path))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_sound_that_outlasts_the_picture_is_no_damage(tmp_path, name):
    def add_sound(stream):
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 24_000), np.float32), "fltp", "mono")
        silence.sample_rate, silence.pts = 8000, 0
        sound = stream.container.add_stream("aac", rate=8000, layout="mono")
        stream.container.mux([*sound.encode(silence), *sound.encode()])

    assert len(list(read_frames(write_video(tmp_path / name, [UPRIGHT] * 3, prepare=add_sound)))) == 3


def add_cover(container, is_marked):
    cover = container.add_stream("mjpeg", rate=10, width=64, height=64, pix_fmt="yuvj420p")
    if is_marked:
        cover.disposition = av.stream.Disposition.attached_pic
    return lambda: container.mux([*cover.encode(av.VideoFrame(64, 64, "yuvj420p")), *cover.encode()])


@pytest.mark.parametrize(("name", "is_marked"), [("a.mp4", True), ("a.mkv", False)])
def test_cover_art_is_no_video(tmp_path, name, is_marked):
    with av.open(tmp_path / name, "w") as container:
        write_cover, sound = add_cover(container, is_marked), container.add_stream("aac", rate=8000, layout="mono")
        write_cover()
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        silence.sample_rate, silence.pts = 8000, 0
        container.mux([*sound.encode(silence), *sound.encode()])
    with pytest.raises(UnreadableImageError, match="holds no video"):
        next(read_frames(tmp_path / name))


@pytest.mark.parametrize(("name", "is_marked"), [("a.mp4", True), ("a.mkv", False)])
def test_a_video_behind_its_cover_art_is_read(tmp_path, name, is_marked):
    with av.open(write_video(tmp_path / "plain.mp4", [UPRIGHT] * 4)) as plain, av.open(tmp_path / name, "w") as both:
        write_cover, video = add_cover(both, is_marked), both.add_stream_from_template(plain.streams.video[0])
        write_cover()
        for packet in plain.demux():
            if packet.size:
                packet.stream = video
                both.mux(packet)
    assert [frame.image.shape for frame in read_frames(tmp_path / name)] == [UPRIGHT.shape] * 4


def test_what_is_no_video_gets_a_reason(tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.mp4").write_text("not a video")
    write_cut_video(tmp_path / "no_index.mp4")
    with wave.open(str(tmp_path / "sound.mp4"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(800))
    reasons = {"empty": "empty", "text": "known format", "no_index": "truncated", "sound": "video", "gone": "no such"}
    for name, reason in reasons.items():
        with pytest.raises(UnreadableImageError, match=reason):
            next(read_frames(tmp_path / f"{name}.mp4"))


def test_only_the_named_local_file_is_opened(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / "other.mp4", [UPRIGHT])
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n"
        Path("list.m3u8").write_text(playlist)
        Path("list.mp4").write_text(playlist)
        Path("joined.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
        for name in (url, "list.m3u8", "list.mp4", "joined.mp4", "concat:other.mp4"):
            with pytest.raises(UnreadableImageError):
                next(read_frames(name))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_name_that_looks_like_a_protocol_is_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert len(list(read_frames(write_video("take:1 笑.mp4", [UPRIGHT] * 2)))) == 2
