import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load_file
from sklearn.linear_model import LogisticRegression

from facegrove import (
    CascadeForestClassifier,
    CascadeForestRegressor,
    DeepForestClassifier,
    FacegroveError,
    MultiGrainedScanner,
    load_model,
    save_model,
)

X = np.random.default_rng(0).normal(size=(101, 8))
y = (X[:, 2] > 0).astype(int)


def test_a_fresh_process_predicts_the_same_and_loads_no_face_library(tmp_path):
    scanner = MultiGrainedScanner(kinds=("random", "linear"), n_estimators=3)
    cascade = CascadeForestClassifier(("extra", "logistic"), n_estimators=5, calibrated=True, predictor="logistic")
    model = DeepForestClassifier(scanner, cascade, take_turns=True, random_state=0).fit(X, y)
    save_model(model, str(tmp_path / "model.fgv"))
    np.save(tmp_path / "X.npy", X)
    script = """
import sys, numpy, facegrove
numpy.save("out.npy", facegrove.load_model("model.fgv").predict_proba(numpy.load("X.npy")))
assert not {"cv2", "ai_edge_litert", "matplotlib"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), model.predict_proba(X))


@pytest.mark.parametrize("settings", [{}, {"passes_on": "trees", "keep_input": False}, {"turns": [[0, 1, 2], [5]]}])
@pytest.mark.parametrize("Cascade", [CascadeForestClassifier, CascadeForestRegressor])
def test_a_cascade_comes_back_whole_and_without_its_rows(tmp_path, Cascade, settings):
    frame = pd.DataFrame(X, columns=list("abcdefgh"))
    model = Cascade(n_estimators=4, predictor="random", random_state=0, **settings).fit(frame, y)
    save_model(model, tmp_path / "model.fgv")
    loaded = load_model(tmp_path / "model.fgv")
    np.testing.assert_array_equal(loaded.predict(frame), model.predict(frame))
    np.testing.assert_array_equal(loaded.feature_importances_, model.feature_importances_)
    arrays = load_file(tmp_path / "model.fgv").values()
    assert len(X) not in {len(array) for array in arrays if array.dtype in (np.float64, np.int64)}


def test_a_foreign_learner_is_refused(tmp_path):
    model = CascadeForestClassifier([LogisticRegression()], max_layers=1).fit(X, y)
    with pytest.raises(FacegroveError, match="LogisticRegression cannot be saved without pickle"):
        save_model(model, tmp_path / "model.fgv")
    assert not list(tmp_path.iterdir())


def test_a_model_with_a_random_state_object_is_saved_with_it(tmp_path):
    cascade = CascadeForestClassifier(n_estimators=3, random_state=np.random.RandomState(0)).fit(X, y)
    save_model(cascade, tmp_path / "a.fgv")
    loaded = load_model(tmp_path / "a.fgv")
    np.testing.assert_array_equal(loaded.predict_proba(X), cascade.predict_proba(X))
    assert loaded.random_state.randint(10**9) == cascade.random_state.randint(10**9)
