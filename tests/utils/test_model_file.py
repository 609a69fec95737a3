import json
import pickle

import numpy as np
import pytest
import safetensors.numpy
import sklearn
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

from facegrove import CascadeForestClassifier, FacegroveError, ForestClassifier, load_model, save_model
from facegrove._utils import model_file
from facegrove.forest.predictor import ForestPredictor

X = np.random.default_rng(0).normal(size=(30, 4))
Y = np.array(["a", "é", "c"] * 10)


@pytest.fixture(scope="module")
def forest():
    return ForestClassifier(3, min_samples_leaf=2, class_weight={"a": 2}, random_state=0).fit(X, Y)


@pytest.fixture(scope="module")
def content(forest, tmp_path_factory):
    path = tmp_path_factory.mktemp("storage") / "forest.fgv"
    save_model(forest, path)
    return path.read_bytes()


def opened(content, folder):
    (folder / "model.fgv").write_bytes(content)
    return load_model(folder / "model.fgv")


def test_a_model_comes_back_whole(forest, content, tmp_path):
    loaded = opened(content, tmp_path)
    assert loaded.get_params() == forest.get_params()
    assert loaded.classes_.tolist() == ["a", "c", "é"]
    np.testing.assert_array_equal(loaded.predict_proba(X), forest.predict_proba(X))


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(place=st.floats(0, 1, exclude_max=True), byte=st.integers(0, 255), cut=st.booleans())
def test_a_damaged_file_is_refused_or_unharmed(forest, content, tmp_path_factory, place, byte, cut):
    at = int(place * len(content))
    damaged = content[:at] if cut else content[:at] + bytes([byte]) + content[at + 1 :]
    try:
        loaded = opened(damaged, tmp_path_factory.getbasetemp())
    except FacegroveError:
        return
    np.testing.assert_array_equal(loaded.predict_proba(X), forest.predict_proba(X))


@pytest.mark.parametrize("other", [b"", b"hello", pickle.dumps([1]), safetensors.numpy.save({"weights": np.ones(3)})])
def test_other_files_are_named_as_such(other, tmp_path):
    with pytest.raises(FacegroveError, match="damaged or is not a facegrove model"):
        opened(other, tmp_path)


def test_trees_that_point_outside_are_refused_despite_a_sound_checksum(forest, tmp_path, monkeypatch):
    state = forest._predictor.to_stored()
    state[2][0] = 4  # The first branch's feature.
    monkeypatch.setattr(ForestPredictor, "to_stored", lambda trees: state)
    save_model(forest, tmp_path / "model.fgv")
    with pytest.raises(FacegroveError, match="points outside"):
        load_model(tmp_path / "model.fgv")


def test_a_file_can_name_only_storable_classes(tmp_path, monkeypatch):
    monkeypatch.setattr(
        model_file, "_encode", lambda *_: json.loads('{"type": "fitted", "predictor": {"type": "Popen"}}')
    )
    model_file.save(None, tmp_path / "model.fgv")
    with pytest.raises(FacegroveError, match="Popen"):
        load_model(tmp_path / "model.fgv")


def test_a_later_format_asks_for_a_newer_release(forest, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(model_file, "FORMAT_VERSION", model_file.FORMAT_VERSION + 1)
        save_model(forest, tmp_path / "model.fgv")
    with pytest.raises(FacegroveError, match="newer facegrove"):
        load_model(tmp_path / "model.fgv")


def test_a_failed_save_keeps_the_earlier_model(forest, content, tmp_path, monkeypatch):
    path = tmp_path / "model.fgv"
    path.write_bytes(content)
    with pytest.raises(FacegroveError, match="DecisionTreeClassifier cannot be saved without pickle"):
        save_model(CascadeForestClassifier([DecisionTreeClassifier()]).fit(X, Y), path)

    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(FacegroveError, match="No space left"):
        save_model(forest, path)
    assert path.read_bytes() == content
    assert list(tmp_path.iterdir()) == [path]


def test_a_request_for_metadata_does_not_stop_saving(tmp_path):
    with sklearn.config_context(enable_metadata_routing=True):
        forest = ForestClassifier(3).set_fit_request(groups=True).fit(X, Y)
    save_model(forest, tmp_path / "model.fgv")
    np.testing.assert_array_equal(load_model(tmp_path / "model.fgv").predict(X), forest.predict(X))
