import csv
import os

import openpyxl
import pytest
from labelling.sessions import label, labels_by_photo, opened, write_crops
from scenes import head, scene, write_picture

from facegrove import load_dataset
from facegrove.datasets.prepared import prepare_dataset
from facegrove.errors import FacegroveError
from facegrove.labelling.table import EditableTable


@pytest.fixture
def folder(tmp_path):
    return write_crops(tmp_path / "photos", 6)


def read_back(folder, *columns, name="labels.csv"):
    samples = load_dataset(folder / name).samples
    return [tuple(getattr(sample, column) for column in ("name", "label", *columns)) for sample in samples]


def test_awkward_names_come_back_as_typed_and_no_formula_is_written(folder, model_file):
    classes = ["a, b", 'say "ah"', "up/down", "=SUM(A1)", "笑顔", "-"]
    names = ["=x.png", ' "a", b.png', "'=y.png", "שלום/é.png", "a\nb.png", "a;b.png"]
    for file, name in zip(sorted(folder.iterdir()), names, strict=True):
        (folder / name).parent.mkdir(exist_ok=True)
        file.rename(folder / name)
    with opened(folder, model_file, classes) as session:
        for name, text in zip(names, classes, strict=True):
            label(session, name, text, f"@{text}")
    assert read_back(folder, "subject") == [(name, text, f"@{text}") for name, text in zip(names, classes, strict=True)]
    with (folder / "labels.csv").open(encoding="utf-8-sig", newline="") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell.startswith(("=", "@", "-"))]
    with opened(folder, model_file) as session:
        assert labels_by_photo(session) == dict(zip(names, classes, strict=True))
        assert session.classes == classes


@pytest.mark.parametrize(("separator", "end", "mark"), [(",", "\n", ""), (";", "\r\n", "\ufeff"), ("\t", "\r", "")])
def test_an_existing_manifest_keeps_its_form_rows_and_columns(folder, model_file, separator, end, mark):
    def text(*lines):
        return (mark + "".join(line.replace("|", separator) + end for line in lines)).encode()

    kept = "Study 1", "", "File Name|Emotion|age|note", "ANGER0.png|Angry|7.0|=1+1", "gone.png|sad|007|#N/A", ""
    (folder / "mine.csv").write_bytes(text(*kept, "happy1.png|sad|3|ü", "anger2.png||4|to do"))
    (folder / "mine.csv").chmod(0o640)
    with opened(folder, model_file, ["happy"]) as session:
        assert labels_by_photo(session) == {"anger0.png": "anger", "happy1.png": "sad"}
        for name, new in ("happy1.png", "happy"), ("anger2.png", "sad"), ("anger2.png", ""), ("happy3.png", "happy"):
            label(session, name, new)
    expected = text(*kept, "happy1.png|happy|3|ü", "anger2.png||4|to do", "happy3.png|happy||")
    assert (folder / "mine.csv").read_bytes() == expected
    assert (folder / "mine.csv").stat().st_mode & 0o777 == 0o640


def test_a_workbook_is_continued_beside_itself(folder, model_file):
    book = openpyxl.Workbook()
    for row in ["path", "label", "score"], ["anger0.png", "anger", -1.5]:
        book.active.append(row)
    book.save(folder / "study.xlsx")
    before = (folder / "study.xlsx").read_bytes()
    for name in "happy1.png", "happy3.png":
        with opened(folder, model_file) as session:
            label(session, name, "anger")
    lines = ["path,label,score", "anger0.png,anger,-1.5", "happy1.png,anger,", "happy3.png,anger,"]
    assert (folder / "study.csv").read_text().splitlines() == lines
    assert (folder / "study.xlsx").read_bytes() == before


def test_rows_that_readers_had_to_search_for_are_still_found(tmp_path, model_file):
    write_crops(tmp_path / "images", 2)
    (tmp_path / "labels.csv").write_text("path,label\nanger0.png,anger\n")
    with opened(tmp_path, model_file, ["happy"]) as session:
        label(session, "images/happy1.png", "happy")
    assert read_back(tmp_path) == [("images/anger0.png", "anger"), ("images/happy1.png", "happy")]


@pytest.mark.parametrize("headings", ["", ",width,height", ",xmin,ymin,xmax,ymax", ",cx,cy,w,h"])
def test_each_face_of_a_photo_gets_its_box(tmp_path, model_file, headings):
    write_picture(tmp_path / "two.png", scene((0, 0), (230, 60), heads=[head(160), head(70)]))
    (tmp_path / "labels.csv").write_text(f"path,label{headings}\ntwo.png,happy\n")
    with opened(tmp_path, model_file, ["sad"]) as session:
        assert not session.waiting()
        small = label(session, "two.png", "sad", face=1)
        large = session.index.photos["two.png"].main_faces[0]
    assert read_back(tmp_path, "box") == [("two.png", "happy", large.box), ("two.png#2", "sad", small.box)]
    assert (prepare_dataset(load_dataset(tmp_path)).crops[1] == small.prepared.crops[0]).all()


def test_rows_that_train_would_leave_out_are_asked_again(folder, model_file):
    write_picture(folder / "two.png", scene((10, 20), (180, 20)))
    (folder / "labels.csv").write_text("path,label\ntwo.png,happy\nanger0.png,happy\nanger0.png,anger\n")
    with opened(folder, model_file) as session:
        assert not labels_by_photo(session)
        for name, text, face in ("anger0.png", "anger", 0), ("two.png", "anger", 0), ("two.png", "happy", 1):
            label(session, name, text, face=face)
    assert sorted(text for _, text in read_back(folder)) == ["anger", "anger", "happy"]


def test_people_are_groups_until_everyone_is_named(folder, model_file):
    with opened(folder, model_file, ["anger", "happy"]) as session:
        for name, person in ("anger0.png", "Ann"), ("happy1.png", ""), ("anger2.png", "ann"):
            label(session, name, "anger", person)
    ann, unnamed = (None, "person: Ann"), (None, None)
    assert [row[2:] for row in read_back(folder, "subject", "group")] == [ann, unnamed, ann]
    with opened(folder, model_file) as session:
        label(session, "happy1.png", "happy", "Bo")
    assert [row[2:] for row in read_back(folder, "subject", "group")] == [("Ann", None), ("Bo", None), ("Ann", None)]


def test_a_manifest_that_names_everyone_asks_who_and_keeps_a_person_in_one_split(folder, model_file):
    (folder / "labels.csv").write_text(
        "path,label,actor,split,fold\nanger0.png,anger,A,test,1\nhappy1.png,happy,B,train,2"
    )
    with opened(folder, model_file) as session:
        with pytest.raises(FacegroveError, match="Say who is shown"):
            label(session, "anger2.png", "anger")
        label(session, "anger2.png", "anger", "a")
        label(session, "happy3.png", "happy", "C")
        assert [row[2:] for row in read_back(folder, "split", "fold")[2:]] == [("test", "1"), ("train", "2")]
        label(session, "anger4.png", "anger", "?")
    assert len(read_back(folder)) == 5


def test_clips_stay_groups_when_someone_is_named(folder, model_file):
    (folder / "labels.csv").write_text("path,label,video\nanger0.png,anger,v1\nhappy1.png,happy,v1\n")
    with opened(folder, model_file) as session:
        label(session, "anger2.png", "anger", "Ann")
    assert [group for *_, group in read_back(folder, "group")] == ["v1", "v1", "person: Ann"]


def test_what_a_spreadsheet_saves_meanwhile_is_kept_and_a_broken_file_is_left_alone(folder, model_file):
    with opened(folder, model_file, ["anger"]) as session:
        label(session, "anger0.png", "anger")
        (folder / "labels.csv").write_text('path,label\n"anger0.png,sad\n')
        with pytest.raises(FacegroveError, match="line 2"):
            label(session, "anger2.png", "anger")
        (folder / "labels.csv").write_text("path;label\nanger0.png;sad\n")
        label(session, "anger2.png", "anger")
    assert (folder / "labels.csv").read_text() == "path;label\nanger0.png;sad\nanger2.png;anger\n"


def test_a_write_that_fails_changes_neither_the_file_nor_the_session(folder, model_file, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    with opened(folder, model_file, ["anger"]) as session:
        label(session, "anger0.png", "anger")
        before = (folder / "labels.csv").read_bytes()
        with monkeypatch.context() as full, pytest.raises(FacegroveError, match="No space left"):
            full.setattr(os, "fsync", fail)
            label(session, "anger2.png", "anger")
        assert labels_by_photo(session) == {"anger0.png": "anger"}
    assert (folder / "labels.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a,b\n1,2\n", "no header"),
        ("path,happy,sad\na.png,3,1\n", "votes"),
        ("path,status,label,p_sad\na.png,ok,sad,1\n", "predictions"),
    ],
)
def test_a_table_of_another_kind_is_refused(tmp_path, text, words):
    (tmp_path / "labels.csv").write_text(text)
    with pytest.raises(FacegroveError, match=words):
        EditableTable(tmp_path / "labels.csv")
