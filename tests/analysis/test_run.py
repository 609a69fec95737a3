import shutil
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from datasets.trees import write
from distributed import Client
from evaluation.made_up import SMALL, made_up_set, run_command
from scenes import scene, write_cut_video, write_video

from facegrove import FacegroveError, Recognizer, analyse, to_dataframe
from facegrove.analysis import cache

EVENTS = (
    "onset\tduration\ttrial_type\trating\tframes\n0\t0.2\trest\t-1.5\t9\n0.2\t1\t=film\tn/a\t9\n0.1\t0.2\t=film\t2\t9\n"
)
TIMES = [0, 0.1, 0.2, 0.3, 0.9, 1.0, 1.1]


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number, name in enumerate(("sub-01_run-1", "sub-01_run-2", "sub-02")):
        write(Path(f"study/{name}_events.tsv"), EVENTS)
        images = [(scene((40 + step + number, 20)) * (1 - step / 10)).astype(np.uint8) for step in range(5)]
        write_video(f"study/{name}_video.mkv", [*images, scene(), scene()], [7 + time for time in TIMES])
    return Path("study")


@pytest.fixture
def passes(monkeypatch):
    """The videos that were labelled here, since the list was last cleared."""
    names, label = [], cache.label_recording
    monkeypatch.setattr(cache, "label_recording", lambda *a, **k: names.append(Path(a[1]).name) or label(*a, **k))
    return names


def written(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("[!.]*")}


def test_the_tables_agree_with_predict(study, model_file, capsys):
    status, out, _ = run_command(capsys, "analyse", study, "--out", "out", "--baseline", "rest", "--model", model_file)
    assert status == 0 and "sub-02_video.mkv: 1.2 s, 83% usable, 3 trials" in out
    frames, trials, conditions = (pd.read_csv(f"out/{name}.csv") for name in ("frames", "trials", "conditions"))
    predicted = to_dataframe(Recognizer.load(model_file).predict_video(study / "sub-02_video.mkv"), measures=True)
    own = frames[frames["participant"] == "sub-02"].reset_index()
    shared = [name for name in predicted if name in own and name != "time"]
    pd.testing.assert_frame_equal(own[shared], predicted[shared], atol=1e-6)
    assert own["time"].tolist() == TIMES and len(shared) == 19

    rest, film, overlapping = (row for _, row in trials[trials["participant"] == "sub-02"].iterrows())
    assert list(trials)[:5] == ["onset", "duration", "trial_type", "rating", "event_frames"]
    assert (rest["rating"], film["trial_type"], film["frames"], film["usable"]) == (-1.5, "'=film", 5, 0.8)
    for name in "p_happy", "mouth_width":
        values, change = predicted[name], f"change_{name.removeprefix('p_')}"
        assert film[name] == pytest.approx(np.average(values[2:5], weights=[1, 6, 1]), abs=1e-5)
        assert overlapping[change] == pytest.approx(values[1:3].mean() - values[:2].mean(), abs=1e-5)
    means = trials[trials["trial_type"] == "'=film"].groupby("participant")["p_sad"].mean()
    row = conditions.set_index(["trial_type", "measure"]).loc["'=film", "p_sad"]
    assert row[["participants", "trials", "mean"]].tolist() == pytest.approx([2, 6, means.mean()], abs=1e-5)


def test_only_what_has_changed_is_labelled_again(study, model_file, passes):
    def labelled(model=model_file, **options):
        passes.clear()
        analyse(study, "out", model=model, **options)
        return len(passes)

    assert labelled() == 3
    first = written("out")
    assert labelled() == 0 and written("out") == first
    write(study / "sub-02_events.tsv", "onset\tduration\ttrial_type\n0\t1\tother\n")
    assert labelled(baseline="other") == 0 and b"other" in written("out")["trials.csv"]
    write_video(study / "sub-02_video.mkv", [scene()] * 4)
    assert labelled() == 1
    next(Path("out", cache.CACHE_FOLDER).glob("*.rows")).write_bytes(b"cut")
    assert labelled() == 1
    assert (labelled(every=0.2), labelled(every=0.2, balance=0.5)) == (3, 3)
    other = Recognizer(SMALL, seed=1).fit(made_up_set())
    assert (labelled(other, every=0.2, balance=0.5), labelled(other, every=0.2, balance=0.5)) == (3, 0)


def test_a_stopped_run_resumes_to_the_same_files(study, model_file, passes, monkeypatch):
    label = cache.label_recording

    def stop_in_the_second(*arguments, **options):
        findings = label(*arguments, **options)
        if len(passes) == 2:
            raise KeyboardInterrupt
        return findings

    monkeypatch.setattr(cache, "label_recording", stop_in_the_second)
    with pytest.raises(KeyboardInterrupt):
        analyse(study, "out", model=model_file)
    assert not written("out")
    analyse(study, "out", model=model_file)
    assert passes == [f"{name}_video.mkv" for name in ("sub-01_run-1", "sub-01_run-2", "sub-01_run-2", "sub-02")]
    analyse(study, "whole", model=model_file, n_jobs=1)
    assert written("out") == written("whole")


def test_a_cluster_gives_the_same_files(study, model_file, passes):
    here = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with Client(n_workers=1, threads_per_worker=1, **here), joblib.parallel_config(backend="dask"):
        analyse(study, "there", model=model_file)
    assert not passes
    analyse(study, "here", model=model_file)
    assert written("there") == written("here")


def test_broken_and_faceless_videos_are_reported_and_stop_nothing(tmp_path, model_file, capsys, passes):
    write_cut_video(tmp_path / "cut.mkv")
    (tmp_path / "empty.mp4").touch()
    write_video(tmp_path / "nobody.mp4", [scene()] * 30)
    write_video(tmp_path / "one_frame.mp4", [scene((40, 20))])
    write(tmp_path / "events.tsv", "onset\tduration\ttrial_type\n0\t1\trest\n2.5\t0.4\tfilm\n")
    command = "analyse", tmp_path, "--out", tmp_path / "out", "--model", model_file, "--baseline", "rest"
    status, _, err = run_command(capsys, *command)
    assert status == 1 and "empty.mp4: Unreadable" in err and "nobody.mp4: No frame has a usable face" in err
    assert "line 3: the event lies outside" in err
    trials = pd.read_csv(tmp_path / "out" / "trials.csv")
    assert trials["usable"].tolist() == [1] + [0] * 7 and trials["p_sad"].notna().sum() == 1
    passes.clear()
    assert run_command(capsys, *command)[0] == 1 and passes == ["empty.mp4"]


def test_mistakes_are_refused_early_and_lose_nothing(study, model_file, passes):
    def refused(message, videos=study, **options):
        with pytest.raises(FacegroveError, match=message):
            analyse(videos, "out", model=model_file, **options)

    refused("no file or folder", "gone.mp4")
    refused("no videos", study / "sub-02_events.tsv")
    refused("The trial types are", baseline="calm")
    refused("takes one of", if_unsure="mine")
    refused("Cannot read", events="gone.tsv")
    write(Path("out/trials.csv"), EVENTS)
    refused("exists already")
    refused("one of the inputs", events="out/trials.csv", overwrite=True)
    assert not passes and written("out") == {"trials.csv": EVENTS.encode()}
    write(Path("ms.csv"), "onset,duration\n0,200\n200,800\n")
    refused("line 3: the onset 200 .* milliseconds", events="ms.csv", overwrite=True)
    assert len(passes) == 1
    refused("exists already")


def test_without_events_no_earlier_trials_stay(study, model_file):
    analyse(study, "out", model=model_file)
    shutil.copy(study / "sub-02_video.mkv", "alone.mkv")
    assert analyse("alone.mkv", "out", model=model_file).trials == []
    assert set(written("out")) == {"frames.csv", "recordings.csv", "report.html"}
