import gc
import io
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np
import pytest
from evaluation.made_up import CLASSES, SMALL, made_up_set
from PIL import Image
from scenes import head, scene, write_picture, write_video

from facegrove import FacegroveError, Recognizer, evaluate
from facegrove.datasets import Dataset, Sample
from facegrove.recognition import extraction, inference
from facegrove.recognition.predictions import Prediction
from facegrove.recognition.smoothing import Smoother


@pytest.fixture(scope="module")
def model(model_file):
    return Recognizer.load(model_file, n_jobs=2)


def vectors(results):
    return np.array([list(result.probabilities.values()) for result in results])


def test_a_model_labels_new_crops_and_is_the_same_after_saving(tmp_path):
    trained = Recognizer(SMALL).fit(made_up_set())
    trained.save(tmp_path / "a.fgv")
    samples = made_up_set(subjects=4, seed=1).samples
    before, after = (
        [result for (result,) in model.predict_each((sample.source for sample in samples), crops=True)]
        for model in (trained, Recognizer.load(tmp_path / "a.fgv"))
    )
    assert before == after
    assert np.mean([result.label == sample.label for result, sample in zip(after, samples, strict=True)]) > 0.75


def test_predicting_treats_each_picture_as_evaluating_does(model):
    tight = head(150)[25:135, 20:130]
    pictures = [tight, cv2.resize(tight, (48, 48)), scene((40, 20)), made_up_set(seed=5).samples[0].source, scene()]
    samples = [Sample(str(number), picture, CLASSES[number % 3]) for number, picture in enumerate(pictures)]
    scored = evaluate(Dataset.of(samples, "mixed"), model=model)
    results = [result for (result,) in model.predict_each(pictures)]
    assert [result.status for result in results] == ["ok"] * 4 + ["no_face"]
    assert [bool(result.reason) for result in results] == [False, False, False, True, False]
    assert scored.probabilities == pytest.approx(vectors(results[:4]), abs=1e-4)


def test_every_kind_of_picture_gives_the_same_result(model, tmp_path):
    path = write_picture(tmp_path / "笑顔.png")
    (expected,) = model.predict(path)
    assert (expected.path, expected.status, tuple(expected.probabilities)) == (str(path), "ok", CLASSES)
    assert sum(expected.probabilities.values()) == pytest.approx(1)
    twelve_bits = io.BytesIO(cv2.imencode(".png", scene((40, 20))[..., ::-1].astype(np.uint16) << 4)[1])
    with path.open("rb") as file, Image.open(path) as image:
        for picture in (file, file, io.BytesIO(path.read_bytes()), twelve_bits, image, np.array(image)):
            assert model.predict(picture) == [replace(expected, path=None)]


def test_a_batch_keeps_its_order_past_bad_pictures(model):
    two = scene((10, 30), (170, 0), heads=[head(), head(150)])
    pictures = [two, io.BytesIO(), scene(), io.BytesIO(b"text"), scene((40, 20))] * 2
    batch = list(model.predict_each(pictures))
    statuses = [["ok", "ok"], ["unreadable"], ["no_face"], ["unreadable"], ["ok"]]
    assert [[result.status for result in results] for results in batch] == statuses * 2
    assert [(result.face, result.box[0] > 160) for result in batch[5]] == [(0, True), (1, False)]
    assert (batch[1][0].reason, batch[2][0].label) == ("the file is empty", None)
    assert vectors(batch[5]) == pytest.approx(vectors(model.predict(two)), abs=1e-4)


def test_a_group_photo_gives_a_row_for_each_small_face(model):
    places = [(150 + 430 * column, 120 + 330 * row) for row in range(3) for column in range(4)]
    results = model.predict(scene(*places, size=(1920, 1080), heads=[head(88)] * 12))
    assert len(results) == 12
    assert all(50 < result.box[3] < 70 for result in results)


def test_an_explanation_lies_on_the_face_and_changes_nothing_else(model):
    (plain,), (explained,) = (model.predict(scene((40, 20)), explain=explain) for explain in (False, True))
    assert (plain.support, plain.square) == (None, None)
    assert (explained, repr(explained), explained.row(CLASSES)) == (plain, repr(plain), plain.row(CLASSES))
    x, y, width, height = plain.box
    assert x < explained.square.x < x + width and y < explained.square.y < y + height
    assert explained.support.ndim == 2 and explained.support.any()
    (doubtful,) = model.predict(scene((40, 20)), explain=True, min_confidence=1)
    assert doubtful.label == "uncertain" and np.array_equal(doubtful.support, explained.support)


def test_one_recognizer_serves_many_threads(model):
    pictures = [scene((10 * step, 20), heads=[head(100 + 2 * step)]) for step in range(16)]
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(model.predict, pictures)) == list(map(model.predict, pictures))


def test_wrong_requests_are_refused_at_the_call(model):
    with pytest.raises(FacegroveError, match="no model yet"):
        Recognizer().predict(scene())
    with pytest.raises(FacegroveError, match="from 0 to 1"):
        model.predict_each([], min_confidence=50)
    with pytest.raises(FacegroveError, match="from 0 to 1"):
        model.predict_files([], min_confidence=50)
    with pytest.raises(FacegroveError, match="list of files"):
        model.predict_files("a.jpg")
    for option in ({"every": -1}, {"smooth": float("nan")}, {"every": float("inf")}):
        with pytest.raises(FacegroveError, match="seconds"):
            model.predict_video("a.mp4", **option)


def test_a_video_gives_rows_for_every_frame_at_any_thread_count(model, model_file, tmp_path):
    path = write_video(tmp_path / "a.mp4", [scene((40, 20)), scene(), scene((45, 20), (190, 20))], [0, 0.25, 0.3])
    frames = list(model.predict_video(path))
    rows = [sorted((row.frame, row.time, row.status, row.track) for row in frame) for frame in frames]
    assert rows == [[(0, 0, "ok", 0)], [(1, 0.25, "no_face", None)], [(2, 0.3, "ok", 0), (2, 0.3, "ok", 1)]]
    assert list(Recognizer.load(model_file, n_jobs=1).predict_video(path)) == frames


def test_smoothing_steadies_a_flickering_face(model, tmp_path):
    banded = head().copy()
    banded[60:75] //= 2
    path = write_video(tmp_path / "a.mp4", [scene((40, 20), heads=[face]) for face in (head(), banded) * 5])
    raw, smooth = (vectors(result for (result,) in model.predict_video(path, smooth=seconds)) for seconds in (0, 1))
    assert np.abs(np.diff(smooth, axis=0)).sum() < np.abs(np.diff(raw, axis=0)).sum() / 4
    assert smooth.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("rate", [0.2, 2, 30])
def test_smoothing_goes_by_seconds_and_by_track(rate):
    smoother = Smoother(5)
    for time in np.linspace(0, 5, round(5 * rate) + 1):
        changed = smoother.smoothed(Prediction(None, "ok", time=time, track=0), [float(time == 0)])
        steady = smoother.smoothed(Prediction(None, "ok", time=time, track=1), [0.5])
    assert (changed, steady) == (pytest.approx([np.exp(-1)]), [0.5])


def test_a_video_ten_times_as_long_takes_no_more_memory(model_file, tmp_path, monkeypatch):
    for module in (inference, extraction):
        monkeypatch.setattr(module, "BATCH_SIZE", 4)  # So that a short video fills a batch.
    model, peaks = Recognizer.load(model_file, n_jobs=1), []
    for count in (2, 35, 350):  # The first only loads what is needed.
        path = write_video(tmp_path / f"{count}.mp4", [scene((40, 20))] * count)
        gc.collect()
        tracemalloc.start()
        labelled = 0
        for _ in model.predict_video(path, smooth=1):
            labelled += 1
            sys._clear_internal_caches()  # Python's cache of attribute names is bounded, but fills only slowly.
            if labelled % 30 == 0:
                gc.collect()  # So are its lists of freed tuples, which this empties.
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert labelled == count
    assert peaks[2] < 1.1 * peaks[1]


def test_a_video_is_read_only_a_little_ahead_and_no_further_once_closed(model, tmp_path, monkeypatch):
    read, read_frames = [], extraction.read_frames
    monkeypatch.setattr(extraction, "BATCH_SIZE", 4)
    monkeypatch.setattr(extraction, "read_frames", lambda *args: (read.append(1) or f for f in read_frames(*args)))
    frames = model.predict_video(write_video(tmp_path / "a.mp4", [scene((40, 20))] * 40))
    assert next(frames)[0].frame == 0
    frames.close()
    assert len(read) < 25  # Frames wait for the next search.


@pytest.mark.parametrize("call", [Recognizer().fit, evaluate])
def test_a_path_in_place_of_a_data_set_points_to_load_dataset(call):
    with pytest.raises(FacegroveError, match="load_dataset"):
        call("faces")


@pytest.mark.parametrize("method", ["predict_each", "predict_files"])
def test_one_path_is_not_taken_for_a_list_of_letters(model, method):
    with pytest.raises(FacegroveError, match="list of files"):
        list(getattr(model, method)("photo.jpg"))
