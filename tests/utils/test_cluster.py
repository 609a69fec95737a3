"""Against real `dask scheduler` and `dask worker` processes on loopback."""

import io
import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from distributed import Client, Event, get_worker
from evaluation.made_up import SMALL, made_up_set, run_command, write_set
from joblib import Parallel, delayed, parallel_config
from PIL import Image
from scenes import scene, write_picture, write_video

from facegrove import FacegroveError, Recognizer, evaluate, recipes
from facegrove._utils import cluster
from facegrove._utils.parallel import cluster_client, job_map, thread_count
from facegrove.recognition.distributed import SharedVideo


class Cluster:
    """Its processes run in a folder of their own, where the tests' relative paths lead nowhere."""

    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def start(self, *arguments, **variables):
        common = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        command = [sys.executable, "-m", "dask", *arguments, *common, "--scheduler-file", "scheduler.json"]
        with (self.folder / "log").open("a") as log:
            self.processes.append(subprocess.Popen(command, cwd=self.folder, stderr=log, env=os.environ | variables))

    def add_worker(self, threads=1, **variables):
        self.start("worker", "--no-nanny", "--nthreads", str(threads), "--local-directory", ".", **variables)

    def parcels(self):
        held = self.client.run(lambda dask_worker: list(dask_worker.plugins)).values()
        held = [*held, self.client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.worker_plugins))]
        return [name for names in held for name in names if name.startswith("facegrove")]


@contextmanager
def running_cluster(folder, *threads):
    started = Cluster(folder)
    try:
        started.start("scheduler", "--port", "0")
        for number in threads:
            started.add_worker(number)
        with Client(scheduler_file=folder / "scheduler.json", set_as_default=False, timeout=60) as started.client:
            started.address = started.client.scheduler.address
            if threads:
                started.client.wait_for_workers(len(threads), timeout=60)
            yield started
    finally:
        for process in started.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("cluster"), 1, 3) as started:
        yield started


@pytest.fixture
def backend(pair):
    return lambda: parallel_config(backend="dask", client=pair.client)


@pytest.fixture
def jobs_sent(monkeypatch):
    """The function of each run of jobs that went to a cluster."""
    sent, cluster_map = [], cluster.cluster_map
    monkeypatch.setattr(cluster, "cluster_map", lambda *arguments: sent.append(arguments[1]) or cluster_map(*arguments))
    return sent


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setitem(recipes.RECIPES, "small", SMALL)
    return write_set(made_up_set(), tmp_path / "set")


def test_shared_data_is_unpacked_once_on_each_worker_and_then_taken_back(pair, backend, monkeypatch):
    def note(shared, item):
        shared["seen"].append(item)
        return item, int(shared["numbers"].sum()), os.getpid(), item == shared["seen"][0]

    monkeypatch.setattr(cluster, "_PARCEL_BYTES", 3000)
    with backend():
        results = list(job_map(note, range(30), {"numbers": np.arange(1000), "seen": []}, 1))
    assert [result[:2] for result in results] == [(item, 499500) for item in range(30)]
    assert sorted(pid for *_, pid, is_first in results if is_first) == sorted(p.pid for p in pair.processes[1:])
    assert pair.parcels() == []


def test_tasks_keep_to_their_worker_s_threads_and_nested_jobs_stay_there(backend):
    def threads(shared, item):
        return thread_count(64), get_worker().state.nthreads

    def nested():
        return set(job_map(lambda *_: os.getpid(), range(8), None, 2)) == {os.getpid()} and not cluster_client()

    with backend():
        assert {used for used, _ in job_map(threads, range(12), None, -1)} == {1}
        assert all(used == allowed for used, allowed in job_map(threads, range(2), None, -1))
        assert Parallel(2)(delayed(nested)() for _ in range(2)) == [True, True]


def test_a_job_s_error_arrives_as_itself(pair, backend):
    with backend(), pytest.raises(ZeroDivisionError):
        list(job_map(divmod, [1, 0, 2], 6, 1))
    assert pair.parcels() == []


def test_ctrl_c_cancels_the_waiting_tasks_and_takes_the_data_back(pair):
    def interrupt(client_pid, item):
        if item == 0:
            os.kill(client_pid, signal.SIGINT)
        Event("cancelled").wait(60)

    items, handler = count(), signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), cluster.connected(pair.address):
            list(job_map(interrupt, items, os.getpid(), 1))
    finally:
        signal.signal(signal.SIGINT, handler)
        Event("cancelled", pair.client).set()
    assert next(items) < 12
    assert pair.parcels() == []


def test_a_run_left_unfinished_ends_with_the_connection(pair):
    with cluster.connected(pair.address):
        results = job_map(pow, count(), 2, 1)
        assert next(results) == 1
        assert pair.parcels()
    assert pair.parcels() == []


@pytest.mark.parametrize("recipe", [SMALL, "default"], ids=["small", "default"])
def test_folds_equal_the_local_ones(backend, jobs_sent, recipe):
    local = evaluate(made_up_set(), recipe=recipe, folds=2)
    with backend():
        remote = evaluate(made_up_set(), recipe=recipe, folds=2)
    assert len(jobs_sent) == 1
    for ours, theirs in zip(local.scores, remote.scores, strict=True):
        np.testing.assert_array_equal(ours.staged, theirs.staged)
        np.testing.assert_equal(ours.baselines, theirs.baselines)


@pytest.mark.parametrize("command", [["evaluate"], ["study", "--learners", "1,2", "--repeats", "1"]])
def test_commands_print_the_same_scores(pair, data, jobs_sent, capsys, command):
    def scores(*options):
        status, out, _ = run_command(capsys, *command, data, "--recipe", "small", "--json", *options)
        assert status == 0
        return json.loads(out, object_hook=lambda part: {key: part[key] for key in part if "seconds" not in key})

    options = "--protocol", "subject", "--folds", "2"
    assert scores(*options) == scores(*options, "--scheduler", pair.address)
    assert len(jobs_sent) == 1


def test_training_gives_the_same_model(pair, data, tmp_path, jobs_sent, capsys):
    for name, options in {"local": (), "remote": ("--scheduler", pair.address)}.items():
        assert run_command(capsys, "train", data, "-o", tmp_path / name, "--recipe", "small", *options)[0] == 0
    assert jobs_sent
    assert (tmp_path / "local").read_bytes() == (tmp_path / "remote").read_bytes()


def test_predict_prints_the_same_rows(pair, model_file, tmp_path, monkeypatch, jobs_sent, capsys):
    monkeypatch.chdir(tmp_path)
    for number in range(20):
        write_picture(Path(f"in/a{number}.png"), scene((20 + number, 20), (170, 30)))
    write_video("in/b.mp4", [scene((40 + step, 20)) for step in range(4)])
    write_picture(Path("in/c.jpg"), scene())
    Path("in/cut.png").write_bytes(Path("in/a0.png").read_bytes()[:2000])
    for name in "in/d.mp4", "in/e.jpg":
        Path(name).write_text("neither a picture nor a video")
    statuses = 44 * ["ok"] + ["no_face"] + 5 * ["unreadable"]
    command = "predict", "in", "lost.png", "lost.mp4", "--model", model_file, "--format", "jsonl", "--smooth", "1"
    local = run_command(capsys, *command)
    assert [json.loads(row)["status"] for row in local[1].splitlines()] == statuses
    assert run_command(capsys, *command, "--scheduler", pair.address, "--annotate", "out")[:2] == local[:2]
    assert len(jobs_sent) == 1
    assert len(list(Path("out").glob("a*"))) == 20


def test_predictions_depend_on_neither_batch_nor_machine(backend, model_file):
    model, pixels = Recognizer.load(model_file), [sample.source for sample in made_up_set(8, seed=1).samples]
    Image.fromarray(pixels[0]).save(file := io.BytesIO(), "png")
    pictures = [*pixels, Image.fromarray(pixels[1]), file, np.zeros(3)]
    alone = [model.predict(picture, crops=True) for picture in pictures]
    assert list(model.predict_each(pictures, crops=True)) == alone
    with backend():
        assert list(model.predict_each(pictures, crops=True)) == alone


def test_a_video_that_a_worker_lacks_is_named(tmp_path):
    (tmp_path / "a.mp4").write_bytes(b"here")
    video = SharedVideo.of(tmp_path / "a.mp4")
    (tmp_path / "a.mp4").unlink()
    with pytest.raises(FacegroveError, match=r"a\.mp4.*shared storage"):
        video.find()


def test_a_cluster_that_changes_during_the_work(tmp_path, monkeypatch):
    def die_at(shared, item):
        if item == 3 and os.getpid() == shared["victim"]:
            os.kill(os.getpid(), signal.SIGKILL)
        return shared["numbers"][item], os.getpid()

    with running_cluster(tmp_path) as changing, parallel_config(backend="dask", client=changing.client):
        monkeypatch.setattr(cluster, "PATIENCE", 0.2)
        with pytest.raises(FacegroveError, match="no workers"):
            list(job_map(pow, [1], 2, 1))

        # The only worker dies with the data, and the one that finishes the work did not exist when it was sent.
        monkeypatch.setattr(cluster, "PATIENCE", 60)
        changing.add_worker()
        victim = changing.processes[-1]
        results = job_map(die_at, range(10), {"numbers": range(0, 100, 10), "victim": victim.pid}, 1)
        first = next(results)
        changing.add_worker()
        numbers, pids = zip(first, *results, strict=True)
        assert numbers == tuple(range(0, 100, 10))
        assert (pids[0], pids[3], victim.wait(60)) == (victim.pid, changing.processes[-1].pid, -signal.SIGKILL)

        # Another version joins after the workers were checked.
        (record := tmp_path / "other" / "facegrove-0.0.1.dist-info").mkdir(parents=True)
        (record / "METADATA").write_text("Name: facegrove\nVersion: 0.0.1\n")
        results = job_map(pow, range(10), 2, 1)
        next(results)
        changing.processes[-1].kill()
        changing.add_worker(PYTHONPATH=str(record.parent))
        for run in results, job_map(pow, [1], 2, 1):
            with pytest.raises(FacegroveError, match=r"has facegrove 0\.0\.1"):
                list(run)


def test_a_scheduler_that_dies_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE", 2)
    with running_cluster(tmp_path, 1) as dying, cluster.connected(dying.address):
        dying.client.close()
        with pytest.raises(FacegroveError, match="was lost"):
            for _ in job_map(pow, range(50), 2, 1):
                dying.processes[0].kill()


def test_an_unreachable_scheduler_is_named(data, monkeypatch, capsys):
    monkeypatch.setattr(cluster, "PATIENCE", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for address in f"127.0.0.1:{deaf.getsockname()[1]}", "nonsense://":
            status, _, err = run_command(capsys, "evaluate", data, "--scheduler", address)
            assert (status, "Cannot reach a Dask scheduler" in err) == (2, True)


def test_a_missing_extra_is_named(data, monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "facegrove._utils.cluster")
    monkeypatch.setitem(sys.modules, "distributed", None)
    status, _, err = run_command(capsys, "evaluate", data, "--scheduler", "nonsense://")
    assert (status, "facegrove[dask]" in err) == (2, True)
