import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from datasets.trees import write
from evaluation.made_up import run_command
from scenes import scene, write_picture, write_video

from facegrove import Recognizer, analyse, to_dataframe
from facegrove.analysis.frames import frame_columns
from facegrove.analysis.tables import measure_columns
from facegrove.annotation.timeline import Timeline
from facegrove.recognition.outputs import Outputs, target_column
from facegrove.recognition.predictions import Prediction

COLUMNS = ["level", "target_x", "target_yaw"]


@pytest.fixture
def video(tmp_path):
    write(tmp_path / "a_events.tsv", "onset\tduration\ttrial_type\tlevel\n0\t0.2\trest\t1\n0.2\t0.3\tfilm\t2\n")
    images = [(scene((40 + 3 * step, 20)) * (1 - step / 8)).astype(np.uint8) for step in range(5)]
    write_video(tmp_path / "a_video.mkv", [*images, scene()], [step / 10 for step in range(6)])
    return tmp_path / "a_video.mkv"


def test_no_target_takes_another_columns_name():
    nothing = Outputs(())
    others = {*Prediction(None, "ok").row([], True), *frame_columns(nothing), *measure_columns(nothing, True)}
    names = [*others, *map(target_column, others)]
    assert len(set(map(target_column, names)) - others) == len(names)


def test_every_format_has_a_column_for_each_target(capsys, target_model_file, tmp_path):
    write_picture(photo := tmp_path / "photo.png")
    [result], command = (
        Recognizer.load(target_model_file).predict(photo),
        ("predict", photo, "--model", target_model_file),
    )
    row = json.loads(run_command(capsys, *command, "--format", "jsonl")[1])
    assert [row[column] for column in COLUMNS] == list(result.values.values())
    assert (row["label"], row["x"], row["yaw"]) == (None, result.box[0], result.yaw)
    table = pd.read_csv(io.StringIO(run_command(capsys, *command, "--format", "csv")[1]))
    assert list(table) == list(to_dataframe([result])) and table["level"][0] == pytest.approx(row["level"])
    header, line = run_command(capsys, *command, "--annotate", tmp_path / "copies")[1].splitlines()
    assert float(line.split()[header.split().index("level")]) == pytest.approx(row["level"], abs=0.01)
    for options in ["--min-confidence", 0.5], ["--balance", 1], ["--explain", "--annotate", tmp_path / "tinted"]:
        status, _, err = run_command(capsys, *command, *options)
        assert status == 2 and f"{options[0]} needs classes" in err


def test_predicting_imports_no_training_library(target_model_file, tmp_path):
    write_picture(photo := tmp_path / "photo.png")
    code = "import sys, facegrove; assert facegrove.Recognizer.load(sys.argv[1]).predict(sys.argv[2])[0].values\n"
    code += "assert not {'sklearn', 'pandas', 'matplotlib', 'scipy.linalg'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code, target_model_file, photo], check=True)


def test_a_video_is_smoothed_and_annotated(capsys, target_model_file, video, tmp_path):
    model = Recognizer.load(target_model_file)
    plain, smooth = (to_dataframe(model.predict_video(video, smooth=seconds))["level"] for seconds in (0, 1))
    assert smooth[1] == pytest.approx(plain[1] + np.exp(-0.1) * (plain[0] - plain[1])) and np.isnan(smooth[5])
    assert (
        run_command(capsys, "predict", video, "--model", target_model_file, "--annotate", tmp_path / "copies")[0] == 0
    )


def test_a_timeline_draws_a_targets_place_and_breaks_at_a_turned_face():
    timeline = Timeline((), {"age": (20, 60)})
    for time, values in enumerate([{"age": 30}, {}, {"age": 60}]):
        timeline.add([Prediction(None, "ok" if values else "turned", values=values, track=0)], time)
    np.testing.assert_equal(timeline.figure().axes[0].patches[0].get_data().values, [0.25, np.nan, 1])


def test_an_analysis_has_each_targets_means_and_changes(target_model_file, video, tmp_path):
    analysis = analyse(video, tmp_path / "out", baseline="rest", model=target_model_file)
    rows, frames = (
        to_dataframe(Recognizer.load(target_model_file).predict_video(video)),
        pd.read_csv(tmp_path / "out/frames.csv"),
    )
    np.testing.assert_allclose(frames[COLUMNS], rows[COLUMNS], rtol=1e-4)
    film = analysis.trials[1]
    assert film["event_level"] == "2" and frames["label"].isna().all()
    for column, scale in zip(COLUMNS, (1, 1e-9, 1), strict=True):
        change = rows[column][2:5].mean() - rows[column][:2].mean()
        assert film[f"change_{column}"] == pytest.approx(change, abs=1e-5 * scale)
    assert "Value of each target" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
