from dataclasses import replace

import numpy as np
import pytest
from evaluation.made_up import CLASSES, made_up_set, rated_set

from facegrove import Recognizer
from facegrove.datasets.prepared import prepare_dataset
from facegrove.deep.regression.joint_ridge import adds_to_ridge
from facegrove.errors import FacegroveError

TARGETS = {
    "level": lambda level: level,
    "tiny": lambda level: 1e-12 * level,
    "far": lambda level: 1e12 + level,
    "rare": lambda level: 20 * max(0, level - 0.75),
}
FRESH = prepare_dataset(rated_set(6, seed=1, **TARGETS), crops=True)


def values(recognizer):
    return recognizer.model_.predict_values(recognizer.model_.features(FRESH.crops, FRESH.landmarks))


@pytest.fixture(scope="module")
def trained():
    return Recognizer().fit(rated_set(10, **TARGETS), crops=True)


def test_any_scale_is_learned_and_the_extremes_are_reached(trained):
    predicted, spans = values(trained), np.ptp(FRESH.values, axis=0)
    assert (np.abs(predicted - FRESH.values).mean(axis=0) < 0.12 * spans).all()
    assert (np.ptp(predicted, axis=0) > 0.6 * spans).all() and predicted[:, 3].min() >= 0


def test_neither_threads_nor_saving_change_the_values(trained, tmp_path):
    Recognizer(n_jobs=1).fit(rated_set(10, **TARGETS), crops=True).save(tmp_path / "own.fgv")
    loaded = Recognizer.load(tmp_path / "own.fgv")
    assert loaded.targets_ == tuple(TARGETS) and np.array_equal(values(loaded), values(trained))


def test_models_of_classes_and_of_numbers_start_from_each_other(trained, model_file):
    for base in model_file, trained:
        started = Recognizer(start_from=base).fit(rated_set(4, seed=2), crops=True)
        assert np.corrcoef(values(started)[:, 0], FRESH.values[:, 0])[0, 1] > 0.8
    classifier = Recognizer(start_from=trained).fit(made_up_set(5))
    assert tuple(classifier.predict(each.source)[0].label for each in made_up_set(1, seed=3).samples) == CLASSES


def test_five_faces_of_one_person_can_be_learned():
    assert np.isfinite(values(Recognizer().fit(rated_set(1), crops=True))).all()


def test_a_view_is_kept_only_if_it_adds():
    first, other, noise = np.random.default_rng(0).normal(size=(3, 200, 30)).astype(np.float32)
    values, groups = np.c_[first[:, 0], other[:, 0]].astype(float), np.arange(200)
    assert adds_to_ridge(first, other, values, groups, 0) and not adds_to_ridge(first, noise, values, groups, 0)


def test_what_cannot_be_learned_is_refused():
    rated = rated_set(2)
    with pytest.raises(FacegroveError, match="Every face has 3 for 'level'"):
        Recognizer().fit(rated.with_samples(replace(each, values=(3,)) for each in rated.samples), crops=True)
    with pytest.raises(FacegroveError, match="5 faces or more"):
        Recognizer().fit(rated.with_samples(rated.samples[:2]), crops=True)
    with pytest.raises(FacegroveError, match="needs classes"):
        Recognizer().fit(rated, balance=1)
