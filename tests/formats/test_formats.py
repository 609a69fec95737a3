"""A model saved by any release must open in every later one, and predict as it did."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest
from evaluation.made_up import made_up_set
from formats.inputs import FACE_MODELS, HERE, answers, library_inputs, table
from safetensors.numpy import load_file
from scenes import write_picture
from skimage.data import astronaut
from sklearn.base import clone

from facegrove import FacegroveError, Recognizer, load_model, save_model
from facegrove._utils.model_file import FORMAT_VERSION, TYPES
from facegrove.model import BUNDLED_FILE

FIXTURES = sorted(HERE.glob("*.fgv"))
each_fixture = pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)


@each_fixture
def test_a_saved_model_predicts_as_it_did(path):
    np.testing.assert_allclose(answers(path), json.loads(path.with_suffix(".json").read_text()), atol=2e-3)


@each_fixture
def test_saving_it_again_in_the_present_format_changes_nothing(path, tmp_path):
    if path.stem.endswith(FACE_MODELS):
        Recognizer.load(path).save(tmp_path / path.name)
    else:
        save_model(load_model(path), tmp_path / path.name)
    np.testing.assert_array_equal(answers(tmp_path / path.name), answers(path))


@pytest.mark.parametrize("name", ["forest", "cascade", "scanner", "deep"])
def test_an_old_estimator_has_today_s_parameters_and_can_be_refitted(name):
    estimator = load_model(HERE / f"1-{name}.fgv")
    assert estimator.get_params(deep=False).keys() == type(estimator)().get_params(deep=False).keys()
    assert (estimator.random_state, estimator.classes_.tolist()) == (0, ["down", "up"])
    assert clone(estimator).fit(library_inputs(name), np.where(table()[0][:, 0] > 0, "up", "no")).classes_[0] == "no"


def test_old_estimators_keep_their_attributes():
    forest, cascade, deep = (load_model(HERE / f"1-{name}.fgv") for name in ("forest", "cascade", "deep"))
    assert (forest.feature_names_in_.tolist(), forest.class_weight) == (list("abcd"), {"up": 2})
    assert forest.oob_decision_function_.shape == (60, 2) and forest.oob_score_ > 0.7
    assert (cascade.balance, cascade.layers_[0].learners[0][1].max_depth, len(cascade.layer_scores_)) == (0.5, 2, 2)
    assert cascade.feature_importances_.argmax() == 0 and deep.feature_importances_.shape == (6, 6)


def test_an_old_recognizer_can_be_refitted_by_its_own_recipe():
    recognizer = Recognizer.load(HERE / "1-paper.fgv")
    assert (recognizer.recipe.name, recognizer.recipe.model.cascade.validation_fraction) == ("paper", None)
    assert recognizer.fit(made_up_set()).describe()["n"] == 18


def test_each_loader_names_the_other():
    with pytest.raises(FacegroveError, match=r"Recognizer\.load"):
        load_model(HERE / "1-paper.fgv")
    with pytest.raises(FacegroveError, match="load_model"):
        Recognizer.load(HERE / "1-forest.fgv")


def test_the_manual_states_every_type_and_field():
    page = (HERE.parents[1] / "docs/architecture.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(\w+)` \|(.*?)\|", page.partition("## The model file")[2], re.MULTILINE)
    assert {name: tuple(re.findall(r"`(\w+)`", fields)) for name, fields in rows} == dict(TYPES.values())


def test_every_type_is_in_a_fixture_of_the_present_format():
    paths = HERE.glob(f"{FORMAT_VERSION}-*.fgv")
    descriptions = b"".join(load_file(path)["description"].tobytes() for path in paths).decode()
    missing = {name for name, _ in TYPES.values()} - set(re.findall(r'"type": "(\w+)"', descriptions))
    assert missing == {"visibility_detector"}  # Only the package's own file holds one.


def test_the_bundled_model_is_small_and_sees_a_smile():
    model = Recognizer.load("bundled")
    assert BUNDLED_FILE.stat().st_size <= 12_000_000
    assert model.classes_ == ("anger", "disgust", "fear", "happy", "sad", "surprise", "neutral")
    assert model.model_.balance == 1
    (face,) = model.predict(astronaut())
    assert face.label == "happy" and face.confidence > 0.9


def test_labelling_a_photo_imports_no_scikit_learn(tmp_path):
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); from facegrove.cli import main; main()"
    command = [sys.executable, "-c", script, "predict", write_picture(tmp_path / "a.png")]
    words = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "ok" in words and "sklearn" not in words
