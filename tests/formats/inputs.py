"""The made-up inputs of the fixtures. `python inputs.py` writes fixtures for a new format, and never replaces any."""

import json
from pathlib import Path

import numpy as np

import facegrove
from facegrove import storage
from facegrove.recipes import get_recipe

HERE = Path(__file__).parent


def faces():
    """Crops, landmarks and labels from a formula, so that no generator or network can change them."""
    number, y, x = np.indices((66, 128, 128))
    labels = np.arange(66) % 3
    waves = np.sin((x * (number % 3) + y * (2 - number % 3)) / 9 + number) + np.sin(x * y / (50 + number))
    turns = np.arange(468) * 2.4
    landmarks = 64 + 50 * np.sqrt(np.arange(468) / 468)[:, None] * np.c_[np.cos(turns), np.sin(turns)]
    return (128 + 60 * waves).astype(np.uint8), np.tile(landmarks.astype(np.float32), (66, 1, 1)), labels


def table():
    X = np.sin(np.arange(240).reshape(60, 4) ** 2)
    return X, X[:, 0] * X[:, 1]


def answers(path):
    if path.stem.endswith("regressor"):
        return facegrove.load_model(path).predict(table()[0][::10] + 0.01)
    recognizer, (crops, landmarks, _) = facegrove.Recognizer.load(path), faces()
    return recognizer.model_.predict_proba(recognizer.recipe.features(crops[::11], landmarks[::11]))


def write_recognizer(recipe, path):
    crops, landmarks, labels = faces()
    recognizer = facegrove.Recognizer(recipe)
    recognizer.model_ = recipe.train(recipe.features(crops, landmarks), labels, None, 0)
    recognizer.classes_, recognizer.training_ = ("anger", "happy", "sad"), {"seed": 0}
    recognizer.save(path)


if __name__ == "__main__":
    few = {"cascade__learners": ("random", "extra", "logistic"), "cascade__n_estimators": 5, "cascade__cv": 2}
    default = get_recipe("default").with_settings(scanner__window_sizes=(11, 27), scanner__stride=16, **few)
    paper = get_recipe("paper").with_settings(scanner__window_sizes=(44,), scanner__n_estimators=3, **few)
    regressor = facegrove.CascadeForestRegressor(n_estimators=5, random_state=0)
    for name, write in {
        "default": lambda path: write_recognizer(default, path),
        "paper": lambda path: write_recognizer(paper, path),
        "regressor": lambda path: facegrove.save_model(regressor.fit(*table()), path),
    }.items():
        path = HERE / f"{storage.FORMAT_VERSION}-{name}.fgv"
        if not path.exists():
            write(path)
            path.with_suffix(".json").write_text(json.dumps(answers(path).round(6).tolist()) + "\n")
