"""No output replaces an input, or an earlier result before the new one is whole."""

import errno
import json
import subprocess
import sys

import numpy as np
import pytest
from evaluation.made_up import SMALL, made_up_set, run_command, write_set
from scenes import write_picture

from facegrove import FacegroveError, Recognizer
from facegrove.annotation import annotate
from facegrove.recipes import RECIPES

QUICK = ("--recipe", "small", "--folds", "2", "--baselines", "none")
HOLD_A_CLAIM = """
import sys, pathlib
from facegrove._utils.files import claimed
with claimed(pathlib.Path(sys.argv[1])):
    print(flush=True)
    input()
"""


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setitem(RECIPES, "small", SMALL)
    monkeypatch.chdir(tmp_path)
    return write_set(made_up_set(), tmp_path / "data")


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("source", ["ex/index.csv", "linked/index.csv", "list.csv"])
def test_an_export_does_not_replace_what_it_reads(data, tmp_path, capsys, source):
    assert run_command(capsys, "inspect", data, "--export", "ex")[0] == 0
    (tmp_path / "linked").symlink_to("ex")
    (tmp_path / "list.csv").write_text("path,label\nex/crops/0000007.png,happy\n")
    before = contents(tmp_path)
    status, _, err = run_command(capsys, "inspect", source, "--classes", "happy", "--export", "ex", "--overwrite")
    assert (status, "one of the inputs" in err, contents(tmp_path)) == (2, True, before)


def test_a_contact_sheet_does_not_replace_a_face(data, capsys):
    before = contents(data)
    status, _, err = run_command(capsys, "inspect", data, "--sheet", data / "sad/p0_2.png", "--overwrite")
    assert (status, "one of the inputs" in err, contents(data)) == (2, True, before)


def test_a_report_does_not_replace_its_manifest(data, capsys):
    rows = "".join(f"{path},{path.parent.name}\n" for path in data.rglob("*.png"))
    (data / "predictions.csv").write_text(f"path,label\n{rows}")
    before = contents(data)
    status, _, err = run_command(capsys, "evaluate", data / "predictions.csv", *QUICK, "--out", data, "--overwrite")
    assert (status, "one of the inputs" in err, contents(data)) == (2, True, before)


def test_a_full_disk_leaves_the_earlier_export_whole(data, tmp_path, capsys, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    run_command(capsys, "inspect", data, "--export", "ex")
    before = contents(tmp_path)
    monkeypatch.setattr(np, "save", fail)
    status, _, err = run_command(capsys, "inspect", data, "--classes", "sad", "--export", "ex", "--overwrite")
    assert (status, "No space left" in err, contents(tmp_path)) == (2, True, before)


@pytest.mark.parametrize("command", [("evaluate", *QUICK, "--out"), ("inspect", "--export")])
def test_a_second_run_is_refused_the_folder_until_the_first_has_died(data, capsys, command):
    arguments = command[0], data, *command[1:], "out"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLD_A_CLAIM, "out"], **pipes) as first:
        first.stdout.readline()
        refusals = [run_command(capsys, *arguments, "--overwrite") for _ in range(2)]
        first.kill()
    assert all(status == 2 and "Another run" in err for status, _, err in refusals)
    assert run_command(capsys, *arguments)[0] == 0


def test_a_run_that_fails_leaves_no_folder(data, tmp_path, capsys):
    assert run_command(capsys, "evaluate", data, "--protocol", "loso", "--out", "new/out")[0] == 2
    assert not (tmp_path / "new").exists()


def test_a_report_inside_the_data_does_not_join_it(data, capsys):
    assert run_command(capsys, "evaluate", data, *QUICK, "--out", data / "report")[0] == 0
    summary = json.loads(run_command(capsys, "inspect", data, "--json")[1])
    assert (summary["listed"], summary["classes"]) == (18, ["anger", "happy", "sad"])


def test_a_copy_that_another_run_wrote_meanwhile_is_kept(tmp_path, model_file, monkeypatch):
    model, copy = Recognizer.load(model_file), tmp_path / "a.facegrove.png"
    predict = model.predict
    monkeypatch.setattr(
        model, "predict", lambda *given, **named: copy.write_text("theirs") and predict(*given, **named)
    )
    with pytest.raises(FacegroveError, match="exists already"):
        annotate(model, write_picture(tmp_path / "a.png"), tmp_path)
    assert copy.read_text() == "theirs"
