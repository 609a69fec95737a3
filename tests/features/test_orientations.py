import numpy as np
import pytest

from facegrove.faces.alignment import CROP_SIZE, AlignedFace, align
from facegrove.features.orientations import LATTICE, Orientations
from facegrove.features.pixels import Pixels


def mirrored(face):
    landmarks = face.landmarks.copy()
    landmarks[LATTICE] = face.landmarks[LATTICE[:, ::-1]] * [-1, 1] + [CROP_SIZE - 1, 0]
    return AlignedFace(face.crop[:, ::-1].copy(), landmarks)


def test_the_lattice_lies_on_the_face_symmetrically(portrait, face):
    aligned = align(portrait, face)
    assert np.abs(mirrored(aligned).landmarks - aligned.landmarks).max() < 8
    assert np.all(np.diff(aligned.landmarks[LATTICE][..., 0]) > 0)


def test_a_face_and_its_mirror_image_read_the_same(portrait, face):
    aligned = align(portrait, face)
    channels = Orientations()(aligned)
    assert (channels.shape, channels.dtype) == ((27, 11, 16), np.uint8)
    np.testing.assert_allclose(Orientations()(mirrored(aligned)).astype(int), channels, atol=1)


def test_dim_light_hardly_changes_the_channels(portrait, face):
    aligned = align(portrait, face)
    dim = aligned._replace(crop=aligned.crop // 2 + 20)
    assert np.abs(Orientations()(dim).astype(int) - Orientations()(aligned)).mean() < 2


@pytest.mark.parametrize(
    ("brightness", "channel"), [(lambda y, x: x, 0), (lambda y, x: y, 2), (lambda y, x: 127 - x, 4)]
)
def test_an_edge_lands_in_the_channel_of_its_direction(brightness, channel):
    face = AlignedFace(np.fromfunction(brightness, (128, 128)).astype(np.uint8), np.full((468, 2), 64, np.float32))
    assert np.all(Orientations(folded=False)(face).argmax(axis=2) == channel)


def test_pixels_are_equalised(portrait, face):
    pixels = Pixels(48)(align(portrait, face))
    np.testing.assert_allclose(np.percentile(pixels, [25, 50, 75]), [64, 128, 191], atol=4)
