"""Commands in processes that lack a stream or memory."""

import os
import subprocess
import sys
from importlib.metadata import version

import cv2
import numpy as np
import pytest
from evaluation.made_up import run_command
from scenes import scene, write_picture, write_video

from facegrove import Recognizer


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX descriptors")
@pytest.mark.parametrize(("extra", "status"), [([], 0), (["gone.png"], 1), (["--every", "-1"], 2), (["--what"], 2)])
def test_closing_standard_error_changes_neither_results_nor_status(tmp_path, model_file, extra, status):
    command = [sys.executable, "-m", "facegrove", "predict", write_picture(tmp_path / "a.png"), "--model", model_file]
    usual, closed = (
        subprocess.run([*command, *extra], stdout=subprocess.PIPE, preexec_fn=prepare, text=True)
        for prepare in (None, lambda: os.close(2))
    )
    assert closed.returncode == usual.returncode == status
    assert closed.stdout == usual.stdout and (" ok " in closed.stdout) == (status < 2)


@pytest.mark.parametrize(
    "exhaust",
    [lambda: np.empty(2**60, np.uint8), lambda: cv2.resize(np.zeros((2, 2, 4)), (2**25, 2**25))],
    ids=["NumPy", "OpenCV"],
)
def test_a_lack_of_memory_is_said_plainly(tmp_path, monkeypatch, capsys, exhaust):
    monkeypatch.setattr(Recognizer, "load", lambda *_, **__: exhaust())
    status, _, err = run_command(capsys, "predict", write_picture(tmp_path / "a.png"))
    assert status == 2 and err.startswith("Error: out of memory")


def test_labelling_imports_only_what_it_needs(tmp_path, model_file):
    def imported(path):
        script = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); import facegrove.__main__"
        command = [sys.executable, "-c", script, "predict", path, "--model", model_file]
        subprocess.run(command, capture_output=True, check=True)  # Compiling the kernels imports much more.
        return set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())

    heavy = {"av", "rich.console", "scipy.optimize", "scipy.spatial", "sklearn"}
    assert not imported(write_picture(tmp_path / "a.png")) & heavy
    assert imported(write_video(tmp_path / "a.mp4", [scene((40, 20))] * 3)) & heavy == {"av"}


def test_the_version_is_printed(capsys):
    assert run_command(capsys, "--version")[:2] == (0, f"facegrove {version('facegrove')}\n")
