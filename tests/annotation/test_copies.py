import numpy as np
import pytest
from scenes import scene, stranger, write_joined_video, write_video

from facegrove import Recognizer
from facegrove.annotation import annotate
from facegrove.faces.video import read_frames


@pytest.fixture
def model(model_file):
    return Recognizer.load(model_file)


def test_a_frame_of_another_shape_is_neither_cropped_nor_stretched(model, tmp_path):
    wide, tall = scene((40, 20)), scene((20, 180), size=(160, 320))
    path = write_joined_video(tmp_path / "a.ts", {"images": [wide] * 3}, {"images": [tall] * 3})
    *_, [last] = results = annotate(model, path, tmp_path)
    assert [face.status for [face] in results] == ["ok"] * 6
    image = list(read_frames(tmp_path / "a.facegrove.mp4"))[-1].image.astype(int)
    assert np.flatnonzero(image[5].mean(axis=1) > 50).tolist() == list(range(120, 200))
    x, y, _, height = (round(length / 2) for length in last.box)
    edge = np.s_[y : y + height, 120 + x]
    assert np.abs(image[edge] - np.pad(tall[::2, ::2], [(0, 0), (120, 120), (0, 0)])[edge]).max(axis=1).mean() > 25


@pytest.mark.parametrize("every", [0, 0.3])
def test_the_copy_keeps_step_through_a_gap_and_a_restart(model, tmp_path, every):
    images = [scene((40, 20))] * 6
    later = {"images": images, "times": [3 + number / 10 for number in range(6)]}
    path = write_joined_video(tmp_path / "a.ts", {"images": images}, later, {"images": images})
    results = [face for [face] in annotate(model, path, tmp_path, every=every, smooth=1)]
    [gap] = (face for face in results if face.status == "unreadable")
    assert gap.row([])["time"] == gap.time and "lost between" in gap.reason
    results.remove(gap)
    assert len(results) == (7 if every else 18)
    times = [frame.time for frame in read_frames(tmp_path / "a.facegrove.mp4")]
    assert np.diff(times) == pytest.approx(np.diff([face.time for face in results]), abs=1e-3)


def test_a_stranger_starts_afresh_under_smoothing(model, tmp_path):
    path = write_video(tmp_path / "a.mp4", [scene((40, 20))] * 3 + [scene((40, 20), heads=[stranger()])] * 3)
    raw, smooth = ([face for [face] in model.predict_video(path, smooth=seconds)] for seconds in (0, 1))
    assert [face.track for face in smooth] == [0, 0, 0, 1, 1, 1]
    assert smooth[3].probabilities == raw[3].probabilities != raw[2].probabilities
