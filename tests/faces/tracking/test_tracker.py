import numpy as np
import pytest
from scenes import head, scene

from facegrove.faces.tracking import tracker as tracking
from facegrove.faces.tracking.tracker import Tracker

DARKER = (head()[:, ::-1] * (0.6, 0.65, 0.8)).astype(np.uint8)


def follow(images, rate=10):
    """For each frame, the track numbers from left to right."""
    tracker = Tracker()
    frames = [tracker.follow(image, number / rate) for number, image in enumerate(images)]
    return [[faces[face] for face in sorted(faces, key=lambda face: face.box[0])] for faces in frames]


@pytest.mark.parametrize("other", [head(), DARKER], ids=["twins", "unlike"])
@pytest.mark.parametrize("drop", [0, 30])
def test_numbers_hold_when_faces_cross(other, drop):
    images = [scene((x, 5), (200 - x, 5 + drop), heads=[head(), other]) for x in np.linspace(0, 200, 25)]
    tracks = follow(images)
    assert len(tracks[0]) == 2
    assert tracks[-1] == tracks[0][::-1]
    assert {number for frame in tracks for number in frame} == {0, 1}
    if other is DARKER:  # It is in front. Of twins in one place, nothing tells which is.
        assert all(tracks[0][1] in frame for frame in tracks)


def test_numbers_hold_when_faces_meet_and_turn_back():
    steps = np.linspace(0, 100, 10)
    tracks = follow([scene((x, 5), (200 - x, 5), heads=[head(), DARKER]) for x in (*steps, *steps[::-1])])
    assert len(tracks[0]) == 2
    assert tracks[-1] == tracks[0]


def test_a_face_keeps_its_number_over_a_short_absence_only():
    here, moved, gone = scene((40, 20)), scene((70, 25)), scene()
    assert follow([here, gone, gone, moved, *[gone] * 6, here], rate=2) == [[0], [], [], [0], *[[]] * 6, [1]]


def test_a_face_keeps_its_number_between_frames_far_apart():
    assert follow([scene((x, 20)) for x in (10, 150, 60)], rate=0.1) == [[0]] * 3


def test_a_face_that_enters_is_picked_up_and_one_that_leaves_is_dropped():
    tracks = follow([scene((10, 20))] * 2 + [scene((10, 20), (190, 20))] * 5 + [scene((190, 20))])
    assert (tracks[0], tracks[-2], tracks[-1]) == ([0], [0, 1], [1])


def test_a_face_that_turns_over_is_not_followed_upside_down():
    upright, tracker = scene((100, 20)), Tracker()
    tracker.follow(upright, 0)
    for time in (0.1, 0.6):
        faces = tracker.follow(upright[::-1, ::-1].copy(), time)
    assert [abs(face.square.angle) for face in faces] == [pytest.approx(np.pi, abs=0.3)]


def test_detection_runs_seldom(monkeypatch):
    searches, find_faces = [], tracking.find_faces
    monkeypatch.setattr(tracking, "find_faces", lambda *args, **kw: searches.append(1) or find_faces(*args, **kw))
    assert follow([scene((40 + 3 * step, 20)) for step in range(30)], rate=30) == [[0]] * 30
    assert len(searches) == 2
