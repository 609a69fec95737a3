import numpy as np
import pandas as pd
import pytest
from scenes import head, masked_head, scene, stranger, write_video

from facegrove import analyse
from facegrove.analysis.participant import choose_participant
from facegrove.analysis.people import Presence
from facegrove.faces.video import read_frames

SEAT, ASIDE = (20, 20), (170, 5)


@pytest.fixture
def follow(tmp_path, model_file):
    def run(images=None, **options):
        if images:
            write_video(tmp_path / "a.mp4", images)
        analysis = analyse(tmp_path / "a.mp4", tmp_path / "out", model=model_file, **options)
        return pd.read_csv(tmp_path / "out" / "frames.csv"), analysis

    return run


def test_the_participant_is_followed_through_an_absence_past_a_larger_passer_by(follow):
    alone, passing = scene(SEAT), scene(ASIDE, heads=[stranger(150)])
    both = scene(SEAT, ASIDE, heads=[head(), stranger(150)])
    frames, analysis = follow([both] * 5 + [alone] * 20 + [scene()] * 15 + [passing] * 10 + [scene((40, 25))] * 15)
    assert frames["status"].tolist() == ["ok"] * 25 + ["no_face"] * 25 + ["ok"] * 15
    assert frames["x"].max() < 100 and frames["p_happy"][25:50].isna().all()
    assert frames["others"].tolist() == [1] * 5 + [0] * 35 + [1] * 10 + [0] * 15
    assert analysis.recordings[0]["notes"] is None


def test_somebody_else_in_the_seat_is_left_out_and_reported(follow):
    frames, analysis = follow([scene(SEAT)] * 20 + [scene(SEAT, heads=[stranger()])] * 10 + [scene(SEAT)] * 20)
    assert frames["status"].tolist() == ["ok"] * 20 + ["ambiguous"] * 10 + ["ok"] * 20
    assert "from 2.0 s to 2.9 s" in analysis.recordings[0]["notes"] and not analysis.incomplete
    assert set(follow(if_unsure="same")[0]["status"]) == {"ok"}


def test_two_equal_people_give_no_values_until_one_is_chosen(follow):
    frames, analysis = follow([scene(SEAT, (180, 20), heads=[head(), stranger()])] * 10)
    assert set(frames["status"]) == {"ambiguous"} and frames["p_happy"].isna().all()
    assert "Cannot tell who" in analysis.recordings[0]["notes"] and analysis.incomplete == ["a.mp4"]
    assert follow(if_unsure="same")[1].incomplete
    assert follow(if_unsure="left")[0]["x"].max() < 160 < follow(if_unsure="right")[0]["x"].min()


def test_covered_frames_have_a_pose_but_are_not_usable(follow):
    frames, analysis = follow([scene(SEAT)] * 10 + [scene()] * 25 + [scene(SEAT, heads=[masked_head()])] * 5)
    covered = frames[35:]
    assert set(covered["status"]) == {"covered"} and covered["yaw"].notna().all()
    assert covered[["label", "p_happy", "mouth_width"]].isna().all(axis=None)
    assert [analysis.recordings[0][name] for name in ("usable", "no_face", "covered")] == [0.25, 0.625, 0.125]


def test_a_small_face_that_is_always_there_is_not_the_participant():
    person, poster = (
        Presence([0], 0, 60, 60, side=200, seen_with=[1]),
        Presence([1], 0, 100, 100, side=50, seen_with=[0]),
    )
    assert choose_participant([person, poster], None) == ([0], [], None)


def test_a_real_face_is_known_again_in_another_pose(follow, shared_data):
    images = [frame.image for frame in read_frames(shared_data / "video" / "one_face.mp4", every=0.2)]
    frames, analysis = follow([*images[:22], *[np.zeros_like(images[0])] * 25, *images[45:]])
    assert analysis.recordings[0]["notes"] is None
    assert frames["x"].notna().tolist() == [True] * 22 + [False] * 25 + [True] * len(images[45:])
