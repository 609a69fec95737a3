"""Results with any names and any number of classes, made without training."""

from dataclasses import replace

import numpy as np
from evaluation.made_up import made_up_set

from facegrove.datasets.prepared import prepare_dataset
from facegrove.evaluation import Evaluation
from facegrove.evaluation.leaks import Crossing
from facegrove.evaluation.plan import Plan
from facegrove.evaluation.protocols import Fold
from facegrove.evaluation.scoring import FoldScore
from facegrove.faces.preparation import Skipped

LONG = "a_name_of_seventy_characters_that_somebody_really_gave_to_their_class_"
JAPANESE, HEBREW = "とても嬉しくて歯を見せて笑っている顔の表情", ("שמח מאוד", "עצוב")
NAMES = ("smile_with_teeth_showing", "smile_without_teeth_showing", LONG, JAPANESE, *HEBREW, "W" * 40)


def numbered(count):
    return tuple(f"class{number:02}" for number in range(count))


def made_up_result(classes, subjects=12, skipped=0, skill=2.0):
    dataset = made_up_set(subjects, classes, subject=lambda number, _: f"participant_{number:03}_of_the_second_session")
    count = len(dataset)
    crops = np.array([sample.source for sample in dataset.samples])
    left_out = tuple(Skipped(f"{LONG}/broken_{number}.png", "unreadable", "not a picture") for number in range(skipped))
    rows = np.arange(count)
    one_face = prepare_dataset(dataset.with_samples(dataset.samples[:1]), crops=True)  # Aligning them all is slow.
    faces = replace(one_face, dataset=dataset, crops=crops, digests=rows, skipped=left_out)
    scores = np.exp(
        np.random.default_rng(0).normal(size=(count, len(classes))) + skill * np.eye(len(classes))[faces.labels]
    )
    score = FoldScore(
        (scores / scores.sum(axis=1, keepdims=True))[None], [0.7, 0.6], 1.0, {"logistic": faces.labels[::-1]}
    )
    plan = Plan(faces, "subject", [Fold("1", 0, rows[:0], rows)], rows // len(classes), Crossing(0, 0), [])
    return Evaluation(plan, "made up", [score])
