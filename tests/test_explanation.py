from types import SimpleNamespace

import numpy as np
import pytest
from evaluation.made_up import SMALL
from scipy.special import softmax

from facegrove import FacegroveError, load_dataset
from facegrove.datasets.prepared import prepare_dataset
from facegrove.explanation import GRID, explain, hide, overlay
from facegrove.faces.alignment import CROP_SIZE, AlignedFace
from facegrove.faces.squares import Square

MARKED_CELLS = {"left": (2, 1), "low": (5, 3), "right": (1, 5)}


def made_up_face(label, landmarks, generator):
    """Faint noise, with a striped mark in the cell that gives the class."""
    crop = generator.normal(128, 8, (CROP_SIZE, CROP_SIZE))
    top, left = (cell * CROP_SIZE // GRID for cell in MARKED_CELLS[label])
    crop[top : top + 18, left : left + 18] += np.repeat([90, -90, 90], 6)
    return AlignedFace(crop.clip(0, 255).astype(np.uint8), landmarks)


def fitted(faces, labels):
    classes, numbers = np.unique(labels, return_inverse=True)
    features = SMALL.features(*map(np.array, zip(*faces, strict=True)), 1)
    return SMALL.train(features, numbers, classes.tolist(), np.arange(len(labels)), 0, 1)


def falls_in_probability(model, faces, labels, hidden_cells=4, draws=8):
    """For each face, the fall when its top cells are hidden, and the mean fall when as many random ones are."""
    generator, falls = np.random.default_rng(0), []
    for face, label in zip(faces, labels, strict=True):
        scores = np.vstack([explain(model, face, label).ravel(), generator.random((draws, GRID**2))])
        choices = (-scores).argsort().argsort() < hidden_cells
        crops = [face.crop, *hide(face.crop, choices.reshape(-1, GRID, GRID))]
        vectors = model.predict_proba(np.array(crops), np.array([face.landmarks] * len(crops)))
        whole, top, *random = vectors[:, model.classes.index(label)]
        falls.append((whole - top, whole - np.mean(random)))
    return np.transpose(falls)


@pytest.fixture(scope="module")
def made_up():
    """A model, and unseen faces with their labels."""
    generator, labels = np.random.default_rng(0), [*MARKED_CELLS] * 12
    landmarks = generator.uniform(16, CROP_SIZE - 16, (468, 2)).astype(np.float32)
    faces = [made_up_face(label, landmarks, generator) for label in labels]
    return fitted(faces[6:], labels[6:]), faces[:6], labels[:6]


def test_the_strongest_support_lies_on_the_mark_that_gives_the_class(made_up):
    model, faces, labels = made_up
    for face, label in zip(faces, labels, strict=True):
        support = explain(model, face, label)
        assert np.unravel_index(support.argmax(), support.shape) == MARKED_CELLS[label]


def test_hiding_top_regions_of_made_up_faces_costs_more_than_hiding_random_ones(made_up):
    top, random = falls_in_probability(*made_up)
    assert (top > random).all()


def test_hiding_top_regions_of_real_faces_costs_more_than_hiding_random_ones(shared_data):
    dataset = load_dataset(shared_data / "london", subject_pattern=r"^(\d{3})")
    people = sorted({sample.subject for sample in dataset.samples})[:26]
    prepared = prepare_dataset(dataset.with_samples([each for each in dataset.samples if each.subject in people]))
    faces = list(map(AlignedFace, prepared.crops, prepared.landmarks, strict=True))
    labels = [sample.label for sample in prepared.dataset.samples]
    unseen = np.isin([sample.subject for sample in prepared.dataset.samples], people[:6])

    def part(chosen):
        return [[column[index] for index in np.flatnonzero(chosen)] for column in (faces, labels)]

    top, random = falls_in_probability(fitted(*part(~unseen)), *part(unseen))
    assert top.mean() > 2 * abs(random.mean())
    assert np.mean(top > random) > 0.8


def test_a_probability_that_rounds_to_one_still_ranks_regions(made_up):
    _, faces, _ = made_up

    def certain(crops):
        return softmax(np.column_stack([40 + crops.std(axis=(1, 2)), np.zeros(len(crops))]), axis=1)

    model = SimpleNamespace(classes=("left", "other"), predict_proba=lambda crops, *_: certain(crops))
    assert certain(faces[0].crop[None])[0, 0] == 1
    support = explain(model, faces[0], "left")
    assert np.unravel_index(support.argmax(), support.shape) == MARKED_CELLS["left"]
    np.testing.assert_allclose(explain(model, faces[0], "other"), -support)


def test_an_unknown_label_is_refused(made_up):
    model, faces, _ = made_up
    with pytest.raises(FacegroveError, match="no class called 'uncertain'"):
        explain(model, faces[0], "uncertain")


@pytest.mark.parametrize("angle", [0, 0.5, np.pi / 2])
def test_the_overlay_lies_on_the_supporting_cell_of_a_turned_square(angle):
    image, square, support = np.zeros((200, 300, 3), np.uint8), Square(170, 90, 140, angle), np.zeros((GRID, GRID))
    support[1, 4], support[5, 1] = 2, -9
    brightness = overlay(image, support, square).sum(axis=2)
    centre = np.average(np.argwhere(brightness), axis=0, weights=brightness[brightness > 0])[::-1]
    np.testing.assert_allclose(centre, square.to_picture(np.array([4.5, 1.5]) / GRID), atol=0.5)
    assert not image.any()


def test_the_overlay_is_clipped_to_the_picture_and_clear_without_support():
    image, everywhere = np.full((50, 60, 3), 77, np.uint8), np.ones((GRID, GRID))
    changed = (overlay(image, everywhere, Square(0, 0, 40)) != image).any(axis=2)
    assert changed[:15, :15].all() and not changed[22:].any() and not changed[:, 22:].any()
    np.testing.assert_array_equal(overlay(image, everywhere, Square(-99, 20, 40)), image)
    np.testing.assert_array_equal(overlay(image, -everywhere, Square(30, 20, 40)), image)
