import csv

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from facegrove.faces.finding import find_faces
from facegrove.faces.images import read_image
from facegrove.faces.pose import head_axes, head_pose


@pytest.mark.parametrize("pose", [(0, 0, 0), (30, 0, 0), (0, 20, 0), (0, 0, 100), (-50, -15, -25)])
def test_the_angles_that_turned_a_head_are_given_back(face, pose):
    yaw, pitch, roll = pose
    level = face.mesh @ head_axes(face.mesh).T
    turned = Rotation.from_euler("xyz", [-pitch, -yaw, roll], degrees=True).apply(level)
    assert head_pose(turned) == pytest.approx(pose, abs=0.11)
    if not roll:  # The signs: the tip of the nose moves right with yaw, and up with pitch.
        moved = (turned[1] - turned[168]) - (level[1] - level[168])
        assert moved[0] * yaw >= 0 and moved[1] * pitch <= 0


def test_a_turned_picture_changes_only_the_roll(portrait, face):
    [turned] = find_faces(np.rot90(portrait, -1).copy())
    assert turned.pose == pytest.approx(np.add(face.pose, (0, 0, 90)), abs=4)


@pytest.mark.parametrize(("view", "yaw"), [("front", 0), ("left_3quarter", -38), ("right_3quarter", 38)])
def test_yaw_follows_the_view_of_real_photos(shared_data, view, yaw):
    with (shared_data / "london.csv").open() as file:
        paths = [row["path"] for row in csv.DictReader(file) if row["view"] == view][:6]
    yaws = [find_faces(read_image(shared_data / path), largest_only=True)[0].pose.yaw for path in paths]
    assert yaws == pytest.approx([yaw] * 6, abs=10)
