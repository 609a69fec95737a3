import cv2
import numpy as np
import pytest
from PIL import Image
from scenes import head, scene
from skimage import data

from facegrove.faces.alignment import align
from facegrove.faces.images import image_files
from facegrove.faces.preparation import prepare_faces


def test_every_source_is_kept_or_skipped(tmp_path, portrait, face):
    Image.fromarray(portrait).save(tmp_path / "same.png")
    sources = [portrait, tmp_path / "absent.png", np.zeros((300, 300)), tmp_path / "same.png", portrait[:, ::-1]]
    prepared = prepare_faces(sources)
    assert prepared.kept.tolist() == [0, 3, 4]
    assert [(skip.name, skip.status) for skip in prepared.skipped] == [
        (str(sources[1]), "unreadable"),
        ("2", "no_face"),
    ]
    assert prepared.digests[0] == prepared.digests[1] != prepared.digests[2]
    assert prepared.landmarks.shape == (3, 468, 2)
    np.testing.assert_array_equal(prepared.crops[1], align(portrait, face).crop)


def test_each_picture_is_prepared_as_it_would_be_alone(portrait, tight_crop):
    sources = [*(cv2.resize(tight_crop, (size, size)) for size in (48, 48, 48, 100, 224)), portrait, data.coffee()]
    prepared = prepare_faces(sources)
    assert prepared.is_crop.tolist() == [True] * 5 + [False]
    for source, crop in zip(sources[:6], prepared.crops, strict=True):
        np.testing.assert_array_equal(prepare_faces([source]).crops[0], crop)


def test_faceless_pictures_are_skipped():
    faceless = [data.coffee(), data.coins()[:100, :100], data.gravel()[:224, :224], np.zeros((48, 48))]
    assert [skip.status for skip in prepare_faces(faceless).skipped] == ["no_face"] * 4


@pytest.mark.parametrize(("other", "statuses"), [(240, ["several_faces"]), (130, ["several_faces"]), (70, [])])
@pytest.mark.parametrize("size", [(500, 260), (2000, 1200)])
def test_a_second_face_of_comparable_size_leaves_the_picture_out(other, statuses, size):
    picture = scene((10, 10), (250, 10), size=size, heads=[head(200), head(other)])
    assert [skip.status for skip in prepare_faces([picture]).skipped] == statuses


@pytest.mark.parametrize("box", [(45, 45, 70, 80), (10, 10, 140, 140), (0, 0, 200, 600), (-40, -40, 220, 220)])
def test_a_box_chooses_the_face_beside_a_larger_one(box):
    alone = scene((10, 10), size=(500, 600), heads=[head(140)])
    both = scene((10, 10), (220, 10), size=(500, 600), heads=[head(140), head(260)[:, ::-1]])
    expected, chosen = prepare_faces([alone, both], boxes=[None, box]).crops
    assert np.corrcoef(expected.ravel(), chosen.ravel())[0, 1] > 0.95


def test_a_box_that_holds_no_face_or_two_is_named():
    both = scene((10, 10), (170, 10), size=(320, 400))
    boxes = [(20, 250, 100, 100), (900, 0, 50, 50), (0, 0, 320, 160)]
    skipped = prepare_faces([both] * 3, boxes=boxes).skipped
    assert [skip.status for skip in skipped] == ["no_face", "no_face", "several_faces"]
    assert all("its box" in skip.reason for skip in skipped)


def test_two_faces_of_one_picture_are_no_duplicates():
    both = scene((10, 10), (170, 10))
    assert len(set(prepare_faces([both] * 2, boxes=[(10, 10, 120, 120), (170, 10, 120, 120)]).digests)) == 2


def test_the_decision_can_be_given():
    blank = [np.zeros((48, 48))]
    assert len(prepare_faces(blank, crops=True).kept) == 1
    assert len(prepare_faces(blank, crops=False).kept) == 0


def test_an_empty_set_gives_empty_arrays():
    assert prepare_faces([]).crops.shape == (0, 128, 128)


def test_the_thread_count_changes_nothing(portrait):
    sources = [portrait[shift:, shift:] for shift in range(20)]
    one, four = prepare_faces(sources, n_jobs=1), prepare_faces(sources, n_jobs=4)
    np.testing.assert_array_equal(one.crops, four.crops)
    np.testing.assert_array_equal(one.landmarks, four.landmarks)


@pytest.mark.parametrize(("name", "kept_share"), [("ckplus", 1), ("london", 1), ("not_faces", 0)])
def test_real_sets_are_photos(shared_data, name, kept_share):
    paths = image_files(shared_data / name)
    prepared = prepare_faces(paths)
    assert not prepared.is_crop.any() and len(prepared.kept) == kept_share * len(paths)
