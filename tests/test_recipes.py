import numpy as np
import pytest
from evaluation.made_up import CLASSES, SMALL, made_up_set

from facegrove import Recognizer
from facegrove.features.orientations import Orientations
from facegrove.recipes import RECIPES, get_recipe

SHAPES = {"default": (27, 11, 16), "paper": (48, 48)}


@pytest.mark.parametrize("name", RECIPES)
def test_a_recipe_scores_its_layers_on_unseen_people(name):
    rng, people = np.random.default_rng(0), np.arange(180) // 3
    recipe = RECIPES[name].with_settings(cascade__max_layers=1, cascade__n_estimators=20, scanner__n_estimators=4)
    faces = {source: rng.integers(0, 256, (60, *SHAPES[name]), np.uint8)[people] for source in recipe.sources}
    assert recipe.train(faces, people % 2, "ab", people, seed=0).layer_scores[0] < 0.7
    assert recipe.train(faces, people % 2, "ab", np.arange(180), seed=0).layer_scores[0] > 0.8


@pytest.mark.parametrize("name", RECIPES)
def test_a_changed_recipe_has_its_trees_and_says_so(name):
    recipe = get_recipe(name).with_settings(cascade__n_estimators=5, cascade__calibrated=False)
    model = Recognizer(recipe).fit(made_up_set()).model_
    assert {len(copies[0].predictor) for copies in model.predictor.cascade.layers[0].learners[:2]} == {5}
    assert model.describe()["recipe"].startswith(f"{name}, cascade__n_estimators=5")
    assert get_recipe(name).with_settings(cascade__cv=5).name == name


def test_each_of_several_sources_is_scanned_and_saved(tmp_path):
    trained = Recognizer(SMALL.with_settings(sources=(*SMALL.sources, Orientations()))).fit(made_up_set())
    trained.save(tmp_path / "a.fgv")
    loaded = Recognizer.load(tmp_path / "a.fgv")
    assert [scanner.input_shape for scanner in loaded.model_.predictor.scanners] == [(48, 48), (27, 11, 16)]
    fresh = made_up_set(1, seed=1).samples
    assert [loaded.predict(sample.source) for sample in fresh] == [trained.predict(sample.source) for sample in fresh]
    assert tuple(loaded.predict(sample.source)[0].label for sample in fresh) == CLASSES


def test_one_face_a_class_is_learned():
    model, fresh = Recognizer().fit(made_up_set(1)), made_up_set(3, seed=1).samples
    assert [model.predict(sample.source)[0].label for sample in fresh] == [sample.label for sample in fresh]


def test_a_class_with_one_clip_is_still_learned(caplog):
    clips = made_up_set(10, subject=lambda *_: None, group=lambda _, label: f"clip {label}")
    model, fresh = Recognizer().fit(clips), made_up_set(3, seed=1).samples
    assert [model.predict(sample.source)[0].label for sample in fresh] == [sample.label for sample in fresh]
    assert "anger, happy, sad show one person or scene" in caplog.text
