"""Real processes that are interrupted, killed or run out of disk."""

import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from evaluation.made_up import made_up_set, write_set
from PIL import Image
from scenes import scene, write_picture, write_video

resource = pytest.importorskip("resource", reason="needs POSIX signals and limits")
each_stop = pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])


def start(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    options["env"] = options.get("env", os.environ) | {"PYTHONDONTWRITEBYTECODE": "1"}  # A small disk would cut it.
    return subprocess.Popen([sys.executable, "-m", "facegrove", *map(str, arguments)], **options)


def heeding_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Background jobs inherit it as ignored.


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
@each_stop
def test_a_stopped_run_keeps_earlier_results(data, results, command, stop, status):
    before = contents(results)
    arguments = command, data, "--recipe", "paper", *writing_to(results, command)
    with start(*arguments, preexec_fn=heeding_ctrl_c) as process:
        next(line for line in process.stderr if "ready-made" in line)
        process.send_signal(stop)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == status
    if stop == signal.SIGKILL:
        (results / ".facegrove.lock").unlink(missing_ok=True)
    assert contents(results) == before


@pytest.mark.parametrize("command", ["train", "evaluate"])
def test_a_full_disk_keeps_earlier_results(data, results, command):
    before = contents(results)
    process = start(command, data, *writing_to(results, command), preexec_fn=small_disk)
    _, err = process.communicate()
    assert process.returncode == 2
    assert "Cannot write" in err and "Traceback" not in err
    assert contents(results) == before


def noisy_scene(seed):
    """A face beside noise, so that a copy is large."""
    image = scene((40, 20))
    image[:, 200:] = np.random.default_rng(seed).integers(0, 256, (160, 120, 3))
    return image


@pytest.fixture(scope="module", params=["pictures", "video"])
def footage(request, tmp_path_factory):
    """A folder whose rows overfill a pipe, so that no run ends before they are read, and the names of its copies."""
    folder = tmp_path_factory.mktemp("footage")
    if request.param == "video":
        write_video(folder / "talk.mp4", [noisy_scene(number // 10) for number in range(400)])
        return folder, ["talk.facegrove.mp4", "talk.timeline.facegrove.png"]
    picture = write_picture(folder / "0.png", noisy_scene(0))
    for number in range(1, 400):
        os.link(picture, folder / f"{number}.png")
    return folder, [f"{number}.facegrove.png" for number in range(400)]


@pytest.fixture
def annotating(footage, model_file, tmp_path):
    """The arguments of a run that would replace earlier copies in `tmp_path`."""
    folder, copies = footage
    for name in copies:
        (tmp_path / name).write_bytes(b"earlier")
    return "predict", folder, "--model", model_file, "--format", "jsonl", "--annotate", tmp_path, "--overwrite"


@each_stop
def test_stopped_labelling_leaves_whole_rows_and_whole_copies(annotating, tmp_path, stop, status):
    before = contents(tmp_path)
    with start(*annotating, preexec_fn=heeding_ctrl_c) as process:
        printed = "".join(process.stdout.readline() for _ in range(30))
        process.send_signal(stop)
        printed += process.stdout.read()
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == status
    assert printed.endswith("\n") and {json.loads(line)["status"] for line in printed.splitlines()} == {"ok"}

    after = contents(tmp_path)
    litter = [path.name for path in after.keys() - before.keys()]
    assert all(stop == signal.SIGKILL and name.startswith(".") and name.endswith(".partial") for name in litter)
    replaced = [path for path in before if after[path] != b"earlier"]
    assert len(replaced) < len(before)
    assert all(np.array(Image.open(path)).shape == (160, 320, 3) for path in replaced)


def test_a_full_disk_keeps_earlier_copies(annotating, tmp_path):
    before = contents(tmp_path)
    process = start(*annotating, preexec_fn=small_disk)
    _, err = process.communicate(timeout=600)
    assert process.returncode == 2
    assert "Cannot write" in err and "File too large" in err and "Traceback" not in err and "Exception" not in err
    assert contents(tmp_path) == before


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("command", ["predict", "inspect"])
def test_results_that_cannot_be_printed_are_an_error(tmp_path, model_file, monkeypatch, command, unbuffered):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    picture = [write_picture(tmp_path / "a.png"), "--model"] if command == "predict" else []
    with open("/dev/full", "w") as full:  # noqa: PTH123
        process = start(command, *picture, model_file, stdout=full)
        _, err = process.communicate()
        assert start(command, *picture, model_file, stdout=full, stderr=full).wait() == 2
    assert process.returncode == 2
    assert "No space left" in err and "Traceback" not in err and "Exception" not in err


def test_copies_are_written_when_standard_output_is_closed(tmp_path, model_file):
    arguments = "predict", write_picture(tmp_path / "a.png"), "--model", model_file, "--annotate", tmp_path
    process = start(*arguments, preexec_fn=lambda: os.close(1))
    process.communicate()
    assert process.returncode == 0 and (tmp_path / "a.facegrove.png").exists()
