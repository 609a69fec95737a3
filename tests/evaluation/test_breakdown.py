import re
from dataclasses import replace

import numpy as np
import pytest
from evaluation.made_up import CLASSES, SMALL, made_up_set, rated_set
from rich.console import Console

from facegrove.datasets import prepared
from facegrove.errors import FacegroveError
from facegrove.evaluation import evaluate
from facegrove.faces import preparation
from facegrove.report.terminal import evaluation_text

ANGLES = ["10", "9", "-30", "-45", "", "9"]
QUICK = {"recipe": SMALL, "crops": True, "n_jobs": 1, "baselines": "none"}


def with_angles(**columns):
    return made_up_set(seed=1, columns=lambda subject, _: {"Head Angle": ANGLES[subject]}, **columns)


def printed(summary, width=200):
    console = Console(width=width)
    with console.capture() as captured:
        console.print(*evaluation_text(summary), sep="\n", crop=False)
    return captured.get()


def test_each_value_has_its_counts_and_interval(model_file):
    dataset = with_angles(label=lambda subject, index: CLASSES[index - (subject == 1)])
    summary = evaluate(dataset, model=model_file, crops=True, by="head_angle").summary
    scores = summary["by"]["head_angle"]
    assert list(scores) == ["-45", "-30", "9", "10", ""]
    assert [scores["9"][key] for key in ("tested", "tested_subjects", "right", "accuracy")] == [6, 2, 3, 0.5]
    assert scores["9"]["interval"] == (0, 1) and scores["10"]["interval"] is None
    assert sum(each["right"] for each in scores.values()) == summary["right"]
    assert "(empty)" in printed(summary)


def test_an_unknown_column_is_refused_before_any_picture_is_read(monkeypatch):
    monkeypatch.setattr(prepared, "prepare_faces", None)
    with pytest.raises(FacegroveError, match=r"no column 'gender'.*Head Angle"):
        evaluate(with_angles(), by=["subject", "gender"], **QUICK)


@pytest.fixture(params=[0, 2], ids=["no face", "two faces"])
def first_subject_hidden(monkeypatch, request):
    """The first subject's pictures cannot be scored."""
    locate, found = preparation.locate_faces, ([None] * request.param, False, False)
    monkeypatch.setattr(
        preparation,
        "locate_faces",
        lambda image, *others, **named: locate(image, *others, **named) if image.any() else found,
    )
    dataset = with_angles(split=lambda subject, _: "test" if subject < 3 else "train")
    blank = np.zeros((48, 48), np.uint8)
    return dataset.with_samples(
        replace(each, source=blank) if each.subject == "p0" else each for each in dataset.samples
    )


@pytest.mark.parametrize(
    ("options", "found"),
    [({"folds": 2, "repeats": 2}, 15 / 18), ({"protocol": "paper"}, 15 / 18), ({"protocol": "given"}, 6 / 9)],
)
def test_pictures_with_no_face_are_also_counted_wrong(first_subject_hidden, options, found):
    summary = evaluate(first_subject_hidden, by="Head Angle", **QUICK | options).summary
    assert (summary["unscored"], summary["accuracy_with_unscored"]) == (3, pytest.approx(summary["accuracy"] * found))
    hidden = summary["by"]["Head Angle"]["10"]
    assert [hidden[key] for key in ("tested", "accuracy", "unscored", "accuracy_with_unscored")] == [0, None, 3, 0]
    assert f"{summary['accuracy_with_unscored']:.2%} if the 3 pictures with no face or several" in printed(summary)


def test_wide_tables_fit_the_terminal_and_lose_nothing(first_subject_hidden):
    of_classes = evaluate(first_subject_hidden, by="Head Angle", **QUICK).summary
    of_targets = evaluate(rated_set(), by="side", folds=2, crops=True, n_jobs=1).summary
    for summary in of_classes, of_targets:
        wide, narrow = printed(summary), printed(summary, 60)
        assert max(map(len, narrow.splitlines())) <= 60
        assert sorted(re.findall(r"\d+\.\d+", narrow)) == sorted(re.findall(r"\d+\.\d+", wide))


def test_a_training_picture_with_no_face_is_no_mistake(first_subject_hidden):
    swapped = (
        replace(each, split="train" if each.split == "test" else "test") for each in first_subject_hidden.samples
    )
    summary = evaluate(first_subject_hidden.with_samples(swapped), **QUICK).summary
    assert (summary["unscored"], summary["accuracy_with_unscored"]) == (0, summary["accuracy"])


def test_a_saved_model_also_gets_its_unrestricted_score(first_subject_hidden, model_file):
    # The model has anger, happy and sad. This set has pain in place of anger, and p1's happy face looks angry.
    samples = [replace(each, label="pain") if each.label == "anger" else each for each in first_subject_hidden.samples]
    samples[4] = replace(samples[4], source=made_up_set(seed=7).samples[0].source)
    summary = evaluate(first_subject_hidden.with_samples(samples), model=model_file, crops=True, by="label").summary
    unrestricted = summary["unrestricted"]
    assert (summary["tested"], summary["unscored"], unrestricted["tested"], unrestricted["unscored"]) == (4, 2, 6, 3)
    assert unrestricted["recall"] == {"happy": 0.5, "sad": 1, "pain": 0}
    assert [unrestricted[key] for key in ("accuracy", "balanced_accuracy", "accuracy_with_unscored")] == [
        0.5,
        0.5,
        1 / 3,
    ]
    assert unrestricted["by"]["label"]["pain"]["accuracy"] == 0
    assert any("Choosing among 2 of the model's 3 classes is easier" in note for note in summary["notes"])
    assert "Unrestricted accuracy 50.00%" in printed(summary) and "every face of pain counted wrong" in printed(summary)
