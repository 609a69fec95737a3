from dataclasses import replace

import numpy as np
import pytest
from evaluation.made_up import made_up_set, with_copy

from facegrove.errors import FacegroveError
from facegrove.evaluation.leaks import Crossing
from facegrove.evaluation.plan import make_plan


def plan_for(dataset, **options):
    return make_plan(dataset, crops=True, n_jobs=1, **options)


def anonymous(dataset):
    return dataset.with_samples(replace(sample, subject=None) for sample in dataset.samples)


def by_thirds(subject, _):
    return ("train", "validation", "test")[subject % 3]


@pytest.mark.parametrize(("protocol", "count"), [(None, 10), ("loso", 12)])
def test_subject_folds_test_each_image_once_and_share_no_subject(protocol, count):
    plan = plan_for(made_up_set(12), protocol=protocol)
    assert len(plan.folds) == count
    assert sorted(np.concatenate([fold.test for fold in plan.folds])) == list(range(36))
    for fold in plan.folds:
        assert len(fold.train) + len(fold.test) == 36
        assert not set(plan.faces.subjects[fold.train]) & set(plan.faces.subjects[fold.test])
    assert plan.by_subject is True
    assert plan.notes == []


@pytest.mark.parametrize("protocol", ["subject", "paper"])
def test_repeats_are_the_single_runs_of_successive_seeds(protocol):
    def splits(**options):
        return [fold.test.tolist() for fold in plan_for(made_up_set(12), protocol=protocol, **options).folds]

    assert splits(seed=4, repeats=2) == splits(seed=4) + splits(seed=5)
    assert splits(seed=4) != splits(seed=5)


def test_without_subjects_duplicates_stay_together_and_the_result_is_not_by_subject():
    plan = plan_for(anonymous(with_copy(made_up_set(), 0)), folds=3, repeats=5)
    assert all((0 in fold.test) == (18 in fold.test) for fold in plan.folds)
    assert plan.groups[0] == plan.groups[18]
    assert (plan.n_subjects, plan.by_subject, plan.crossing) == (None, False, Crossing(None, 0))
    assert "not by subject" in plan.separation


def test_a_duplicate_filed_under_another_subject_does_not_cross():
    plan = plan_for(with_copy(made_up_set(7), 0, subject="p3"), protocol="loso")
    assert (len(plan.folds), plan.crossing) == (6, Crossing(0, 0))
    assert "share a duplicate" in plan.notes[0]


def test_the_papers_split_is_stratified_and_counts_the_subjects_that_cross():
    plan = plan_for(made_up_set(10), protocol="paper")
    (fold,) = plan.folds
    assert np.bincount(plan.faces.labels[fold.test]).tolist() == [2, 2, 2]
    crossing = len(set(plan.faces.subjects[fold.train]) & set(plan.faces.subjects[fold.test]))
    assert plan.crossing.subjects == crossing > 0
    assert (
        f"not by subject. Subjects both tested and trained on: {crossing} of the {crossing} tested" in plan.separation
    )


def test_a_given_split_is_the_default_and_leaves_validation_alone():
    plan = plan_for(made_up_set(split=by_thirds))
    (fold,) = plan.folds
    splits = np.array([sample.split for sample in plan.faces.dataset.samples])
    assert plan.protocol == "given"
    assert (splits[fold.train].tolist(), splits[fold.test].tolist()) == (["train"] * 6, ["test"] * 6)


def test_a_given_split_that_subjects_cross_is_used_only_on_request():
    dataset = with_copy(made_up_set(split=by_thirds), 0, split="test")
    assert plan_for(dataset).protocol == "subject"
    assert "subjects on both sides (1)" in plan_for(dataset).notes[0]
    assert plan_for(dataset, protocol="given").crossing == Crossing(subjects=1, duplicates=1)
    assert plan_for(anonymous(dataset)).crossing == Crossing(subjects=None, duplicates=1)


def test_a_fold_column_is_followed_and_checked():
    plan = plan_for(
        made_up_set(fold=lambda subject, label: "10" if subject < 2 or label == 0 else "9"), protocol="fold"
    )
    assert [(fold.name, len(fold.test)) for fold in plan.folds] == [("9", 8), ("10", 10)]
    assert plan.crossing.subjects == 4


def test_a_class_with_too_few_subjects_is_named(caplog):
    dataset = made_up_set(classes=("anger", "happy", "pain"))
    plan = plan_for(dataset.with_samples(s for s in dataset.samples if s.label != "pain" or s.subject == "p0"))
    assert "Class pain has too few subjects (1)" in caplog.text
    assert "Class pain is missing from training in 1 of 6 folds" in caplog.text
    assert plan.notes[0] == "The set is too small for 10 folds, so there are 6."


@pytest.mark.parametrize(
    ("dataset", "options", "message"),
    [
        (made_up_set(), {"protocol": "random"}, "Unknown protocol 'random'"),
        (made_up_set(), {"protocol": "given"}, "split into train and test"),
        (made_up_set(), {"protocol": "fold"}, "anger/p0_0.png has none"),
        (made_up_set(), {"protocol": "loso", "folds": 3}, "applies to the subject protocol"),
        (made_up_set(), {"folds": 1}, "At least 2 folds"),
        (made_up_set(), {"repeats": 0}, "At least 1 repeat"),
        (anonymous(made_up_set()), {"protocol": "loso"}, "subject_pattern"),
        (made_up_set(1), {}, "fewer than two subjects"),
        (with_copy(made_up_set(classes=("sad",)), 0, label="pain"), {}, "no image of pain"),
        (made_up_set(2), {"protocol": "paper"}, "too few for an 80/20 split"),
        (with_copy(made_up_set(), 0, label="pain"), {"protocol": "paper"}, "only one of pain"),
        (made_up_set(classes=("happy",)), {}, "only happy has any"),
    ],
)
def test_what_cannot_be_split_gets_a_clear_error(dataset, options, message):
    with pytest.raises(FacegroveError, match=message):
        plan_for(dataset, **options)


def test_a_clip_stays_in_one_fold_and_supports_no_claim_about_people():
    clips = anonymous(made_up_set(12, group=lambda subject, label: f"{label}/{subject // 2}"))
    plan = plan_for(clips)
    for fold in plan.folds:
        trained, tested = ({clips.samples[index].group for index in part} for part in (fold.train, fold.test))
        assert trained.isdisjoint(tested)
    assert (plan.n_subjects, plan.by_subject, plan.resampled_by, plan.crossing.groups) == (None, False, "group", 0)
    assert "not by subject" in plan.separation and "share no group" in plan.description


def test_a_given_split_that_clips_cross_is_used_only_on_request():
    clips = anonymous(made_up_set(12, group=lambda subject, label: f"{label}/{subject // 3}", split=by_thirds))
    assert plan_for(clips).protocol == "subject"
    assert "both tested and trained on: 12" in plan_for(clips, protocol="given").separation


def test_ids_that_never_repeat_are_questioned():
    plan = plan_for(made_up_set(subject=lambda subject, label: f"{subject}_{label}"))
    assert any("name people, not pictures" in note for note in plan.notes)
