import csv
import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from evaluation.made_up import CLASSES, SMALL, made_up_set, run_command
from PIL import Image
from scenes import head, scene, write_cut_video, write_picture, write_video

from facegrove import Recognizer
from facegrove.faces.video import read_frames
from facegrove.recognition.predictions import Prediction

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and file names")


@pytest.fixture
def predict(model_file, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: run_command(capsys, "predict", "--model", model_file, *arguments)


def json_rows(out):
    return [json.loads(line) for line in out.splitlines()]


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in Path(folder).rglob("*.*")}


def test_bad_pictures_are_named_and_counted_and_stop_nothing(predict):
    whole = write_picture(Path("in/d.jpg")).read_bytes()
    write_picture(Path("in/c.png"), scene())
    Path("in/a.jpg").write_bytes(whole[: len(whole) // 2])
    Path("in/b.jpg").touch()
    status, out, err = predict("in", "gone.jpg", "--format", "jsonl")
    rows = json_rows(out)
    assert [row["status"] for row in rows] == ["unreadable", "unreadable", "no_face", "ok", "unreadable"]
    assert [row["label"] is None for row in rows] == [True, True, True, False, True]
    assert "truncated" in rows[0]["reason"] and "frame" not in rows[0]
    assert rows[3]["label"] == max(CLASSES, key=lambda name: rows[3][f"p_{name}"])
    assert status == 1 and "Of 5 pictures: 3 unreadable, 1 with no face" in err
    status, table, _ = predict("in/c.png", "in/d.jpg")
    assert status == 0
    assert [line.split()[:3] for line in table.splitlines()[1:]] == [["in/c.png", "no_face"], ["in/d.jpg", "0", "ok"]]


def test_crops_are_taken_on_trust_and_doubt_is_labelled(predict):
    write_picture(Path("a.png"), scene())
    (row,) = json_rows(predict("a.png", "--crops", "--format", "jsonl")[1])
    confidence = row[f"p_{row['label']}"]
    for threshold, label in ((confidence, row["label"]), (confidence + 1e-6, "uncertain")):
        out = predict("a.png", "--crops", "--format", "jsonl", "--min-confidence", threshold)[1]
        assert json_rows(out) == [row | {"label": label}]


@posix_only
def test_users_text_stays_text(predict):
    Recognizer(SMALL).fit(made_up_set(classes=("=1+1", "@笑$^$"))).save("odd.fgv")
    names = [write_picture(Path(name)) for name in ("=SUM(1).png", "a\r=2.png", "\x1b[2J[red].png")]
    out = predict(*names, "--model", "odd.fgv", "--format", "csv")[1]
    rows = list(csv.reader(io.StringIO(out, newline="")))
    assert [row[0] for row in rows] == ["path", "'=SUM(1).png", "a\r=2.png", "\x1b[2J[red].png"]
    assert not any(cell.startswith(("=", "@")) for row in rows for cell in row)
    write_video(Path("a.mp4"), [scene((40, 20))])
    status, table, _ = predict(*names, "a.mp4", "--model", "odd.fgv", "--annotate", "out")
    assert (status, len(files_in("out"))) == (0, 5)
    assert "[red]" in table and "\x1b" not in table


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file name that is not Unicode")
def test_a_name_that_is_not_unicode_is_labelled(predict):
    write_picture(Path("in", os.fsdecode(b"caf\xe9.png")))
    status, out, _ = predict("in", "--format", "csv", "--annotate", "out")
    assert (status, len(files_in("out"))) == (0, 1) and ",ok," in out


def test_wrong_usage_is_explained(predict, model_file):
    write_picture(Path("a.png"))
    Path("empty").mkdir()
    Path("cut.fgv").write_bytes(model_file.read_bytes()[:-100])
    for arguments, message in [
        (("empty",), "nothing to label"),
        (("a.png", "--model", "cut.fgv"), "cut.fgv"),
        (("a.png", "--model", "a.png"), "a.png"),
        (("a.png", "--model", "gone.fgv"), "gone.fgv"),
        (("a.png", "--min-confidence", "60"), "from 0 to 1"),
        (("a.png", "--explain"), "--annotate"),
        (("a.png", "a.mp4", "--every", "-1"), "seconds"),
        (("a.png", "a.mp4", "--crops"), "video"),
        (("a.png", "--annotate", "a.png"), "Cannot write"),
    ]:
        status, out, err = predict(*arguments)
        assert (status, out) == (2, "")
        assert message in err


def test_photos_and_videos_share_one_header(predict):
    write_picture(Path("in/a.png"))
    write_video(Path("in/b.mp4"), [scene((40, 20))] * 2 + [scene()] * 2)
    write_picture(Path("in/c.png"))
    status, out, _ = predict("in", "--format", "csv", "--every", "0.2")
    rows = csv.DictReader(io.StringIO(out))
    assert status == 0
    assert [(Path(row["path"]).name, row["frame"], row["time"], row["track"], row["status"]) for row in rows] == [
        ("a.png", "", "", "", "ok"),
        ("b.mp4", "0", "0.0", "0", "ok"),
        ("b.mp4", "2", "0.2", "", "no_face"),
        ("c.png", "", "", "", "ok"),
    ]


def test_a_video_that_breaks_off_keeps_its_rows_and_its_copy(predict):
    Path("b.mp4").touch()
    arguments = write_cut_video(Path("a.mkv")), "b.mp4", write_picture(Path("c.png"))
    status, out, _ = predict(*arguments, "--format", "jsonl", "--annotate", "out")
    *frames, cut, empty, picture = json_rows(out)
    assert status == 1
    assert len(frames) > 10 and {row["status"] for row in [*frames, picture]} == {"ok"}
    assert (cut["path"], cut["status"], empty["status"]) == ("a.mkv", "unreadable", "unreadable")
    assert set(files_in("out")) == {"a.facegrove.mp4", "a.timeline.facegrove.png", "c.facegrove.png"}
    assert len(list(read_frames("out/a.facegrove.mp4"))) == len(frames)


def test_an_annotated_video_is_upright_and_keeps_its_timestamps(predict):
    upright, times = scene((40, 20)), [0, 0.04, 0.7]
    write_video(Path("a.mp4"), [np.rot90(upright, -1)] * 3, times, prepare=lambda it: it.set_display_rotation(90))
    status, out, err = predict("a.mp4", "--annotate", "out", "--explain", "--format", "jsonl")
    assert status == 0 and "photos only" in err
    for frame, row, time in zip(read_frames("out/a.facegrove.mp4"), json_rows(out), times, strict=True):
        change = np.abs(frame.image.astype(int) - upright).max(axis=2)
        assert frame.time == row["time"] == time
        assert change[row["y"] : row["y"] + row["height"], row["x"]].mean() > 25 > 5 > np.median(change)


def test_explain_tints_the_face_and_nothing_else(predict):
    write_picture(Path("a.png"))
    predict("a.png", "--annotate", "plain")
    predict("a.png", "--annotate", "tinted", "--explain")
    plain, tinted = (np.array(Image.open(f"{folder}/a.facegrove.png")) for folder in ("plain", "tinted"))
    assert (plain != tinted)[:, 40:160].any() and (plain == tinted)[:, 170:].all()


def test_inputs_with_the_same_name_get_their_own_copies(predict):
    for name in ("x/a.png", "x/a.bmp", "x/deep/a.png", "y/A.png", "y/b.jpg"):
        write_picture(Path(name), head())
    assert predict("x", "y", "--annotate", "out")[0] == 0
    expected = {"a.facegrove.png", "a-2.facegrove.png", "deep/a.facegrove.png", "A-3.facegrove.png", "b.facegrove.jpg"}
    assert set(files_in("out")) == expected


@pytest.mark.parametrize("folder", ["in", "link", "in/out"])
def test_originals_are_untouched_and_copies_are_not_labelled_or_replaced_unasked(predict, folder):
    original = write_picture(Path("in/a.png")).read_bytes()
    Path("link").symlink_to("in")
    first = predict("in", "--annotate", folder)
    copy = Path(folder, "a.facegrove.png")
    copy.write_bytes(b"edited")
    status, out, err = predict("in", "--annotate", folder)
    assert (status, out, copy.read_bytes()) == (2, "", b"edited") and "--overwrite" in err
    assert predict("in", "--annotate", folder, "--overwrite") == first
    status, _, err = predict("in/a.png", copy, "--annotate", folder, "--overwrite")
    assert status == 2 and "one of the inputs" in err
    assert Path("in/a.png").read_bytes() == original and len(files_in("in")) == 2


@posix_only
@pytest.mark.parametrize("stop", ["closed pipe", "interrupt"])
def test_rows_stream_and_stopping_is_quiet(model_file, tmp_path, stop):
    video = write_video(tmp_path / "a.mp4", [scene((40, 20))] * 300)
    command = [sys.executable, "-m", "facegrove", "predict", video, "--model", model_file, "--annotate", tmp_path]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # Background jobs inherit it ignored.
    ) as process:
        assert process.stdout.readline().startswith(b"path") and b" ok " in process.stdout.readline()
        process.send_signal(signal.SIGINT) if stop == "interrupt" else process.stdout.close()
        assert process.stderr.read() == b""
        assert process.wait() == (130 if stop == "interrupt" else 1)
    assert list(tmp_path.iterdir()) == [video]


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "facegrove", "--help"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert "predict" in run.stdout and "typer" in imported
    assert not imported & {"numba", "sklearn", "av", "cv2", "matplotlib"}


def test_files_that_are_passed_over_are_counted_in_one_message(predict):
    write_picture(Path("in/a.avif"))
    for name in "in/a.CR2", "in/b.cr2", "in/Thumbs.db", "more/notes.txt", "more/named.dat":
        write_picture(Path(name).with_suffix(".png")).rename(name)
    status, out, err = predict("in", "more", "in", "more/named.dat", "--format", "jsonl", "--annotate", "out")
    assert status == 0 and [row["status"] for row in json_rows(out)] == ["ok", "ok"]
    assert err.count("Passed over") == 1 and "Passed over 3 files: 2 .cr2, 1 .txt." in err
    assert set(files_in("out")) == {"a.facegrove.jpg", "named.facegrove.png"}


def test_a_video_s_gaps_are_not_counted_as_frames(predict, monkeypatch):
    statuses = ["no_face", "unreadable", "no_face", "unreadable", "no_face"]
    frames = [[Prediction("a.mp4", status)] for status in statuses]
    monkeypatch.setattr(Recognizer, "predict_files", lambda *_, **__: (video for video in [(rows for rows in frames)]))
    status, _, err = predict("a.mp4")
    assert status == 1 and "Of 3 pictures and frames: 0 unreadable, 3 with no face" in err and "in part: 1." in err


def test_each_picture_is_judged_a_crop_or_a_photo_unless_told(tmp_path, model_file, capsys):
    write_picture(tmp_path / "crop.png", made_up_set().samples[0].source)
    write_picture(tmp_path / "photo.png")
    write_picture(tmp_path / "wall.png", scene())

    def statuses(*options):
        out = run_command(capsys, "predict", tmp_path, "--model", model_file, "--format", "jsonl", *options)[1]
        return [json.loads(line)["status"] for line in out.splitlines()]

    assert statuses() == ["ok", "ok", "no_face"]
    assert (statuses("--crops"), statuses("--photos")) == (["ok"] * 3, ["no_face", "ok", "no_face"])
