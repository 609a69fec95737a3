import cv2
import numpy as np
import pytest
from scenes import head, scene, stranger, write_joined_video, write_video
from skimage import data

from facegrove.faces.tracking import following
from facegrove.faces.tracking import tracker as tracking
from facegrove.faces.tracking.following import follow
from facegrove.faces.video import Frame, read_frames

ONE, OTHER, NOBODY = scene((40, 20)), scene((40, 20), heads=[stranger()]), scene()


def numbers(frames):
    return [sorted(tracks.values()) for _, tracks in follow(frames)]


def tracks_of(images, rate=10):
    return numbers(Frame(number, number / rate, image) for number, image in enumerate(images))


def fade(first, last, count):
    return [cv2.addWeighted(first, 1 - share, last, share, 0) for share in np.linspace(0, 1, count)]


def before(backdrop):
    image = np.ascontiguousarray(backdrop[:160, :320])
    image[20:140, 40:160] = head()
    return image


@pytest.mark.parametrize("rate", [0.5, 30])
def test_another_person_in_the_same_place_gets_a_new_track(rate):
    assert tracks_of([ONE, ONE, OTHER, OTHER], rate) == [[0], [0], [1], [1]]


def test_after_a_short_absence_only_the_same_person_has_the_number():
    assert tracks_of([ONE, NOBODY, OTHER, NOBODY, ONE]) == [[0], [], [1], [], [0]]


def test_a_cross_fade_ends_the_track():
    tracks = tracks_of([ONE] * 10 + fade(ONE, OTHER, 20))
    assert tracks[:12] == [[0]] * 12
    assert 0 not in tracks[-1] and tracks[-1]


def test_noise_exposure_and_a_passing_hand_keep_the_track():
    noisy = np.clip(ONE + np.random.default_rng(0).normal(0, 15, ONE.shape), 0, 255).astype(np.uint8)
    hands = [cv2.ellipse(ONE.copy(), (x, 110), (16, 36), 15, 0, 360, (205, 160, 135), -1) for x in range(40, 170, 10)]
    tracks = tracks_of([ONE, noisy, ONE // 2, cv2.convertScaleAbs(ONE, alpha=1.3), ONE, *hands, ONE])
    assert {number for frame in tracks for number in frame} == {0}


@pytest.mark.parametrize("every", [0, 0.4])
def test_a_cut_ends_the_track_even_of_the_same_person(tmp_path, every):
    path = write_video(tmp_path / "a.mp4", [before(data.coffee().copy())] * 3 + [before(data.chelsea().copy())] * 3)
    tracks = numbers(read_frames(path, every))
    assert tracks == ([[0], [1]] if every else [[0]] * 3 + [[1]] * 3)


def test_a_flash_and_a_pan_are_no_cuts(tmp_path):
    still = before(data.coffee().copy())
    pan = [before(data.coffee()[:, shift:].copy()) for shift in np.cumsum([2, 5, 10, 15, 20, 25, 25, 25])]
    path = write_video(
        tmp_path / "a.mp4", [still, still, cv2.convertScaleAbs(still, alpha=1.8), still // 2, still, *pan]
    )
    assert {frame.shot for frame in read_frames(path)} == {0}


def test_a_face_keeps_its_track_when_the_frame_turns(tmp_path):
    wide, tall = scene((180, 20), size=(480, 160)), scene((20, 180), size=(160, 480))
    path = write_joined_video(tmp_path / "a.ts", {"images": [wide] * 3}, {"images": [tall] * 3})
    assert numbers(read_frames(path)) == [[0]] * 6


@pytest.mark.parametrize("stay", [2, 20], ids=["until the end", "past a search"])
@pytest.mark.parametrize("waiting_bytes", [4e5, 4e8])
def test_a_face_that_enters_beside_another_is_labelled_from_its_first_frame(monkeypatch, stay, waiting_bytes):
    monkeypatch.setattr(following, "_MAX_WAITING_BYTES", waiting_bytes)
    both = scene((40, 20), (190, 20), heads=[head(), stranger()])
    assert tracks_of([ONE] * 3 + [both] * stay, rate=30) == [[0]] * 3 + [[0, 1]] * stay


@pytest.mark.parametrize("every", [0.1, 1, 2])
def test_a_real_face_has_one_track_through_tears_hands_and_turns(shared_data, every):
    assert {tuple(frame) for frame in numbers(read_frames(shared_data / "video/one_face.mp4", every))} == {(0,)}


def test_real_people_before_one_backdrop_are_told_apart_and_their_smiles_are_not(shared_data):
    happy, neutral = (
        [cv2.imread(str(path))[..., ::-1].copy() for path in sorted((shared_data / "london" / name).iterdir())[:11]]
        for name in ("happy", "neutral")
    )
    tracks = [tracks_of([neutral[person], happy[person], neutral[person + 1]]) for person in range(10)]
    assert tracks.count([[0], [0], [1]]) >= 9


def test_a_calm_scene_is_searched_less_and_still_shows_a_brief_visitor(monkeypatch):
    searches, find_faces = [], tracking.find_faces
    monkeypatch.setattr(tracking, "find_faces", lambda *args, **kw: searches.append(1) or find_faces(*args, **kw))
    assert tracks_of([ONE] * 31) == [[0]] * 31
    assert len(searches) == 3
    both = scene((40, 20), (190, 20), heads=[head(), stranger()])
    assert tracks_of([ONE] * 7 + [both] * 2 + [ONE] * 7) == [[0]] * 7 + [[0, 1]] * 2 + [[0]] * 7
