import numpy as np
import pytest
from PIL import Image

from facegrove.annotation.movie import writing_video
from facegrove.errors import FacegroveError
from facegrove.faces.video import read_frames

resource = pytest.importorskip("resource", reason="needs POSIX limits")


def write_noise(path):
    with writing_video(path) as add:
        for number, pixels in enumerate(np.random.default_rng(0).integers(0, 256, (60, 96, 96, 3), np.uint8)):
            add(Image.fromarray(pixels), number / 10)
    return path


@pytest.mark.parametrize("share", [0, 0.0003, 0.5, 0.9999])
def test_a_disk_that_fills_at_any_point_is_named_and_keeps_the_earlier_video(tmp_path, share):
    path = write_noise(tmp_path / "a.mp4")
    earlier, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(share * len(earlier)), limits[1]))
    try:
        with pytest.raises(FacegroveError, match=r"a\.mp4: File too large"):
            write_noise(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == earlier


def test_times_before_zero_keep_their_steps_and_a_jump_of_a_day_is_written(tmp_path):
    with writing_video(tmp_path / "a.mp4") as add:
        for time in (-1, -0.5, 0, 90_000, 90_001):
            add(Image.new("RGB", (32, 32)), time)
    steps = np.diff([frame.time for frame in read_frames(tmp_path / "a.mp4")])
    assert steps[[0, 1, 3]] == pytest.approx([0.5, 0.5, 1])
