import csv
import json

import numpy as np
import pytest
from datasets.trees import column, texture, touch, write
from PIL import Image

from facegrove import Recognizer, load_dataset
from facegrove.cli import main

PICTURES = {
    "happy/ann_1.png": texture(0),
    "happy/bob_1.png": texture(1),
    "happy/bob_2.png": texture(1)[:, ::-1],
    "=[red]sum/ann_2.png": texture(0),
    "=[red]sum/cy_1.png": texture(2),
}
BY_NAME = ("--subject-pattern", "^[a-z]+")


@pytest.fixture
def data(tmp_path):
    for name, picture in PICTURES.items():
        (tmp_path / "data" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).save(tmp_path / "data" / name)
    return tmp_path / "data"


@pytest.fixture
def inspect(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(["inspect", *map(str, arguments)])
        return stop.value.code, *capsys.readouterr()

    return run


def test_json(data, inspect):
    status, out, _ = inspect(data, "--json", *BY_NAME)
    summary = json.loads(out)
    assert (status, summary["n"], summary["subjects"], summary["counts"]) == (0, 5, 3, {"happy": 3, "=[red]sum": 2})
    assert summary["counts_by_subject"]["ann"] == {"happy": 1, "=[red]sum": 1}
    assert summary["duplicates"] == [{"names": ["=[red]sum/ann_2.png", "happy/ann_1.png"], "differ_in": ["label"]}]
    assert summary["near_duplicates"] == [{"names": ["happy/bob_1.png", "happy/bob_2.png"], "differ_in": []}]
    assert json.loads(inspect(data, "--json")[1])["subjects"] is None


def test_text_names_an_unreadable_file_and_exits_with_1(data, inspect):
    touch(data, "happy/dan_1.png")
    status, out, _ = inspect(data, *BY_NAME)
    assert status == 1
    for expected in ("class folders", "5 usable of 6", "=[red]sum", "happy/dan_1.png", "differ in label", "--sheet"):
        assert expected in out


def test_a_set_with_nothing_usable_is_still_described(tmp_path, inspect):
    touch(tmp_path, "happy/1.png", "sad/2.png")
    status, out, err = inspect(tmp_path, "--json")
    assert (status, len(json.loads(out)["unreadable"])) == (2, 2)
    assert "No image" in err


def test_export_is_aligned_safe_and_readable_again(data, tmp_path, inspect):
    folder = tmp_path / "new" / "export"
    assert inspect(data, "--export", folder, *BY_NAME)[0] == 0
    crops, landmarks, features = (np.load(folder / f"{name}.npy") for name in ("crops", "landmarks", "features"))
    assert (crops.shape, landmarks.shape, len(features)) == ((5, 128, 128), (5, 468, 2), 5)
    rows = exported(folder)
    assert (rows[0]["label"], rows[2]["source"]) == ("'=[red]sum", "happy/ann_1.png")
    assert rows[0]["duplicate_group"] == rows[2]["duplicate_group"] != rows[1]["duplicate_group"]
    for row, crop in zip(rows, crops, strict=True):
        np.testing.assert_array_equal(Image.open(folder / row["path"]), crop)
    assert column(load_dataset(folder), "subject") == ["ann", "cy", "ann", "bob", "bob"]


def test_export_replaces_only_its_own_files_and_only_when_asked(data, tmp_path, inspect):
    folder = tmp_path / "export"
    touch(folder, "crops/mine.png")
    assert inspect(data, "--export", folder)[0] == 0
    status, _, err = inspect(data, "--export", folder, "--classes", "happy")
    assert (status, "--overwrite" in err, len(np.load(folder / "crops.npy"))) == (2, True, 5)
    assert inspect(data, "--export", folder, "--classes", "happy", "--overwrite")[0] == 0
    assert sorted(path.stem for path in (folder / "crops").iterdir()) == ["0000000", "0000001", "0000002", "mine"]


@pytest.mark.parametrize(
    ("option", "place", "message"),
    [
        ("--sheet", "taken.png", "exists already"),
        ("--sheet", "sheet.jpg", "PNG"),
        ("--export", "taken.png", "Cannot write"),
        ("--export", "data/out", "outside"),
        ("--export", "linked", "is a link"),
    ],
)
def test_bad_places_are_refused_before_the_work(data, tmp_path, inspect, option, place, message):
    taken = write(tmp_path / "taken.png", "mine")
    (tmp_path / "linked").mkdir()
    (tmp_path / "linked/crops").symlink_to(data)
    status, out, err = inspect(data, option, tmp_path / place)
    assert (status, out, taken.read_text()) == (2, "", "mine")
    assert message in err


def test_the_sheet_stops_growing_with_the_set(tmp_path, inspect):
    sizes = []
    for count in (1, 100, 120):
        cell = " ".join(map(str, texture(0).flat))
        table = write(tmp_path / "fer.csv", "emotion,pixels\n" + f"3,{cell}\n" * count)
        assert inspect(table, "--sheet", tmp_path / "sheet.png", "--overwrite")[0] == 0
        sizes.append(Image.open(tmp_path / "sheet.png").size)
    assert sizes[0] < sizes[1] == sizes[2]


def test_a_model_is_described(tmp_path, inspect, monkeypatch):
    class Model:
        def describe(self):
            return {"classes": ["happy", "[sad]"], "recipe": {"name": "paper"}}

    monkeypatch.setattr(Recognizer, "load", lambda path: Model())
    assert json.loads(inspect("bundled", "--json")[1]) == Model().describe()
    assert inspect(write(tmp_path / "lab.fgv", ""))[1] == "classes: happy, [sad]\nrecipe:\n  name: paper\n"
    assert inspect("bundled", "--sheet", tmp_path / "sheet.png")[0] == 2


def test_an_unknown_recipe_is_refused(data, inspect):
    status, _, err = inspect(data, "--recipe", "nonsense")
    assert status == 2 and "nonsense" in err


def test_a_file_s_name_cannot_steer_the_terminal(data, inspect):
    touch(data, "happy/\x1b[2J.png")
    _, out, err = inspect(data)
    assert "\x1b" not in out + err and r"\x1b[2J.png" in out and r"\x1b[2J.png" in err


def exported(folder):
    return list(csv.DictReader((folder / "index.csv").read_text("utf-8-sig").splitlines()))


def test_export_keeps_votes(data, tmp_path, inspect):
    lines = "path,happy,sad", "happy/ann_1.png,9,1", "happy/bob_1.png,5,5", "=[red]sum/cy_1.png,0,10"
    table = write(data / "votes.csv", "\n".join(lines))
    summary = json.loads(inspect(table, "--export", tmp_path / "out", "--json")[1])
    assert [summary[key] for key in ("n", "voted", "undecided", "counts")] == [2, 2, 1, {"happy": 1, "sad": 1}]
    before, after = (load_dataset(path).with_undecided() for path in (table, tmp_path / "out"))
    for name in "label", "shares", "undecided":
        assert column(before, name) == column(after, name)


def test_targets_are_summarised_and_exported(data, tmp_path, inspect):
    table = write(data / "rated.csv", "path,valence\nhappy/ann_1.png,-0.5\nhappy/bob_1.png,1.5")
    summary = json.loads(inspect(table, "--target", "valence", "--json")[1])
    assert summary["targets"] == {
        "valence": {"min": -0.5, "median": 0.5, "max": 1.5, "mean": 0.5, "sd": 1, "distinct": 2}
    }
    assert "-0.5" in inspect(table, "--target", "valence", "--export", tmp_path / "out")[1]
    assert column(load_dataset(tmp_path / "out", target="valence"), "values") == [(-0.5,), (1.5,)]


@pytest.mark.parametrize("form", ["folder", "storage folders", "files", "table"])
def test_export_takes_unlabelled_photos(data, tmp_path, inspect, form):
    (tmp_path / "photos").mkdir()
    folder = (data / "happy").rename(tmp_path / "photos" / "part1")
    given = {"folder": [folder], "storage folders": [folder.parent], "files": sorted(folder.iterdir())}.get(form)
    given = given or [write(folder / "list.csv", "file\nann_1.png\nbob_1.png\nbob_2.png")]
    assert inspect(*given)[0] == 2
    status, out, _ = inspect(*given, "--export", tmp_path / "out", *BY_NAME)
    assert (status, "1 subject with 2 images: bob" in out) == (0, True)
    assert [(row["label"], row["subject"]) for row in exported(tmp_path / "out")] == [("", "ann"), *[("", "bob")] * 2]
    assert len(np.load(tmp_path / "out/features.npy")) == 3


def test_several_sets(data, tmp_path, inspect):
    (tmp_path / "more/sad").mkdir(parents=True)
    Image.fromarray(texture(2)).save(tmp_path / "more/sad/ann_1.png")
    summary = json.loads(inspect(data, tmp_path / "more", "--json", *BY_NAME)[1])
    assert (summary["sets"], summary["subjects"]) == ({"data": 5, "more": 1}, 4)
    assert summary["duplicates"][1]["names"] == ["data/=[red]sum/cy_1.png", "more/sad/ann_1.png"]
    assert inspect(data, "bundled")[0] == 2
