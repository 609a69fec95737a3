"""Real processes that are interrupted, killed or run out of disk."""

import os
import signal
import subprocess
import sys

import pytest
from evaluation.made_up import made_up_set, write_set
from scenes import write_picture

resource = pytest.importorskip("resource", reason="needs POSIX signals and limits")


def start(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.Popen([sys.executable, "-m", "facegrove", *map(str, arguments)], **options)


def small_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def data(tmp_path):
    return write_set(made_up_set(), tmp_path / "data")


@pytest.fixture
def results(tmp_path, model_file):
    folder = tmp_path / "results"
    folder.mkdir()
    (folder / "model.fgv").write_bytes(model_file.read_bytes())
    (folder / "results.json").write_text("earlier")
    return folder


def writing_to(results, command):
    return ["-o", results / "model.fgv"] if command == "train" else ["--out", results, "--overwrite", "--folds", 2]


@pytest.mark.parametrize("command", ["train", "evaluate"])
@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_a_stopped_run_keeps_earlier_results(data, results, command, stop, status):
    before = contents(results)
    arguments = command, data, "--recipe", "paper", *writing_to(results, command)
    with start(*arguments, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        next(line for line in process.stderr if "ready-made" in line)
        process.send_signal(stop)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == status
    assert contents(results) == before


@pytest.mark.parametrize("command", ["train", "evaluate"])
def test_a_full_disk_keeps_earlier_results(data, results, command):
    before = contents(results)
    process = start(command, data, *writing_to(results, command), preexec_fn=small_disk)
    _, err = process.communicate()
    assert process.returncode == 2
    assert "Cannot write" in err and "Traceback" not in err
    assert contents(results) == before


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
def test_rows_that_cannot_be_written_are_an_error(tmp_path, model_file):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        process = start("predict", write_picture(tmp_path / "a.png"), "--model", model_file, stdout=full)
        _, err = process.communicate()
    assert process.returncode == 2
    assert "No space left" in err and "Traceback" not in err and "Exception" not in err
