from dataclasses import replace

import numpy as np
import pytest
from evaluation.made_up import CLASSES, SMALL, made_up_set, run_command, write_set

from facegrove import Recognizer, load_dataset
from facegrove.datasets import Dataset, Sample
from facegrove.datasets.digests import is_known, picture_digests
from facegrove.datasets.prepared import prepare_dataset
from facegrove.features.reading import take
from facegrove.model import FaceModel
from facegrove.recipes import DEFAULT

FRESH = made_up_set(3, seed=1).samples


def labels(model):
    return [model.predict(sample.source)[0].label for sample in FRESH]


@pytest.mark.parametrize("classes", [CLASSES, ("anger", "calm", "bored"), ("a", "b", "c")])
def test_the_classes_may_differ_and_the_saved_model_needs_no_other_file(model_file, tmp_path, classes):
    (tmp_path / "base.fgv").write_bytes(model_file.read_bytes())
    trained = Recognizer(start_from=tmp_path / "base.fgv").fit(made_up_set(5, classes, seed=2))
    trained.save(tmp_path / "own.fgv")
    (tmp_path / "base.fgv").unlink()
    loaded = Recognizer.load(tmp_path / "own.fgv")
    assert labels(loaded) == list(classes) * 3
    assert loaded.predict(FRESH[0].source) == trained.predict(FRESH[0].source)


def test_a_model_that_started_from_another_can_be_started_from_and_knows_every_training_picture(model_file):
    first = Recognizer(SMALL, start_from=model_file).fit(made_up_set(4, seed=2))
    second = Recognizer(start_from=first).fit(made_up_set(4, seed=3))
    assert labels(second) == list(CLASSES) * 3
    assert is_known(FaceModel.load(model_file).digests, second.model_.digests).all()


def test_train_takes_a_base_and_several_sets(capsys, model_file, tmp_path):
    sets = [write_set(made_up_set(3, seed=seed), tmp_path / name) for seed, name in ((2, "a"), (3, "b"))]
    status, out, _ = run_command(capsys, "train", *sets, "--from", model_file, "-o", tmp_path / "own.fgv")
    assert status == 0 and "from 18 faces" in out
    assert FaceModel.load(tmp_path / "own.fgv").base.classes == CLASSES
    status, _, err = run_command(capsys, "train", *sets, "--from", tmp_path / "none.fgv", "-o", tmp_path / "own.fgv")
    assert status == 2 and "no model file" in err


def test_votes_are_learned_in_place_of_labels():
    voted = made_up_set(
        12, CLASSES[:2], shares=lambda _, label: {"anger": 0.7 - 0.6 * label, "happy": 0.3 + 0.6 * label}
    )
    voted = replace(
        voted.with_samples(voted.samples[4:]),
        undecided=tuple(replace(each, undecided=True) for each in voted.samples[:4]),
    )
    model = Recognizer().fit(voted)
    chances = [model.predict(sample.source)[0].probabilities["anger"] for sample in FRESH[:2]]
    assert chances == pytest.approx([0.7, 0.1], abs=0.1)
    assert (model.describe()["n"], model.describe()["counts"]) == (24, {"anger": 10, "happy": 10})


def test_five_real_faces_a_class_beat_the_base_and_training_afresh(shared_data):
    faces, base = prepare_dataset(load_dataset(shared_data / "ckplus")), FaceModel.load()
    recipe, classes, rng = DEFAULT.starting_from(base), faces.dataset.classes, np.random.default_rng(0)
    features, scores = recipe.features(faces.crops, faces.landmarks), []
    for _ in range(4):
        train = np.concatenate([rng.permutation(np.flatnonzero(faces.labels == label))[:5] for label in range(7)])
        test = np.flatnonzero(~np.isin(faces.subjects, faces.subjects[train]))
        arguments = take(features, train), faces.labels[train], classes, faces.subjects[train], 0
        models = [recipe.train(*arguments), DEFAULT.train(*arguments), base]
        answers = [
            np.take(each.classes, each.predict_proba(faces.crops[test], faces.landmarks[test]).argmax(1))
            for each in models
        ]
        scores.append([np.mean(each == np.take(classes, faces.labels[test])) for each in answers])
    both, afresh, alone = np.mean(scores, axis=0)
    assert both > max(afresh, alone)


def test_a_training_picture_is_known_with_or_without_a_box(portrait, face):
    def digests(box):
        sample = Sample("a.png", portrait, "happy", box=box)
        return picture_digests(prepare_dataset(Dataset.of([sample], "made up")))

    assert digests(face.box)[0, 0] == digests(None)[0, 0]
    assert is_known(digests(face.box), digests(None)).all()
