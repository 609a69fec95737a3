import logging

import numpy as np
import pytest
from datasets.trees import column, texture

from facegrove.datasets import Dataset, Sample
from facegrove.datasets.prepared import prepare_dataset
from facegrove.datasets.splits import within_splits
from facegrove.errors import FacegroveError

FERPLUS = (
    "path,split,label,happy,sad,contempt,unknown,not_a_face,row",
    "a.png,train,happy,6,1,1,2,0,0",
    "b.png,train,,4,4,2,0,0,1",
    "c.png,train,sad,0,10,0,0,0,2",
    "d.png,train,,3,0,0,4,3,3",
    "e.png,train,,0,1,0,0,9,4",
    "f.png,train,contempt,1,0,9,0,0,5",
    "g.png,train,,2,3,5,0,0,6",
    "h.png,test,,5,5,0,0,0,7",
)


@pytest.mark.parametrize("label_column", [True, False])
def test_faces_without_a_majority_are_set_aside(load, label_column):
    lines = [line if label_column else ",".join(np.delete(line.split(","), 2)) for line in FERPLUS]
    dataset = load(*lines)
    assert (column(dataset, "name"), dataset.classes) == (["a.png", "c.png", "f.png"], ("happy", "sad", "contempt"))
    assert dataset.samples[0].shares == pytest.approx({"happy": 0.75, "sad": 0.125, "contempt": 0.125})
    assert [sample.name for sample in dataset.undecided] == ["b.png", "g.png", "h.png"]
    assert column(within_splits(dataset.with_undecided(), "train"), "undecided") == [False] * 3 + [True] * 2
    assert dataset.with_samples(dataset.samples[:1]).undecided == ()


def test_shares_are_of_the_chosen_classes(load):
    dataset = load(*FERPLUS, classes="happy,sad").with_undecided()
    assert column(dataset, "name") == ["a.png", "c.png", "b.png", "h.png"]
    assert dataset.samples[0].shares == pytest.approx({"happy": 6 / 7, "sad": 1 / 7})
    assert dataset.samples[2].shares == {"happy": 0.5, "sad": 0.5}


@pytest.mark.parametrize(
    ("headings", "first", "second", "classes"),
    [
        ("Happiness,Sadness", "3,1", ",4", ("happy", "sad")),
        ("happy,sad", '"0,75","0,25"', "0,0.99", ("happy", "sad")),
        ("Happy (%),Sad (%)", "75%,25%", "NA,100", ("happy", "sad")),
        ("votes_grin,votes_pout,total_votes,face_count", "6,2,8,1", "0,3,3,1", ("grin", "pout")),
        ("grin,pout,age", "3,1,30", "0,4,41", ("grin", "pout")),
        ("happy,bored", "3,1", "0,4", ("happy", "bored")),
    ],
)
def test_forms_of_votes(load, headings, first, second, classes, caplog):
    caplog.set_level(logging.INFO)
    dataset = load(f"path,{headings}", f"a.png,{first}", f"b.png,{second}", "c.png," + first.replace("3,1", "4,0"))
    assert dataset.classes == classes
    assert column(dataset, "shares")[:2] == [dict(zip(classes, (0.75, 0.25), strict=True)), {classes[1]: 1}]
    assert "as votes." in caplog.text


def test_each_of_a_few_votes_counts(load):
    dataset = load("path,happy,sad,fear,anger", "a.png,1,0,0,0", "b.png,1,2,0,0", "c.png,2,1,1,0", "d.png,0,0,2,0")
    assert (column(dataset, "label"), len(dataset.undecided)) == (["happy", "sad", "fear"], 1)


@pytest.mark.parametrize(
    ("headings", "first", "second", "is_read", "message"),
    [
        ("p_happy,p_sad", "0.9,0.1", "0.2,0.8", False, "a model's probabilities"),
        ("happy,sad", "5,2", "1,4", False, "neither counts nor shares"),
        ("happy,sad", "4.5,0", "1.2,3.9", False, "neither counts nor shares"),
        ("happy,sad", "3,-2", "-1,2", False, "neither counts nor shares"),
        ("happy,sad", "yes,no", "no,yes", False, "neither counts nor shares"),
        ("happy,sad", "1,9", "8,2", False, "most labels are not"),
        ("happy,sad", "7,0", "1,4", True, "from 5 to 7 a face. If they are ratings"),
    ],
)
def test_columns_that_look_like_votes_are_explained(load, headings, first, second, is_read, message, caplog):
    caplog.set_level(logging.INFO)
    dataset = load(f"path,label,{headings}", f"a.png,happy,{first}", f"b.png,sad,{second}")
    assert (any(column(dataset, "shares")), message in caplog.text) == (is_read, True)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (("path,happy,sad", "a.png,9,1", "b.png,0,10", "c.png,x,3"), "line 4: 'x' under 'happy'"),
        (("path,happy,sad", "a.png,9,1", "b.png,0,10", "c.png,11,-1"), "line 4: '-1' under 'sad'"),
        (("path,happy,Happiness,sad", "a.png,9,1,0", "b.png,0,0,10"), "Some class has two"),
        (("path,happy,sad", "a.png,5,5", "b.png,5,5"), "over half of its votes"),
        (("path,happy,sad", "a.png,4.5,1.2", "b.png,1.1,3"), "--target"),
        (("path,width,height", "a.png,640,480", "b.png,480,640"), "path and label"),
    ],
)
def test_bad_votes(load, lines, message):
    with pytest.raises(FacegroveError, match=message):
        load(*lines)


def test_rows_that_differ_in_their_votes_disagree(load, caplog):
    assert len(load("path,happy,sad", "a.png,9,1", "a.png,8,2", "b.png,0,10", "b.png,0,10", "c.png,10,0")) == 2
    assert "a.png (the votes on lines 2 and 3)" in caplog.text


def test_a_tie_does_not_depend_on_the_order_of_the_columns(load):
    tables = (
        load(f"path,{headings}", "a.png,9,1", "b.png,1,9", "c.png,5,5") for headings in ("happy,sad", "sad,happy")
    )
    assert [dataset.undecided[0].label for dataset in tables] == ["happy"] * 2


def test_a_class_with_no_column_keeps_its_label(load):
    dataset = load("path,label,happy,sad", "a.png,happy,9,1", "b.png,sad,0,10", "c.png,bored,5,5")
    assert column(dataset, "shares") == [{"happy": 0.9, "sad": 0.1}, {"sad": 1}, None]


def test_a_row_that_lost_its_votes_is_named(load, caplog):
    load("path,happy,sad", "a.png,0.9,0.1", "b.png,#N/A,0.2", "c.png,0,1", "d.png,1,0")
    assert "far from their usual total of 1: line 3" in caplog.text


def test_fer2013_s_images_with_votes_are_ferplus(load):
    assert load("path,happy,sad", "Training_1000.jpg,9,1", "Training_1001.jpg,0,10").known_as == "FER+"


def test_prepared_shares():
    samples = [
        Sample("a", texture(0), "happy", shares={"happy": 0.6, "sad": 0.2, "fear": 0.2}),
        Sample("b", texture(1), "sad"),
        Sample("c", texture(2), "happy", shares={"happy": 0.5, "sad": 0.5}, undecided=True),
    ]
    faces = prepare_dataset(Dataset.of(samples, "made up"), crops=True)
    np.testing.assert_allclose(faces.shares, [[0.75, 0.25], [0, 1], [0.5, 0.5]])
    assert faces.undecided.tolist() == [False, False, True]
    assert prepare_dataset(Dataset.of(samples[1:2], "made up"), crops=True).shares is None
