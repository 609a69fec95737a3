import io

import pandas as pd
import pytest
from evaluation.made_up import run_command
from scenes import scene, write_picture, write_video

from facegrove import Recognizer, to_dataframe
from facegrove.faces.measures import Measures
from facegrove.recognition.predictions import Prediction


@pytest.mark.parametrize("measures", [False, True])
def test_a_dataframe_equals_the_command_s_csv(model_file, tmp_path, capsys, measures):
    files = [write_picture(tmp_path / "a.png", scene()), write_picture(tmp_path / "b.png")]
    files.append(write_video(tmp_path / "c.mp4", [scene((40, 20))] * 3 + [scene()]))
    options = ["--model", model_file, "--format", "csv", *["--measures"] * measures]
    printed = pd.read_csv(io.StringIO(run_command(capsys, "predict", *files, *options)[1]))
    table = to_dataframe(Recognizer.load(model_file).predict_files(files), measures=measures)
    assert table["reason"].isna().all() and ("mouth_width" in table) == measures
    pd.testing.assert_frame_equal(table.drop(columns="reason"), printed.drop(columns="reason"))
    if measures:
        assert table["mouth_width"].notna().tolist() == (table["status"] == "ok").tolist()
        assert table["blink"].fillna(-1).tolist() == [-1, -1, -1, 0, 0, -1]


def test_pictures_have_no_blink_column_and_no_results_give_an_empty_table(model_file, portrait):
    table = to_dataframe(Recognizer.load(model_file).predict(portrait), measures=True)
    assert tuple(table.columns[-5:]) == Measures._fields and len(table) == 1
    assert to_dataframe([]).empty and "status" in to_dataframe([])


def test_turned_and_covered_faces_are_counted_and_not_measured(model_file, face, capsys, monkeypatch):
    faces = [Prediction("a.png", status, landmarks=face.mesh) for status in ("ok", "turned", "covered", "turned")]
    assert [result.measures is not None for result in faces] == [True, False, False, False]
    monkeypatch.setattr(Recognizer, "predict_files", lambda *_, **__: (frames for frames in [[faces]]))
    status, out, err = run_command(capsys, "predict", "a.png", "--model", model_file, "--measures")
    assert status == 0 and "2 turned, 1 covered" in err
    assert "mouth_width" in out and out.count(str(faces[0].measures.mouth_width)) == 1
