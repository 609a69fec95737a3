"""A model saved by any release must open in every later one, and predict as it did."""

import json

import numpy as np
import pytest
from formats.inputs import HERE, answers
from skimage.data import astronaut

from facegrove import Recognizer, recognizer, storage


@pytest.mark.parametrize("version", range(1, storage.FORMAT_VERSION + 1))
@pytest.mark.parametrize("name", ["default", "paper", "regressor"])
def test_a_saved_model_predicts_as_it_did(version, name):
    path = HERE / f"{version}-{name}.fgv"
    np.testing.assert_allclose(answers(path), json.loads(path.with_suffix(".json").read_text()), atol=2e-3)


def test_the_bundled_model_is_small_and_sees_a_smile():
    model = Recognizer.load("bundled")
    assert recognizer._BUNDLED_FILE.stat().st_size <= 20_000_000
    assert model.classes_ == ("anger", "disgust", "fear", "happy", "sad", "surprise", "neutral")
    (face,) = model.predict(astronaut())
    assert face.label == "happy" and face.confidence > 0.9
