import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from utils.jobs import shared_job

from facegrove._utils import processes
from facegrove._utils.processes import is_portable, process_map, start_worker
from facegrove.deep.linear.logistic import LogisticLearner
from facegrove.recipes import DEFAULT, PAPER


@pytest.fixture(autouse=True)
def no_workers_left():
    processes._retire_workers()
    yield
    processes._retire_workers()


def shared_map(mark, mishap=None):
    return process_map(partial(shared_job, os.getpid(), mark, mishap), range(6), 2)


def test_results_come_in_order_and_a_worker_serves_the_next_map_too(tmp_path):
    start_worker("json")
    [worker] = processes._Worker.resting
    for name in "ab":
        items, pids = zip(*shared_map(tmp_path / name), strict=True)
        assert items == tuple(range(6))
        assert set(pids) - {os.getpid()} == {worker._process.pid}


def test_the_job_of_a_worker_that_dies_is_done_again(tmp_path):
    assert list(shared_map(tmp_path / "mark", "dies")) == [(item, os.getpid()) for item in range(6)]


def test_errors_and_warnings_reach_the_caller(tmp_path):
    with pytest.raises(ValueError, match="bad item"):
        list(shared_map(tmp_path / "a", "raises"))
    assert not processes._Worker.resting
    with pytest.warns(UserWarning) as warned:
        list(shared_map(tmp_path / "b", "warns"))
    assert sorted(str(each.message) for each in warned) == [f"item {item}" for item in range(6)]


@pytest.mark.parametrize("executable", ["", "no-such-python"])
def test_without_an_interpreter_the_caller_does_it_all(monkeypatch, executable):
    monkeypatch.setattr(sys, "executable", executable)
    assert list(process_map(abs, [-1, -2, -3], 3)) == [1, 2, 3]


def test_an_idle_worker_ends(monkeypatch):
    monkeypatch.setattr(processes, "_IDLE_SECONDS", 0)
    worker = processes._Worker("json")
    worker.rest()
    assert worker._process.wait(60) is not None
    assert not processes._Worker.resting


def test_only_installed_code_is_portable():
    class Local(LogisticLearner):
        pass

    assert is_portable([DEFAULT, PAPER])
    assert not any(map(is_portable, [shared_job, lambda: 0, PAPER.with_settings(cascade__learners=[Local()])]))


@pytest.mark.skipif(sys.platform == "win32", reason="It needs POSIX signals.")
def test_a_script_without_a_main_guard_runs_once_and_ctrl_c_leaves_no_worker(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import signal, time\n"
        "from facegrove._utils.processes import process_map\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "print('started', file=open(__file__ + '.log', 'a'))\n"
        "for _ in process_map(time.sleep, [0.5, 0.5, 600, 600], 2):\n"
        "    print(flush=True)\n"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, script], start_new_session=True, text=True, **pipes) as caller:
        caller.stdout.readline()
        caller.send_signal(signal.SIGINT)  # As a notebook does: the worker gets none.
        assert caller.communicate(timeout=60)[1].count("Traceback") == 1
    assert Path(f"{script}.log").read_text() == "started\n"
    with pytest.raises(ProcessLookupError):
        os.killpg(caller.pid, 0)
