import logging

import cv2
import numpy as np
import pytest
from PIL import Image
from skimage import data

from facegrove.faces.alignment import align
from facegrove.faces.images import image_files
from facegrove.faces.preparation import prepare_faces


def test_every_source_is_kept_or_skipped(tmp_path, portrait, face):
    Image.fromarray(portrait).save(tmp_path / "same.png")
    sources = [portrait, tmp_path / "absent.png", np.zeros((300, 300)), tmp_path / "same.png", portrait[:, ::-1]]
    prepared = prepare_faces(sources)
    assert prepared.kept.tolist() == [0, 3, 4]
    assert [(skip.index, skip.status) for skip in prepared.skipped] == [(1, "unreadable"), (2, "no_face")]
    assert prepared.digests[0] == prepared.digests[1] != prepared.digests[2]
    assert prepared.landmarks.shape == (3, 468, 2)
    np.testing.assert_array_equal(prepared.crops[1], align(portrait, face).crop)


@pytest.mark.parametrize("size", [48, 100, 224])
def test_a_set_of_crops_is_used_whole(tight_crop, size, caplog):
    sources = [np.zeros((size, size)), *[cv2.resize(tight_crop, (size, size))] * 5]
    with caplog.at_level(logging.INFO, "facegrove"):
        prepared = prepare_faces(sources)
    assert prepared.ready_made and len(prepared.crops) == 6
    assert caplog.text.count("ready-made") == 1


def test_small_portraits_and_faceless_pictures_are_photos(portrait):
    assert not prepare_faces([portrait] * 3).ready_made
    faceless = prepare_faces([data.coffee(), data.coins()[:100, :100], data.gravel()[:224, :224], np.zeros((48, 48))])
    assert not faceless.ready_made and len(faceless.skipped) == 4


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
    assert not prepared.ready_made and len(prepared.kept) == kept_share * len(paths)
