import av
import numpy as np
import pytest
from scenes import scene, write_joined_video, write_video

from facegrove.faces.images import UnreadableImageError
from facegrove.faces.video import Frame, Gap, read_frames

TRANSPORT_PACKET = 188
STILL = [scene((40, 20))] * 10


def write_busy_video(path, codec="libx264", **options):
    """Forty frames in groups of ten. Noise makes each one longer than a transport packet."""
    images = [scene((40 + number, 20)) for number in range(40)]
    for seed, image in enumerate(images):
        image[:, 280:] = np.random.default_rng(seed).integers(0, 256, (160, 40, 1))

    def prepare(stream):
        stream.codec_context.gop_size = 10

    return write_video(path, images, codec=codec, prepare=prepare, **options)


def packets_of(path):
    with av.open(path) as container:
        return [(packet.pos, packet.size) for packet in container.demux() if packet.size]


def splice(path, start, length, filler=b""):
    whole = path.read_bytes()
    path.write_bytes(whole[:start] + filler + whole[start + length :])


def read(path, every=0):
    items = list(read_frames(path, every))
    return [item for item in items if isinstance(item, Frame)], [item for item in items if isinstance(item, Gap)]


def test_joined_streams_give_every_frame_and_no_gap(tmp_path):
    later = {"images": STILL, "times": [500 + number / 10 for number in range(10)]}
    renumbered = {"images": STILL, "mpegts_start_pid": "512"}
    path = write_joined_video(tmp_path / "a.ts", later, {"images": STILL}, {"images": STILL}, renumbered)
    frames, gaps = read(path)
    assert gaps == []
    assert np.diff([frame.time for frame in frames]) == pytest.approx([0.1] * 39, abs=1e-4)
    assert [frame.number for frame in read(path, every=0.5)[0]] == list(range(0, 40, 5))


@pytest.mark.parametrize("codec", ["libx264", "libx265", "mpeg2video"])
def test_a_lost_transport_packet_costs_no_frame_and_is_placed(tmp_path, codec):
    path = write_busy_video(tmp_path / "a.ts", codec)
    healthy, _ = read(path)
    splice(path, packets_of(path)[14][0] + 2 * TRANSPORT_PACKET, TRANSPORT_PACKET)
    frames, [gap] = read(path)
    assert [frame.time for frame in frames] == [frame.time for frame in healthy]
    assert gap.time == pytest.approx(healthy[14].time, abs=0.35)
    assert gap.reason == f"damaged at {gap.time:.2f} s"


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.ts", "mpeg2video", {}),
        ("a.mp4", "libx264", {}),
        ("a.mkv", "libx264", {"cluster_time_limit": "200"}),
        ("a.webm", "libvpx", {"cluster_time_limit": "200"}),
        ("a.flv", "flv", {}),
    ],
)
def test_each_wiped_stretch_gets_a_gap_and_reading_goes_on(tmp_path, name, codec, options):
    path = write_busy_video(tmp_path / name, codec, **options)
    healthy, packets = read(path)[0], packets_of(path)
    for first in (7, 27):
        start, end = packets[first][0] - 4, packets[first + 2][0] - 20
        splice(path, start, end - start, bytes(end - start))
    frames, gaps = read(path)
    assert 30 <= len(frames) < 40
    assert frames[-1].time == healthy[-1].time
    times = np.array([gap.time - healthy[0].time for gap in gaps if "lost between" in gap.reason])
    assert {(abs(time - 0.75) < 0.4, abs(time - 2.75) < 0.4) for time in times} == {(True, False), (False, True)}


def test_a_stream_that_starts_after_its_key_frame_says_so(tmp_path):
    path = write_busy_video(tmp_path / "a.ts")
    packets = packets_of(path)
    splice(path, packets[0][0], packets[3][0] - packets[0][0])
    frames, [gap] = read(path)
    assert (len(frames), gap.reason) == (30, f"damaged up to {frames[0].time:.2f} s")


def test_an_avi_that_closed_up_over_a_lost_frame_says_where(tmp_path):
    path = write_busy_video(tmp_path / "a.avi", "mpeg4")
    splice(path, packets_of(path)[15][0] - 8, 8, bytes(8))
    with pytest.raises(UnreadableImageError, match=r"lost near 1\.50 s"):
        read(path)


@pytest.mark.parametrize(("name", "options"), [("a.ts", {}), ("a.mp4", {"movflags": "faststart"})])
def test_a_cut_in_the_last_frame_is_noticed(tmp_path, name, options):
    path = write_busy_video(tmp_path / name, **options)
    path.write_bytes(path.read_bytes()[: packets_of(path)[-1][0] + 1])
    with pytest.raises(UnreadableImageError, match="truncated after"):
        read(path)


@pytest.mark.parametrize("name", ["a.ts", "a.mp4", "a.mkv", "a.flv", "a.nut"])
def test_pauses_in_a_healthy_video_are_no_gaps(tmp_path, name):
    frames, gaps = read(write_video(tmp_path / name, STILL, [0, 0.1, 0.2, 0.4, 0.5, 3, 3.1, 3.2, 9, 9.1]))
    assert (len(frames), gaps) == (10, [])
