import cv2
import numpy as np
import pytest

from facegrove.faces.alignment import CROP_SIZE, align
from facegrove.faces.finding import find_faces
from facegrove.faces.locating import locate_faces
from facegrove.faces.networks.landmarks import eye_centres
from facegrove.faces.squares import Square


def align_crop(image):
    return align(image, locate_faces(image, crops=True).faces[0])


def assert_in_place(landmarks):
    """Saved models depend on this geometry."""
    left, right = eye_centres(landmarks)
    assert left[1] == pytest.approx(right[1], abs=0.01)
    np.testing.assert_allclose((left + right) / 2, [63.5, 34.41], atol=0.01)
    assert np.sqrt(landmarks.var(axis=0).sum()) == pytest.approx(41.56, abs=0.01)


def likeness(first, second):
    return np.corrcoef(first.crop.ravel(), second.crop.ravel())[0, 1]


def test_the_face_has_one_place_and_size(portrait, face):
    crop, landmarks = align(portrait, face)
    assert (crop.shape, crop.dtype, landmarks.dtype) == ((CROP_SIZE, CROP_SIZE), np.uint8, np.float32)
    assert_in_place(landmarks)


def test_a_large_tilted_noisy_photo_gives_the_same_crop(portrait, face):
    large = Square.around(portrait)._replace(angle=0.6).cut(portrait, 2400)
    large[::2, ::2] = 255 - large[::2, ::2]
    (found,) = find_faces(large, largest_only=True)
    assert likeness(align(large, found), align(portrait, face)) > 0.95


@pytest.mark.parametrize("size", [48, 100, 224])
def test_a_ready_made_crop_is_aligned_like_the_photo(portrait, face, tight_crop, size):
    aligned = align_crop(cv2.resize(tight_crop, (size, size), interpolation=cv2.INTER_AREA))
    assert likeness(aligned, align(portrait, face)) > 0.9
    assert np.linalg.norm(aligned.landmarks - align(portrait, face).landmarks, axis=1).mean() < 3


@pytest.mark.parametrize("shape", [(1, 1), (48, 48), (5, 300)])
def test_a_crop_without_a_face_is_still_aligned(shape):
    crop, landmarks = align_crop(np.full((*shape, 3), 77, np.uint8))
    assert (crop == 77).all()
    assert_in_place(landmarks)


def test_implausible_crops_share_the_average_face():
    first, second = np.random.default_rng(0).integers(256, size=(2, 48, 48, 3), dtype=np.uint8)
    np.testing.assert_array_equal(align_crop(first).landmarks, align_crop(second).landmarks)
