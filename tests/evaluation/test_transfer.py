import io
from dataclasses import replace

import numpy as np
import pytest
from evaluation.made_up import SMALL, made_up_set
from PIL import Image

from facegrove import DeepForestClassifier
from facegrove.datasets import load_dataset
from facegrove.datasets.prepared import prepare_dataset
from facegrove.errors import FacegroveError
from facegrove.evaluation import evaluate
from facegrove.recognition.recognizer import Recognizer


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "small.fgv"
    Recognizer(SMALL).fit(made_up_set(8), crops=True).save(path)
    return path


def test_a_model_chooses_among_the_shared_classes_and_trains_nothing(model, monkeypatch):
    monkeypatch.setattr(DeepForestClassifier, "_fit_views", None)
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


def renamed(samples, sources):
    return [
        replace(sample, name=f"copy/{sample.name}", source=new) for sample, new in zip(samples, sources, strict=True)
    ]


def compressed(picture, scale=1):
    file = io.BytesIO()
    picture.resize((round(scale * picture.width), round(scale * picture.height))).save(file, "JPEG", quality=90)
    return np.array(Image.open(file))


@pytest.mark.parametrize("copying", ["renamed", "exported", "compressed", "mirrored"])
def test_copies_of_the_training_pictures_are_left_out(model, copying):
    trained, fresh = made_up_set(8), made_up_set(seed=1)
    sources = [sample.source for sample in trained.samples]
    copies = {
        "renamed": sources,
        "exported": prepare_dataset(trained, crops=True).crops,
        "compressed": [compressed(Image.fromarray(source)) for source in sources],
        "mirrored": [source[:, ::-1] for source in sources],
    }[copying]
    result = evaluate(fresh.with_samples([*fresh.samples, *renamed(trained.samples, copies)]), model=model, crops=True)
    assert result.plan.faces.dataset.samples == fresh.samples
    assert {image["status"] for image in result.summary["skipped"]} == {"trained_on"}
    assert "Left out 24 pictures that the model was trained on." in result.plan.notes


def test_with_only_training_pictures_there_is_no_score(model):
    with pytest.raises(FacegroveError, match="trained on 24 of these 24"):
        evaluate(made_up_set(8), model=model)


def test_a_model_without_digests_gets_a_caution(model):
    old = Recognizer.load(model)
    old.model_ = replace(old.model_, digests=None)
    for each in old, Recognizer(SMALL, start_from=old).fit(made_up_set(seed=3), crops=True):
        notes = evaluate(made_up_set(), model=each).plan.notes
        assert sum("no record of its training pictures" in note for note in notes) == 1


def test_shrunk_training_photos_are_known_and_other_people_are_not(shared_data):
    london = load_dataset(shared_data / "london", subject_pattern=r"^(\d+)_")
    samples = sorted(london.samples, key=lambda sample: sample.subject)
    trained, others = samples[:20], samples[20:60]
    recognizer = Recognizer(SMALL).fit(london.with_samples(trained))
    copies = renamed(trained, [compressed(Image.open(sample.source), 0.5) for sample in trained])
    result = evaluate(london.with_samples([*copies, *others]), model=recognizer)
    assert list(result.plan.faces.dataset.samples) == others


def test_other_pictures_of_a_person_who_was_trained_on_are_not_by_subject(model):
    fresh = made_up_set(seed=1)
    known = replace(fresh.samples[0], source=made_up_set(8).samples[0].source)
    summary = evaluate(fresh.with_samples([known, *fresh.samples[1:]]), model=model, crops=True).summary
    assert summary["by_subject"] is False and "1 of the 6 tested" in summary["separation"]


def test_a_balance_changes_a_saved_model_and_needs_one():
    training = made_up_set(8)
    uneven = training.with_samples(each for each in training.samples if each.label != "sad" or each.subject < "p3")
    recognizer, faces = Recognizer(SMALL).fit(uneven, crops=True), made_up_set(seed=1)
    as_trained, even = (evaluate(faces, model=recognizer, balance=balance, crops=True) for balance in (None, 1))
    assert (even.probabilities[:, 2] > as_trained.probabilities[:, 2]).all()
    with pytest.raises(FacegroveError, match="needs `model`"):
        evaluate(faces, balance=1)
