import pytest
from evaluation.made_up import run_command
from scenes import scene, write_picture, write_video

from facegrove import FacegroveError, Recognizer
from facegrove.annotation import annotate


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(("name", "frames"), [("a.png", 1), ("a.mp4", 3)])
def test_the_copies_are_those_of_the_command(model_file, tmp_path, capsys, name, frames):
    write_picture(tmp_path / "a.png")
    write_video(tmp_path / "a.mp4", [scene((40, 20))] * 6)
    model, path = Recognizer.load(model_file), str(tmp_path / name)
    options = "--every", 0.2, "--explain", "--annotate", tmp_path / "shell"
    run_command(capsys, "predict", path, "--model", model_file, *options)
    results = annotate(model, path, tmp_path / "python", every=0.2, explain=True)
    assert [face.status for [face] in results] == ["ok"] * frames
    assert contents(tmp_path / "python") == contents(tmp_path / "shell")
    with pytest.raises(FacegroveError, match="exists already"):
        annotate(model, path, tmp_path / "python")


@pytest.mark.parametrize("name", ["gone.png", "gone.mp4"])
def test_an_unreadable_file_gets_a_result_and_no_copy(model_file, tmp_path, name):
    [[result]] = annotate(Recognizer.load(model_file), tmp_path / name, tmp_path)
    assert (result.status, contents(tmp_path)) == ("unreadable", {})
