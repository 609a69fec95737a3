import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from facegrove.faces.finding import find_faces
from facegrove.faces.images import read_image
from facegrove.faces.measures import BlinkDetector, measure
from facegrove.faces.pose import head_axes
from facegrove.faces.tracking.following import follow
from facegrove.faces.video import read_frames


def blinks(openings, rate=30):
    detector = BlinkDetector()
    return [detector.ends_blink(number / rate, opening) for number, opening in enumerate(openings)]


def test_size_place_lean_and_nod_change_nothing(face):
    level = face.mesh @ head_axes(face.mesh).T
    moved = 7 * Rotation.from_euler("xz", [20, 100], degrees=True).apply(level) + 300
    assert measure(moved) == pytest.approx(measure(level), abs=2e-4)


@pytest.mark.parametrize(
    ("name", "landmarks", "direction"),
    [
        ("eye_opening", [158, 159, 160, 385, 386, 387], (0, -1, 0)),
        ("brow_height", [52, 55, 65, 282, 285, 295], (0, -1, 0)),
        ("mouth_opening", [14, 87, 317], (0, 1, 0)),
        ("mouth_width", [291], (1, 0, 0)),
        ("lip_corner_lift", [61, 291], (0, -1, 0)),
    ],
)
def test_the_unit_is_the_distance_between_the_outer_eye_corners(face, name, landmarks, direction):
    level = face.mesh @ head_axes(face.mesh).T
    moved = level.copy()
    moved[landmarks] += 0.1 * (level[263, 0] - level[33, 0]) * np.array(direction)
    assert getattr(measure(moved), name) - getattr(measure(level), name) == pytest.approx(0.1, abs=2e-4)


def test_a_turn_changes_little_and_a_smile_widens_and_lifts_the_mouth(shared_data):
    def measures(pattern):
        paths = sorted(shared_data.glob(pattern))[1:40:2]
        return np.array([measure(find_faces(read_image(path), largest_only=True)[0].mesh) for path in paths])

    front, smile = measures("london/neutral/*"), measures("london/happy/*")
    turned = (measures("london_turned/neutral/*_02.jpg") + measures("london_turned/neutral/*_04.jpg")) / 2
    assert (np.abs((turned - front).mean(axis=0)) < [0.006, 0.01, 0.01, 0.045, 0.006]).all()
    assert ((smile > front)[:, 3:].mean(axis=0) >= 0.9).all()


@pytest.mark.parametrize("rate", [10, 30, 120])
def test_a_brief_dip_is_one_blink_and_a_long_one_is_none(rate):
    def count(shut_seconds):
        return blinks([0.1] * rate + [0.06] * round(shut_seconds * rate) + [0.1] * rate, rate).count(True)

    assert (count(0.1), count(0.4), count(0.8), count(3)) == (1, 1, 0, 0)


def test_noise_and_a_slow_squint_are_no_blinks():
    noise = np.random.default_rng(0).normal(0, 0.002, 600)
    assert True not in blinks(0.08 + 0.02 * np.cos(np.arange(600) / 30) + noise)


def test_frames_too_far_apart_cannot_tell():
    assert set(blinks([0.1] * 5 + [0.06] + [0.1] * 5, rate=5)) == {None}


def test_the_real_video_s_blinks_are_found(shared_data):
    detector, ends = BlinkDetector(), []
    for frame, (face, *_) in follow(read_frames(shared_data / "video" / "one_face.mp4")):
        if frame.number > 140 and detector.ends_blink(frame.time, measure(face.mesh).eye_opening):
            ends.append(frame.number)
    assert ends == pytest.approx([155, 203, 250, 290, 388, 432], abs=2)
