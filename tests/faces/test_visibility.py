import csv
import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from evaluation.made_up import SMALL
from scenes import head, masked_head, scene, stranger, write_video
from scipy.spatial.transform import Rotation

from facegrove import Recognizer
from facegrove.datasets import Dataset, Sample
from facegrove.faces.finding import find_faces
from facegrove.faces.pose import head_axes
from facegrove.faces.visibility.lenses import dark_lens_odds
from facegrove.faces.visibility.obstacles import find_obstacle
from facegrove.faces.visibility.scope import Scope


@pytest.fixture(scope="module")
def recognizer(model_file):
    return Recognizer.load(model_file)


def with_dark_glasses(opacity=1):
    pixels = head(150).copy()
    for eye in (53, 57), (97, 59):
        cv2.ellipse(pixels, eye, (19, 14), 0, 0, 360, (15, 15, 20), -1)
    return cv2.addWeighted(pixels, opacity, head(150), 1 - opacity, 0)


@pytest.mark.parametrize(("opacity", "status"), [(0.2, "ok"), (0.6, "covered"), (0.7, "covered"), (0.85, "covered")])
def test_dark_lenses_cover_the_eyes_even_where_they_show_through(recognizer, opacity, status):
    assert recognizer.predict(with_dark_glasses(opacity))[0].status == status


@pytest.mark.parametrize("light", [0, 0.15, np.linspace(0.05, 1, 150)[:, np.newaxis]], ids=["none", "dim", "one side"])
def test_a_dark_face_is_no_sign_of_lenses(light):
    [face] = find_faces(head(150))
    assert dark_lens_odds((head(150) * light).astype(np.uint8), face.landmarks, 0) < 1


def test_a_turned_head_is_judged_by_its_nearer_lens():
    [face] = find_faces(head(150))
    left_lens_only = np.hstack([with_dark_glasses()[:, :75], head(150)[:, 75:]])
    assert dark_lens_odds(left_lens_only, face.landmarks, -20) < 1 < dark_lens_odds(left_lens_only, face.landmarks, 20)


@pytest.mark.parametrize(
    ("picture", "part"), [(masked_head(), "mouth"), (with_dark_glasses(), "eyes"), (head(300)[:185], "mouth")]
)
def test_a_covered_face_keeps_its_place_and_pose_but_has_no_label(recognizer, picture, part):
    [face] = recognizer.predict(picture, explain=True)
    assert (face.status, face.label, face.probabilities, face.support) == ("covered", None, {}, None)
    assert part in face.reason and face.box and abs(face.roll) < 15 and face.landmarks.shape == (468, 3)


def test_a_crop_is_taken_on_trust_only_on_request(recognizer):
    assert [recognizer.predict(masked_head(), crops=crops)[0].status for crops in (True, None)] == ["ok", "covered"]


def test_each_face_of_a_picture_has_its_own_status(recognizer):
    picture = scene((10, 5), (190, 20), heads=[masked_head(150), head()])
    assert [(face.status, bool(face.label)) for face in recognizer.predict(picture)] == [
        ("covered", False),
        ("ok", True),
    ]


@pytest.mark.parametrize(
    ("yaw", "pitch", "obstacle"),
    [(45, -30, "clear"), (-55, 0, "profile"), (0, 45, "steep_pitch"), (0, -45, "steep_pitch")],
)
def test_a_head_may_turn_and_nod_only_so_far(portrait, face, yaw, pitch, obstacle):
    level = (face.mesh - face.mesh.mean(axis=0)) @ head_axes(face.mesh).T
    mesh = Rotation.from_euler("xy", [-pitch, -yaw], degrees=True).apply(level) + face.mesh.mean(axis=0)
    assert find_obstacle(portrait, replace(face, landmarks=mesh[:, :2], depths=mesh[:, 2])) == obstacle


@pytest.mark.parametrize(("down", "obstacle"), [(110, "hidden_mouth"), (-115, "hidden_eyes"), (60, "clear")])
def test_landmarks_beyond_the_frame_are_hidden(portrait, face, down, obstacle):
    assert find_obstacle(portrait, face.moved(0, down)) == obstacle


def test_a_frame_that_cuts_the_lower_lip_hides_the_mouth_and_one_that_cuts_the_chin_does_not(portrait, face):
    obstacles = [find_obstacle(portrait[: int(face.landmarks[point, 1])], face) for point in (17, 199)]
    assert obstacles == ["hidden_mouth", "clear"]


def test_covered_frames_keep_their_track_and_stay_out_of_the_average(recognizer, tmp_path):
    heads = [head()] * 3 + [masked_head()] * 3 + [head()[:, ::-1]]
    video = write_video(tmp_path / "a.mp4", [scene((40, 20), heads=[each]) for each in heads])
    raw, smooth = ([face for [face] in recognizer.predict_video(video, smooth=seconds)] for seconds in (0, 0.5))
    assert [(face.status, face.track) for face in smooth] == [("ok", 0)] * 3 + [("covered", 0)] * 3 + [("ok", 0)]
    before, new, after = (np.array([*face.probabilities.values()]) for face in (smooth[2], raw[6], smooth[6]))
    assert after == pytest.approx(new + math.exp(-0.4 / 0.5) * (before - new))


@pytest.mark.parametrize(
    ("sizes", "masked", "is_learned"),
    [
        ((500, 500), (10, 30), False),
        ((500, 500), (50, 50), True),
        ((990, 10), (0, 9), True),
        ((5, 5), (1, 1), False),
        ((50, 2), (0, 2), True),
    ],
)
def test_a_real_share_or_a_class_widens_the_scope_and_a_stray_few_do_not(sizes, masked, is_learned):
    is_masked = np.concatenate([np.arange(size) < count for size, count in zip(sizes, masked, strict=True)])
    scope = Scope.of(np.where(is_masked, "hidden_mouth", "clear"), np.repeat([0, 1], sizes))
    assert scope == Scope(("hidden_mouth",) * is_learned)


def test_a_model_trained_on_masked_faces_labels_them_and_no_other_covered_ones(tmp_path):
    samples = [
        Sample(f"{label}{side}", draw(side), label, f"p{side}")
        for side in range(110, 170, 10)
        for label, draw in [("bare", head), ("masked", masked_head)]
    ]
    Recognizer(SMALL).fit(Dataset.of(samples, "masks")).save(tmp_path / "masks.fgv")
    recognizer = Recognizer.load(tmp_path / "masks.fgv")
    assert recognizer.describe()["n"] == 12
    assert [recognizer.predict(each)[0].label for each in (masked_head(125), with_dark_glasses())] == ["masked", None]
    bare = [
        Sample(f"{label}{side}", draw(side), label)
        for side in (120, 130, 140)
        for label, draw in [("a", head), ("b", stranger)]
    ]
    assert Recognizer(SMALL, start_from=recognizer).fit(Dataset.of(bare, "bare")).predict(masked_head())[0].label


@pytest.mark.parametrize(
    ("view", "statuses"), [("front", {"ok"}), ("left_3quarter", {"ok"}), ("right_profile", {"turned", "no_face"})]
)
def test_real_photos_by_view(recognizer, shared_data, view, statuses):
    with (shared_data / "london.csv").open() as file:
        paths = [shared_data / row["path"] for row in csv.DictReader(file) if row["view"] == view][:20]
    assert {face.status for faces in recognizer.predict_each(paths) for face in faces} == statuses
