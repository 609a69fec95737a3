import json
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from evaluation.made_up import SMALL, made_up_set, run_command, write_set

from facegrove import Recognizer
from facegrove.errors import FacegroveError
from facegrove.evaluation import evaluate
from facegrove.recipes import RECIPES, Recipe

QUICK = {"recipe": SMALL, "crops": True, "n_jobs": 1, "baselines": "none"}


def named(name, seed, subjects=6, **columns):
    dataset = made_up_set(subjects, seed=seed, **{"subject": lambda number, _: f"{name}{number}"} | columns)
    return replace(dataset, paths={name: Path(name)})


def sets_of(result, part):
    [fold] = result.plan.folds
    return [result.plan.faces.dataset.samples[image].set_name for image in getattr(fold, part)]


def test_a_list_of_sets_keeps_namesakes_apart_and_breaks_down_by_set():
    sets = [named(name, seed, subject=lambda number, _: f"p{number}") for seed, name in enumerate("ab")]
    summary = evaluate(sets, folds=2, by="set", **QUICK).summary
    assert (summary["subjects"], summary["by_subject"], summary["data"]["paths"]) == (12, True, ["a", "b"])
    assert {name: scores["tested"] for name, scores in summary["by"]["set"].items()} == {"a": 18, "b": 18}


def test_a_test_set_is_scored_and_never_trained_on():
    result = evaluate([named("a", 0), named("b", 1)], test=named("c", 2, 5), **QUICK)
    assert (sets_of(result, "train"), sets_of(result, "test")) == (["a"] * 18 + ["b"] * 18, ["c"] * 15)
    summary = result.summary
    assert (summary["by_subject"], summary["tested_subjects"], summary["test_data"]["paths"]) == (True, 5, ["c"])
    assert result.accuracy > 0.9


@pytest.mark.parametrize("copy", [lambda pixels: pixels, lambda pixels: pixels[:, ::-1]], ids=["exact", "mirrored"])
def test_a_test_face_that_lies_in_a_training_set_is_left_out_and_counted(copy):
    training, test = named("a", 0), named("c", 2)
    leaked = replace(test.samples[0], source=copy(training.samples[0].source))
    summary = evaluate(training, test=test.with_samples([leaked, *test.samples[1:]]), **QUICK).summary
    assert [(image["name"], image["status"]) for image in summary["skipped"]] == [("c/anger/p0_0.png", "trained_on")]
    assert (summary["tested"], summary["crossing"]["duplicates"], summary["by_subject"]) == (17, 0, False)
    assert "Left out 1 test picture that the training set holds too." in summary["notes"]
    assert "another picture that was trained on: 1 of the 6 tested" in summary["separation"]


def test_each_set_gives_only_its_own_part_of_a_split():
    def split(subject, _):
        return ("train", "validation", "test")[subject % 3]

    result = evaluate(
        [named("a", 0, split=split), named("b", 1)], test=[named("c", 2, split=split), named("d", 3)], **QUICK
    )
    assert (sets_of(result, "train"), sets_of(result, "test")) == (["a"] * 6 + ["b"] * 18, ["c"] * 6 + ["d"] * 18)


def test_the_interval_rests_on_the_tested_subjects_though_the_training_set_names_none():
    summary = evaluate(named("a", 0, subject=lambda *_: None), test=named("c", 2), **QUICK).summary
    assert (summary["resampled_by"], summary["resampled"], summary["by_subject"]) == ("subject", 6, False)
    assert len(summary["subject_accuracy"]) == 6


@pytest.mark.parametrize(
    ("test", "options", "message"),
    [
        (named("a", 0), {}, "All 18 test pictures lie in the training set too"),
        (named("c", 2, classes=("x", "y")), {}, "shares no class"),
        (named("c", 2), {"folds": 3}, "takes no protocol or folds"),
        (named("c", 2), {"model": "bundled", "recipe": "default"}, "not trained"),
    ],
)
def test_what_cannot_be_a_test_is_refused(test, options, message):
    with pytest.raises(FacegroveError, match=message):
        evaluate(named("a", 0), test=test, **QUICK | options)


def test_the_command_takes_several_sets_and_warns_of_shared_subject_ids(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(RECIPES, "small", SMALL)
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate("abc"):
        write_set(made_up_set(seed=seed), tmp_path / name)
    options = ("--recipe", "small", "--crops", "--subject-pattern", r"^(p\d+)_", "--by", "set", "--by", "label")
    first = json.loads(run_command(capsys, "evaluate", "a", "b", "--test", "c", *options, "--json")[1])
    assert (first["data"]["paths"], first["test_data"]["paths"], first["n"]) == (["a", "b"], ["c"], 54)
    assert (list(first["by"]["set"]), first["tested"]) == (["c"], 18)
    assert any("an id that a training set uses too: c/p0" in note for note in first["notes"])
    again = json.loads(run_command(capsys, *shlex.split(first["command"])[1:], "--json")[1])
    assert again | {"fit_seconds": None} == first | {"fit_seconds": None}


@pytest.fixture
def trainings(monkeypatch):
    """The recipe, the shares and the model of each fit."""
    calls, train = [], Recipe.train

    def recording(recipe, *arguments, shares=None):
        calls.append((recipe, shares, train(recipe, *arguments, shares=shares)))
        return calls[-1][-1]

    monkeypatch.setattr(Recipe, "train", recording)
    return calls


def test_folds_start_from_a_model_whose_pictures_are_not_tested(model_file, trainings):
    base, seen_and_new = Recognizer.load(model_file), [named("seen", 0, 2), named("new", 1)]
    by_option = evaluate(seen_and_new, start_from=base, folds=2, **QUICK | {"baselines": "default"})
    by_recipe = evaluate(seen_and_new, folds=2, **QUICK | {"recipe": SMALL.starting_from(base.model_)})
    assert [model.base for *_, model in trainings] == [base.model_] * 4
    for summary in by_option.summary, by_recipe.summary:
        assert (summary["tested"], len(summary["skipped"]), summary["by_subject"]) == (18, 6, None)
        assert "Left out 6 pictures that the model was trained on." in summary["notes"]
        assert summary["start_from"]["classes"] == ["anger", "happy", "sad"] and summary["accuracy"] > 0.9


def test_a_base_models_pictures_may_be_trained_on_again(model_file):
    result = evaluate(named("seen", 0), test=named("new", 1), start_from=model_file, **QUICK)
    assert (sets_of(result, "train"), result.summary["skipped"]) == (["seen"] * 18, [])
    with pytest.raises(FacegroveError, match="trained on 18 of these 18"):
        evaluate(named("new", 1), test=named("seen", 0), start_from=model_file, **QUICK)


@pytest.mark.parametrize("is_own_split", [False, True])
def test_no_test_picture_of_the_base_model_is_scored(model_file, is_own_split):
    training = named("own", 2, split=lambda *_: "train")
    test = [named(name, seed, 2, split=lambda *_: "test") for seed, name in enumerate(["seen", "new"])]
    data = {"dataset": [training, *test]} if is_own_split else {"dataset": training, "test": test}
    result = evaluate(**data, start_from=model_file, **QUICK)
    assert (sets_of(result, "train"), sets_of(result, "test")) == (["own"] * 18, ["new"] * 6)
    assert "Left out 6 pictures that the model was trained on." in result.summary["notes"]


def test_a_model_that_started_from_another_is_scored_without_the_pictures_of_either(model_file):
    adapted = Recognizer(SMALL, start_from=model_file).fit(named("own", 1), crops=True)
    summary = evaluate([named("seen", 0), named("own", 1), named("new", 2)], model=adapted, crops=True).summary
    assert (summary["tested"], len(summary["skipped"])) == (18, 36) and summary["accuracy"] > 0.9


@pytest.mark.parametrize("options", [{"protocol": "loso"}, {"folds": 2}, {"test": named("c", 2)}])
def test_folds_train_on_votes_and_only_labels_are_scored(trainings, options):
    def shares(_, index):
        return {name: 0.8 if place == index else 0.1 for place, name in enumerate(("anger", "happy", "sad"))}

    dataset = named("a", 0, shares=shares, undecided=lambda subject, _: subject == 0).without_undecided()
    result = evaluate(dataset, **QUICK | options)
    assert (result.summary["undecided"], result.summary["subjects"]) == (3, 5 + 6 * ("test" in options))
    assert not any(sample.undecided for sample in result.outcomes.samples)
    assert any(result.plan.faces.undecided[fold.train].any() for fold in result.plan.folds)
    for fold, (_, learned, _) in zip(result.plan.folds, trainings, strict=True):
        assert np.allclose(learned, 0.1 + 0.7 * np.eye(3)[result.plan.faces.labels[fold.train]])
