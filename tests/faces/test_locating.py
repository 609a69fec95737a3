import cv2
import numpy as np
import pytest
from scenes import head, scene
from skimage import data

from facegrove.faces.alignment import align
from facegrove.faces.finding import find_faces
from facegrove.faces.images import read_image
from facegrove.faces.locating import locate_faces
from facegrove.faces.networks.landmarks import fit_landmarks


def shrunk(image, side):
    return cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA)


def likeness(image, expected):
    (face,) = locate_faces(image).faces
    return np.corrcoef(align(image, face).crop.ravel(), expected.crop.ravel())[0, 1]


@pytest.mark.parametrize("side", [48, 100, 400])
@pytest.mark.parametrize("quarters", range(4))
def test_a_crop_of_any_size_and_any_way_up_gives_the_photos_face(portrait, face, tight_crop, side, quarters):
    crop = np.ascontiguousarray(np.rot90(shrunk(tight_crop, side), quarters))
    assert locate_faces(crop).is_crop
    assert likeness(crop, align(portrait, face)) > 0.88


@pytest.mark.parametrize("side", [64, 100])
def test_a_tiny_photo_is_no_crop(portrait, face, side):
    photo = shrunk(portrait[:, 8:248], side)
    assert not locate_faces(photo).is_crop
    assert likeness(photo, align(portrait, face)) > 0.85


def test_only_a_grey_thumbnail_is_taken_on_trust():
    assert locate_faces(read_image(shrunk(data.gravel(), 48))).on_trust
    for picture in (shrunk(data.coffee(), 48), shrunk(data.gravel(), 100), data.gravel()[:8, :8], np.zeros((48, 48))):
        assert locate_faces(read_image(picture)).faces == []


def test_a_small_picture_of_two_people_gives_both():
    assert len(locate_faces(scene((0, 40), (120, 40), size=(240, 200), heads=[head()] * 2)).faces) == 2


def test_the_landmark_network_sees_the_edge_repeated_beyond_the_frame(portrait):
    cut = portrait[:, :160].copy()
    (face,) = find_faces(cut)
    extended = cv2.copyMakeBorder(cut, 0, 0, 0, 100, cv2.BORDER_REPLICATE)
    square = face.square
    np.testing.assert_allclose(
        fit_landmarks(cut, square).landmarks, fit_landmarks(extended, square).landmarks, atol=0.1
    )


def test_a_crop_taken_on_trust_is_aligned_as_one_that_is_judged(portrait):
    loose = portrait[50:196, 52:198].copy()
    turned = np.rot90(loose, 2).copy()
    for picture in loose, turned:
        [judged], [trusted] = locate_faces(picture).faces, locate_faces(picture, crops=True).faces
        np.testing.assert_array_equal(trusted.landmarks, judged.landmarks)
    assert abs(trusted.pose.roll) > 160
