"""What a manifest's other columns, repeated rows and labels lead to."""

import pytest
from datasets.trees import column, touch, write

from facegrove._utils.escaping import csv_text
from facegrove.datasets import column_values, load_dataset
from facegrove.errors import FacegroveError
from facegrove.recognition.predictions import Prediction


def test_unused_columns_are_named_and_one_can_be_the_subject(load, caplog, tmp_path):
    lines = "path,label,Poser ID", "a.png,happy,ann", "b.png,sad,bo"
    assert column(load(*lines), "subject") == [None, None]
    assert "--subject-column 'Poser ID'" in caplog.text
    dataset = load(*lines, subject_column="poser_id")
    assert (column(dataset, "subject"), dataset.files) == (["ann", "bo"], (tmp_path / "m.csv",))
    for name, message in [("actor", "columns are path, label, Poser ID"), ("label", "not the subject")]:
        with pytest.raises(FacegroveError, match=message):
            load(*lines, subject_column=name)


def test_the_option_chooses_among_columns_of_people(load):
    lines = "path,label,participant,actor", "a.png,happy,rater,ann"
    with pytest.raises(FacegroveError, match="--subject-column"):
        load(*lines)
    assert column(load(*lines, subject_column="actor"), "subject") == ["ann"]


@pytest.mark.parametrize(
    ("heading", "grouped"), [("fold_group", True), ("Video ID", True), ("clip", True), ("group", False)]
)
def test_groups(load, heading, grouped):
    dataset = load(f"path,label,{heading}", "a.png,happy,x", "b.png,sad,y")
    assert (column(dataset, "group"), column(dataset, "subject")) == (["x", "y"] if grouped else [None] * 2, [None] * 2)


def test_clips_numbered_for_each_person_do_not_tie_people_together(load):
    assert column(load("path,label,subject,clip", "a.png,happy,ann,1", "b.png,sad,bo,1"), "group") == [None] * 2


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("x,y,width,height", "-10,20,30,40"),
        ("bbox_x,bbox_y,bbox_w,bbox_h", '-10.0,"20,0",30,4e1'),
        ("Left,Top,Right,Bottom", "-10,20,20,60"),
        ("x1,y1,x2,y2", "-10,20,20,60"),
        ("x0,y0,x1,y1", "-10,20,20,60"),
        ("width,height,xmin,ymin,xmax,ymax", "640,480,-10,20,20,60"),
        ("width,height,face_x,face_y,face_width,face_height", "640,480,-10,20,30,40"),
        ("x_center,y_center,w,h", "5,40,30,40"),
    ],
)
def test_boxes(load, headings, cells):
    dataset = load(f"path,label,{headings}", f"a.png,happy,{cells}", "b.png,sad")
    assert column(dataset, "box") == [(-10, 20, 30, 40), None]


@pytest.mark.parametrize("headings", ["width,height,a,b", "x1,y1,x2,y2,x3,y3"])
def test_sizes_and_landmarks_are_no_box(load, headings):
    assert column(load(f"path,label,{headings}", "a.png,happy,10,20,30,40"), "box") == [None]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("0.1,0.2,0.5,0.5", "fractions"),
        ("1,2,,4", "four numbers"),
        ("1,2,x,inf", "four numbers"),
        ("0,0,0,0", "no width"),
        ('"1,200",5,30,40', "thousands"),
    ],
)
def test_bad_boxes_name_their_line(load, cells, message):
    with pytest.raises(FacegroveError, match=f"line 2: the box .*{message}"):
        load("path,label,x,y,width,height", f"a.png,happy,{cells}")


def test_two_faces_of_one_file_are_two_samples(load, caplog):
    lines = "a.png,happy,0,0,50,50", "a.png,sad,100,0,50,50", "a.png,happy,1,1,50,50", "a.png,fear"
    dataset = load("path,label,x,y,w,h", *lines)
    assert (column(dataset, "name"), column(dataset, "label")) == (["a.png", "a.png#2"], ["happy", "sad"])
    assert column(dataset, "file_name") == ["a.png"] * 2
    assert "no box to choose a face of a.png: line 5" in caplog.text


def test_predictions_are_a_manifest(tmp_path):
    touch(tmp_path / "photos", "a.png", "c.png")
    touch(tmp_path, "-b.png")
    found = [
        Prediction("photos/a.png", "ok", 0, "happy", box=(-3, 2, 30, 30)),
        Prediction("photos/a.png", "ok", 1, "uncertain", box=(90, 2, 20, 20)),
        Prediction("-b.png", "ok", 0, "sad", box=(1, 2, 30, 30)),
        Prediction("photos/c.png", "no_face"),
        Prediction("talk.mp4", "ok", 0, "sad", box=(1, 2, 30, 30), frame=0, time=0.0, track=0),
    ]
    rows = [prediction.row(["happy", "sad"], video=True) for prediction in found]
    dataset = load_dataset(write(tmp_path / "out.csv", csv_text([rows[0], *(row.values() for row in rows)])))
    assert [(sample.name, sample.label, sample.box) for sample in dataset.samples] == [
        ("photos/a.png", "happy", (-3, 2, 30, 30)),
        ("-b.png", "sad", (1, 2, 30, 30)),
    ]


@pytest.mark.parametrize("again", ["sad,ann,train", "happy,bo,train", "happy,ann,test"])
def test_a_file_whose_rows_disagree_is_left_out(load, caplog, again):
    lines = "a.png,happy,ann,train", "b.png,sad,07,test", f"a.png,{again}", "b.png,Sadness,7,", "c.png,happy,cy,test"
    assert column(load("path,label,subject,split", *lines), "name") == ["b.png", "c.png"]
    assert "disagree: a.png (" in caplog.text and "on line 4" in caplog.text


def test_files_beside_the_listed_ones_are_named(load, tmp_path, caplog):
    touch(tmp_path, "img/forgotten.png", "img/raw.cr2")
    load("path,label", "img/a.png,happy", "img/b.png,")
    assert "1 image not listed in" in caplog.text and "img/forgotten.png" in caplog.text and ".cr2" in caplog.text


NO_CLASSES = {
    "fractions": [n / 7 for n in range(40)],
    "decimal commas": [f'"{n % 5},5"' for n in range(40)],
    "sliders": [n % 11 * 10 for n in range(200)],
    "percentages": [f"{n % 5 * 25}%" for n in range(40)],
    "ages": [18 + n % 8 for n in range(200)],
    "valence": [n % 7 - 3 for n in range(40)],
    "file names": [f"{n}.png" for n in range(6)],
    "notes": [f"note {n}" for n in range(20)],
}


@pytest.mark.parametrize("kind", NO_CLASSES)
def test_labels_that_are_no_classes_are_refused(load, kind):
    with pytest.raises(FacegroveError, match=r"look like (ratings|file names)"):
        load("path,label", *(f"{n}.png,{label}" for n, label in enumerate(NO_CLASSES[kind])))


@pytest.mark.parametrize("labels", [range(8), range(1, 23), (-1, 0, 1), (0, 3, 4, 6, 7), (101, 102)])
def test_class_numbers_stay_classes(load, labels):
    dataset = load("path,label", *(f"{take}_{label}.png,{label}" for label in labels for take in "abc"))
    assert set(dataset.classes) == set(map(str, labels))


def test_classes_asked_for_by_name_are_classes(load):
    lines = [f"{label}.png,{label}" for label in (0, 25, 50, 75, 100)]
    assert len(load("path,label", *lines, classes="0,25,50,75,100").classes) == 5


def test_values_of_a_named_column(load):
    lines = "a.png,Happiness,ann,Female,1,2", "b.png,sad,bo,female,1,2", "c.png,sad,bo,female,1,2", "d.png,sad,cy"
    dataset = load("path,Emotion,subject,Self-reported Sex,take,take", *lines)
    assert dataset.samples[0].columns["Self-reported Sex"] == "Female"
    assert column_values(dataset, "self_reported_sex") == ["female", "female", "female", None]
    assert column_values(dataset, "label") == ["happy", "sad", "sad", "sad"]
    assert column_values(dataset, "Participant") == ["ann", "bo", "bo", "cy"]
    for name, message in ("fold", "columns are label, subject, path, Emotion, Self"), ("take", "could mean"):
        with pytest.raises(FacegroveError, match=message):
            column_values(dataset, name)
