import numpy as np
import pytest
from PIL import Image

from facegrove.annotation.movie import writing_video
from facegrove.errors import FacegroveError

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
