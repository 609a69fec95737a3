import numpy as np
import pytest

from facegrove.faces.squares import Square


def test_a_quarter_turn_is_exact():
    image = np.random.default_rng(0).integers(256, size=(32, 32, 3), dtype=np.uint8)
    np.testing.assert_array_equal(Square.around(image).turned(1).cut(image, 32), np.rot90(image))


@pytest.mark.parametrize("side", [40, 100, 333, 700])
def test_pixels_and_points_move_together(side):
    spot = np.array([407.0, 291.0])
    rows, columns = np.mgrid[:600, :800]
    image = np.exp(-((columns - spot[0]) ** 2 + (rows - spot[1]) ** 2) / (side / 15) ** 2).astype(np.float32)
    square = Square(400.3, 295.6, side, 0.5)
    patch = square.cut(image, 64)
    centroid = (np.mgrid[:64, :64][::-1] * patch).sum(axis=(1, 2)) / patch.sum()
    np.testing.assert_allclose(square.from_picture(spot) * 64 - 0.5, centroid, atol=0.05)
    np.testing.assert_allclose(square.to_picture(square.from_picture(spot)), spot)


def test_fine_stripes_shrink_to_grey():
    stripes = np.tile(np.array([0, 255], np.uint8), (2000, 1000))
    assert np.abs(Square(1000, 1000, 1400, 0.1).cut(stripes, 128) - 127.5).max() < 15


def test_a_square_outside_the_picture_is_black():
    assert not Square(-500, 900, 300).cut(np.full((50, 50, 3), 255, np.uint8), 16).any()
