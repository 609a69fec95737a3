import math

import cv2
import numpy as np
import pytest
from skimage import data

from facegrove.faces.finding import find_faces, refit_face
from facegrove.faces.images import image_files, read_image
from facegrove.faces.networks.landmarks import enclosing_square, eye_centres
from facegrove.faces.squares import Square


def distance(landmarks, expected):
    return np.linalg.norm(landmarks - expected, axis=1).mean()


def paste(canvas, portrait, face, x, y, face_side):
    size = round(1.6 * face_side)
    canvas[y : y + size, x : x + size] = enclosing_square(face.landmarks).scaled(1.6).cut(portrait, size)
    return x + size / 2, y + size / 2


def test_the_portrait_has_its_eyes_in_place(face):
    np.testing.assert_allclose(eye_centres(face.landmarks), [[103, 101], [147, 103]], atol=3)
    assert face.landmarks.shape == (468, 2) and face.landmarks.dtype == np.float32
    assert all(type(number) is int for number in face.box)
    assert face.score > 0.99


@pytest.mark.parametrize("largest_only", [False, True])
@pytest.mark.parametrize("degrees", [-45, 30, 90, 135, 180, 270])
def test_turned_faces_get_their_true_landmarks(portrait, face, degrees, largest_only):
    view = Square.around(portrait)._replace(angle=math.radians(degrees))
    (turned,) = find_faces(view.cut(portrait, 256), largest_only=largest_only)
    assert distance(view.to_picture((turned.landmarks + 0.5) / 256), face.landmarks) < 2


@pytest.mark.parametrize("quarters", [0, 1, 2])
def test_twelve_small_faces_are_found(portrait, face, quarters):
    canvas = np.full((1080, 1920, 3), 90, np.uint8)
    for place in range(12):
        paste(canvas, portrait, face, 20 + 590 * (place % 4), 30 + 430 * (place // 4), 60)
    assert len(find_faces(np.rot90(canvas, quarters).copy())) == 12


def test_faces_of_all_sizes_come_largest_first(portrait, face):
    canvas = np.full((1080, 1920, 3), 200, np.uint8)
    places = [(50, 100, 500), (900, 50, 250), (1320, 620, 140), (1750, 60, 60)]
    centres = [paste(canvas, portrait, face, *place) for place in places]
    faces = find_faces(canvas)
    np.testing.assert_allclose([enclosing_square(found.landmarks)[:2] for found in faces], centres, atol=15)
    assert [found.box for found in find_faces(canvas, largest_only=True)] == [faces[0].box]


@pytest.mark.parametrize("sides", [(900, 126), (60,), (150, 60, 60, 60)])
def test_a_phone_photo_is_searched_to_the_stated_limits(portrait, face, sides):
    canvas = np.full((3024, 4032, 3), 120, np.uint8)
    for place, side in enumerate(sides):
        paste(
            canvas,
            portrait,
            face,
            3500 - 1000 * place if side < 200 else 0,
            2500 - 700 * place if side < 200 else 0,
            side,
        )
    assert len(find_faces(canvas)) == len(sides)


def test_a_cut_out_face_that_overflows_the_frame_is_found_and_clipped(portrait, face):
    mask = cv2.fillConvexPoly(np.zeros_like(portrait), cv2.convexHull(face.landmarks.astype(np.int32)), (1, 1, 1))
    (found,) = find_faces(enclosing_square(face.landmarks).scaled(0.9).cut(portrait * mask, 512))
    x, y, width, height = found.box
    assert found.landmarks.max() > 512
    assert x >= 0 and y >= 0 and x + width <= 512 and y + height == 512


@pytest.mark.parametrize("shape", [(1, 1), (2, 40_000), (480, 640)])
@pytest.mark.parametrize("level", [0, 128, 255])
def test_blank_pictures_have_no_face(shape, level):
    assert find_faces(np.full((*shape, 3), level, np.uint8)) == []


@pytest.mark.parametrize("name", ["coffee", "coins", "chelsea", "gravel"])
def test_things_have_no_face(name):
    assert find_faces(read_image(getattr(data, name)())) == []


def test_refitting_follows_a_face_until_it_is_gone(portrait, face):
    moved = refit_face(np.roll(portrait, (6, 12), axis=(0, 1)), face)
    assert distance(moved.landmarks, face.landmarks + np.array([12, 6])) < 1.5
    assert refit_face(np.zeros_like(portrait), face) is None


def test_posed_pictures_have_one_face_whichever_way_up(shared_data):
    paths = image_files(shared_data / "ckplus") + image_files(shared_data / "london")
    for number, path in enumerate(paths[::7]):
        image = read_image(path)
        (upright,) = find_faces(image)
        quarters = 1 + number % 3
        (turned,) = find_faces(np.rot90(image, quarters).copy())
        turn = enclosing_square(upright.landmarks).angle - enclosing_square(turned.landmarks).angle
        assert math.cos(turn - quarters * math.pi / 2) > 0.99, path


def test_false_detections_have_no_face(shared_data):
    assert [find_faces(read_image(path)) for path in image_files(shared_data / "not_faces")] == [[]] * 20
