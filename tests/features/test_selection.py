import cv2
import numpy as np
import pytest

from facegrove import Recognizer, evaluate
from facegrove.datasets import Dataset, Sample
from facegrove.features.selection import adds_to_scores, classes_differ_by_side
from facegrove.recipes import get_recipe

QUICK = get_recipe("default").with_settings(cascade__max_layers=1)


def features(counts, sided, seed):
    """The first two classes are alike but for a few asymmetric features, if `sided`."""
    rng, labels = np.random.default_rng(seed), np.repeat(np.arange(len(counts)), counts)
    symmetric, asymmetric = rng.normal(size=(2, len(labels), 200))
    symmetric += rng.normal(size=(len(counts), 200))[np.maximum(labels, 1)] / 2
    asymmetric[:, :30] += sided * 1.5 * ((labels == 0) * 1.0 - (labels == 1))[:, None]
    return symmetric, asymmetric, labels, np.arange(len(labels)), seed


@pytest.mark.parametrize("counts", [(6, 6), (40, 40), (12, 12, 100, 100, 100), (15, 15, 3000)])
@pytest.mark.parametrize("sided", [False, True])
def test_sides_are_noticed_only_where_they_matter(counts, sided):
    assert [classes_differ_by_side(*features(counts, sided, seed)) for seed in range(5)] == [sided] * 5


@pytest.mark.parametrize("count", [60, 4000])
@pytest.mark.parametrize("telling", [False, True])
def test_a_source_is_kept_only_if_it_tells_more(count, telling):
    for seed in range(3):
        rng, labels = np.random.default_rng(seed), np.arange(count) % 3
        first, other = rng.normal(size=(2, count, 100))
        first += rng.normal(size=(3, 100))[labels] / 5
        other += rng.normal(size=(3, 100))[labels] * telling / 2
        assert adds_to_scores(first, other, labels, np.arange(count), seed) == telling


def test_the_frames_of_one_clip_count_once():
    rng, clips = np.random.default_rng(0), np.arange(400) // 50
    for seed in range(20):
        symmetric, asymmetric = rng.normal(size=(2, 8, 20))[:, clips]
        assert not classes_differ_by_side(symmetric, asymmetric, clips % 2, clips, seed)


def marked_faces(crop, places, seed):
    rng, samples = np.random.default_rng(seed), []
    for number in range(10):
        for label, place in places.items():
            face = cv2.circle(crop.copy(), place, 6, (0, 0, 0), -1) * 0.8 + rng.integers(0, 50, (*crop.shape[:2], 1))
            samples.append(Sample(f"{label}/{number}", face.astype(np.uint8), label, str(number)))
    return Dataset.of(samples, "made up")


def test_the_default_recipe_learns_sides_and_a_saved_model_keeps_them(tight_crop, tmp_path, monkeypatch):
    monkeypatch.setattr("facegrove.datasets.duplicates._THRESHOLD", 2)  # They all show one portrait.
    mirrored = np.hstack([tight_crop[:, :57], tight_crop[:, 56::-1]])
    places = {"left": (30, 70), "right": (83, 70)}
    assert evaluate(marked_faces(mirrored, places, 0), recipe=QUICK, folds=5, baselines="none").accuracy == 1
    Recognizer(QUICK).fit(marked_faces(mirrored, places, 0)).save(tmp_path / "sides.fgv")
    model, fresh = Recognizer.load(tmp_path / "sides.fgv"), marked_faces(mirrored, places, 1).samples
    assert model.describe()["features"] == ["orientations", "asymmetry"]
    assert [model.predict(sample.source)[0].label for sample in fresh] == [sample.label for sample in fresh]


def test_other_classes_keep_the_folded_face(tight_crop, monkeypatch):
    monkeypatch.setattr("facegrove.datasets.duplicates._THRESHOLD", 2)
    model = Recognizer(QUICK).fit(marked_faces(tight_crop, {"brow": (57, 10), "chin": (57, 105)}, 0))
    assert "asymmetry" not in model.describe()["features"]
