import numpy as np
import pytest
from evaluation.made_up import SMALL, made_up_set

from facegrove.deep import DeepForestClassifier
from facegrove.errors import FacegroveError
from facegrove.evaluation import evaluate
from facegrove.recognizer import Recognizer


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "small.fgv"
    Recognizer(SMALL).fit(made_up_set(8), crops=True).save(path)
    return path


def test_a_model_chooses_among_the_shared_classes_and_trains_nothing(model, monkeypatch):
    monkeypatch.setattr(DeepForestClassifier, "fit", None)
    result = evaluate(made_up_set(classes=("pain", "happy", "sad"), seed=1), model=model, crops=True)
    assert result.classes == ("happy", "sad")
    assert result.probabilities.sum(axis=1) == pytest.approx(np.ones(12))
    assert result.accuracy > 0.9
    assert (result.summary["baselines"], result.summary["by_subject"]) == ({}, None)
    assert [note.rpartition(": ")[2] for note in result.plan.notes] == ["pain.", "anger."]


def test_only_the_test_part_of_a_split_set_is_scored(model):
    dataset = made_up_set(seed=1, split=lambda subject, _: ("train", "validation", "test")[subject % 3])
    assert list(evaluate(dataset, model=model, crops=True).summary["subject_accuracy"]) == ["p2", "p5"]


def test_one_shared_class_is_refused(model):
    with pytest.raises(FacegroveError, match="The model has anger, happy, sad; the set has happy, pain"):
        evaluate(made_up_set(classes=("pain", "happy")), model=model)


@pytest.mark.parametrize(
    "options", [{"repeats": 2}, {"folds": 3}, {"protocol": "loso"}, {"baselines": "all"}, {"recipe": "paper"}]
)
def test_training_options_are_refused(model, options):
    with pytest.raises(FacegroveError, match="not trained"):
        evaluate(made_up_set(), model=model, **options)
