import numpy as np
import pytest

from facegrove.recipes import RECIPES

SHAPES = {"default": (27, 11, 16), "paper": (48, 48)}


@pytest.mark.parametrize("name", RECIPES)
def test_a_recipe_scores_its_layers_on_unseen_people_without_a_rehearsal(name, monkeypatch):
    monkeypatch.setattr("facegrove.deep.deep_forest.rehearse", lambda *_, **__: pytest.fail("rehearsed"))
    rng, people = np.random.default_rng(0), np.arange(180) // 3
    faces, noise = rng.integers(0, 256, (60, *SHAPES[name]), np.uint8)[people], people % 2
    recipe = RECIPES[name].with_settings(cascade__max_layers=1, cascade__n_estimators=20, scanner__n_estimators=4)
    assert recipe.train(faces, noise, people, seed=0).layer_scores_[0] < 0.7
    assert recipe.train(faces, noise, None, seed=0).layer_scores_[0] > 0.8
