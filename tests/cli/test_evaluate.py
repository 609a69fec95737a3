import json
import shlex

import pytest
from evaluation.made_up import SMALL, made_up_set, run_command, write_set

from facegrove.recipes import RECIPES
from facegrove.recognition.recognizer import Recognizer

QUICK = ("--recipe", "small", "--folds", "2", "--crops")


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setitem(RECIPES, "small", SMALL)
    return write_set(made_up_set(), tmp_path / "my $faces & [bold]")


def test_the_text_has_the_scores_and_says_when_they_are_not_by_subject(data, capsys):
    status, printed, _ = run_command(capsys, "evaluate", data, *QUICK)
    assert status == 0
    for text in ("not by subject", "Accuracy ", "Recall by class", "Confusion matrix", "Layers grown", "HOG"):
        assert text in printed


def test_the_reported_command_reproduces_the_result(data, capsys, tmp_path):
    options = ("--subject-pattern", r"^(p\d+)_", "--seed", "7", "--repeats", "2", "--out", tmp_path / "out", "--json")
    status, printed, _ = run_command(capsys, "evaluate", data, *QUICK, *options)
    first = json.loads(printed)
    assert (status, first["n"], first["subjects"], first["classes"]) == (0, 18, 6, ["anger", "happy", "sad"])
    assert json.loads((tmp_path / "out" / "results.json").read_bytes()) == first
    again = json.loads(run_command(capsys, *shlex.split(first["command"])[1:], "--json")[1])
    assert again | {"fit_seconds": None} == first | {"fit_seconds": None}


def test_an_unreadable_file_is_named_and_counted(data, capsys):
    (data / "sad" / "broken.png").write_text("not a picture")
    status, printed, messages = run_command(capsys, "evaluate", data, *QUICK, "--baselines", "none", "--json")
    result = json.loads(printed)
    assert (status, result["n"], result["subjects"], result["baselines"]) == (1, 18, None, {})
    assert [image["name"] for image in result["skipped"]] == ["sad/broken.png"]
    assert "sad/broken.png" in messages


def test_a_saved_model_is_scored(data, capsys, tmp_path):
    Recognizer(SMALL).fit(made_up_set(8, seed=1), crops=True).save(tmp_path / "small.fgv")
    status, printed, _ = run_command(capsys, "evaluate", data, "--model", tmp_path / "small.fgv", "--crops", "--json")
    assert (status, json.loads(printed)["protocol"]) == (0, "model")
    assert json.loads(printed)["accuracy"] > 0.9


@pytest.mark.parametrize(("out", "message"), [(".", "is not empty"), ("file/report", "Cannot write")])
def test_a_bad_report_folder_is_refused_before_the_data_is_read(capsys, tmp_path, out, message):
    (tmp_path / "file").touch()
    status, _, messages = run_command(capsys, "evaluate", tmp_path / "absent", "--out", tmp_path / out)
    assert status == 2
    assert message in messages


def test_ckplus_is_scored_by_subject_beside_its_published_figures(shared_data, data, capsys):
    arguments = ("--classes", "six", "--recipe", "small", "--folds", "3", "--json")
    result = json.loads(run_command(capsys, "evaluate", shared_data / "ckplus", *arguments)[1])
    assert (result["n"], result["subjects"], result["by_subject"]) == (309, 106, True)
    assert result["published"][0]["accuracy"] == 0.9322
    assert result["baselines"]["hog_svm"]["accuracy"] > 0.9
