"""Only what is known about people is claimed."""

import re

import pytest
from datasets.trees import column, touch, write

from facegrove.datasets import load_dataset
from facegrove.datasets.text import spelling_key
from facegrove.errors import FacegroveError


def tree(folder, shape, **names_by_class):
    for label, names in names_by_class.items():
        for name in names.split():
            touch(folder, *(f"{shape.format(label=label, name=name)}/{frame}.png" for frame in "01"))
    return folder


@pytest.mark.parametrize("shape", ["{label}/{name}", "{name}/{label}"])
@pytest.mark.parametrize(
    ("happy", "sad"),
    [
        ("ann bo cy", "ann bo cy"),
        ("ann bo cy di ed", "ann bo cy flo"),
        ("Dev Val Ann Bo", "Dev Val Ann Bo"),
        ("Dev Val", "Dev Val"),
        ("Cam Day Ann", "Cam Day Ann"),
        ("Joy Test Ann", "Joy Test Ann"),
        ("S1 S2 S3", "S1 S2 S3"),
        ("001 002 003", "001 002 003"),
        ("3 7 12", "3 7 12"),
        ("F01 M01 M02", "F01 M01 M02"),
    ],
)
def test_folders_that_recur_are_people(tmp_path, shape, happy, sad):
    dataset = load_dataset(tree(tmp_path, shape, happy=happy, sad=sad))
    assert set(column(dataset, "subject")) == {*happy.split(), *sad.split()}
    assert dataset.classes == ("happy", "sad")
    assert set(column(dataset, "group")) == set(column(dataset, "split")) == {None}


@pytest.mark.parametrize(
    ("happy", "sad"),
    [
        ("clip_0 clip_1 clip_2", "clip_3 clip_4 clip_5"),
        ("clip_1 clip_2", "clip_1 clip_2"),
        ("Take1 Take2", "Take1 Take2 Take3"),
        ("batch_a batch_b", "batch_a batch_b"),
        ("2024-05-01 2024-05-02", "2024-05-01 2024-05-02"),
        ("oak elm fir", "oak ash yew"),
    ],
)
def test_clips_stay_together_and_are_nobody(tmp_path, caplog, happy, sad):
    dataset = load_dataset(tree(tmp_path, "{label}/{name}", happy=happy, sad=sad))
    assert set(column(dataset, "subject")) == {None}
    assert column(dataset, "group") == [name.rpartition("/")[0] for name in column(dataset, "name")]
    assert "--subject-folders inner" in caplog.text
    told = load_dataset(tmp_path, subject_folders="inner")
    assert set(column(told, "subject")) == {*happy.split(), *sad.split()}


@pytest.mark.parametrize("names", ["session1 session2", "site1 site2"])
def test_clips_around_the_classes_hold_all_their_classes(tmp_path, names):
    dataset = load_dataset(tree(tmp_path, "{name}/{label}", happy=names, sad=names))
    assert (set(column(dataset, "subject")), set(column(dataset, "group"))) == ({None}, set(names.split()))


def test_folders_counted_in_each_class_may_be_people_so_namesakes_stay_together(tmp_path):
    dataset = load_dataset(tree(tmp_path, "{label}/{name}", happy="1 2 3", sad="1 2"))
    assert (set(column(dataset, "subject")), set(column(dataset, "group"))) == ({None}, {"1", "2", "3"})


@pytest.mark.parametrize("names", ["images", "male female", "original augmented"])
def test_sorts_of_picture_are_neither_people_nor_clips(tmp_path, names):
    dataset = load_dataset(tree(tmp_path, "{label}/{name}", happy=names, sad=names))
    assert set(column(dataset, "subject")) == set(column(dataset, "group")) == {None}


@pytest.mark.parametrize("shape", ["{label}/{name}/clip_1", "batch1/{label}/{name}", "train/{name}/{label}"])
def test_people_are_found_among_other_folders(tmp_path, shape):
    tree(tmp_path, shape, happy="Dev Ann", sad="Dev Ann")
    tree(tmp_path, shape.replace("1", "2").replace("train", "dev"), happy="Val", sad="Val")
    dataset = load_dataset(tmp_path)
    assert set(column(dataset, "subject")) == {"Dev", "Ann", "Val"}
    assert set(column(dataset, "split")) == ({"train", "validation"} if "train" in shape else {None})


def test_with_some_images_loose_people_only_stay_together(tmp_path):
    touch(tree(tmp_path, "{label}/{name}", happy="ann bo", sad="ann bo"), "sad/x.png")
    dataset = load_dataset(tmp_path)
    assert (set(column(dataset, "subject")), set(column(dataset, "group"))) == ({None}, {"ann", "bo", None})


def test_the_user_can_deny_that_folders_are_people(tmp_path):
    dataset = load_dataset(tree(tmp_path, "{label}/{name}", happy="oak elm", sad="oak elm"), subject_folders="none")
    assert (set(column(dataset, "subject")), len(set(column(dataset, "group")))) == ({None}, 4)


def test_frames_with_standard_names_keep_their_subject(tmp_path):
    touch(
        tmp_path,
        "happy/seq1/S005_001_00000010.png",
        "happy/seq1/S005_001_00000011.png",
        "sad/seq2/S010_002_00000011.png",
    )
    dataset = load_dataset(tmp_path)
    assert (column(dataset, "subject"), set(column(dataset, "group"))) == (["S005", "S005", "S010"], {None})


@pytest.mark.parametrize("shape", ["{label}/{name}", "{name}/{label}"])
@pytest.mark.parametrize(
    ("classes", "people"), [("bored smile", "Joy ann bo"), ("odd even", "s01 s02"), ("0 1", "101 102 103")]
)
def test_other_classes_are_told_from_people(tmp_path, shape, classes, people):
    dataset = load_dataset(tree(tmp_path, shape, **dict.fromkeys(classes.split(), people)))
    assert (set(dataset.classes), set(column(dataset, "subject"))) == (set(classes.split()), set(people.split()))


def test_the_user_is_asked_which_folders_are_the_classes(tmp_path):
    tree(tmp_path, "{name}/{label}", odd="ann bo cy", even="ann bo cy")
    with pytest.raises(FacegroveError, match=r"may be ann, bo, cy or even, odd.*--subject-folders"):
        load_dataset(tmp_path)
    assert load_dataset(tmp_path, subject_folders="outer").classes == ("even", "odd")
    assert load_dataset(tmp_path, classes="odd,even").classes == ("even", "odd")
    assert load_dataset(tmp_path, subject_folders="inner").classes == ("ann", "bo", "cy")


@pytest.mark.parametrize(
    "spellings",
    ["007|7|7.0|7,0|７|٧", "S01|s1|S_001|s-1|S 01", "Ann Lee|ann_lee|AnnLee", "1-11|01_11|1 - 11"],  # noqa: RUF001
)
def test_spellings_of_one_id(spellings):
    assert len(set(map(spelling_key, spellings.split("|")))) == 1


def test_ids_and_labels_that_truly_differ():
    names = ["1-11", "11-1", "111", "1", "-1", "10", "100", "1.1", "1.10", "1.01", "1,000", "S1", "P1", "S10"]
    names += ["A", "A+", "A-", "valence 1", "valence -1", "0", "1a", "a1", "é", "e"]
    assert len(set(map(spelling_key, names))) == len(names)


def test_spellings_are_one_from_any_source(tmp_path, caplog):
    touch(tmp_path, "f/happy/S01/07_a.png", "f/sad/s1/7_b.png", "f/happy/S02/8_c.png", "f/sad/S02/8_d.png")
    assert set(column(load_dataset(tmp_path), "subject")) == {"S01", "S02"}
    assert set(column(load_dataset(tmp_path, subject_pattern=r"^\d+"), "subject")) == {"07", "8"}
    text = "path,label,subject\nf/happy/S01/07_a.png,01,007\nf/sad/s1/7_b.png,1,7\n"
    dataset = load_dataset(write(tmp_path / "m.csv", text))
    assert (dataset.classes, column(dataset, "subject")) == (("01",), ["007", "007"])
    assert "subject '7' as '007'" in caplog.text and "label '1' as '01'" in caplog.text


@pytest.mark.parametrize(
    ("shape", "people"),
    [
        ("{person}_{take}", "001 002 003"),
        ("{person}_{label}", "ann bo cy"),
        ("{person}{label}", "S01 S02 S03"),
        ("{person}_task-{take}", "sub-01 sub-02 sub-03"),
        ("{person} ({take})", "ann bo cy"),
        ("{person}{take}", "ann bo cy"),
        ("{label}_{person}_{take}", "ann bo cy"),
        ("{person}", "ann bo cy"),
    ],
)
def test_a_suggested_pattern_finds_the_people(tmp_path, caplog, shape, people):
    for take, label in enumerate(("happy", "sad")):
        touch(
            tmp_path / label, *(shape.format(person=name, label=label, take=take) + ".jpg" for name in people.split())
        )
    load_dataset(tmp_path)
    pattern = re.search(r"--subject-pattern '(.*)'", caplog.text)[1]
    assert column(load_dataset(tmp_path, subject_pattern=pattern), "subject") == people.split() * 2


@pytest.mark.parametrize(
    "shape", ["IMG_000{n}", "{n}", "{label}_{n}", "DSC0{n}", "frame{n}_a", "2024050{n}_1200", "IMG_{n} (2)", "{n} (1)"]
)
def test_counters_suggest_no_pattern(tmp_path, caplog, shape):
    touch(tmp_path, *(f"{label}/{shape.format(label=label, n=n)}.jpg" for label in ("happy", "sad") for n in (1, 2, 3)))
    load_dataset(tmp_path)
    assert "--subject-pattern" not in caplog.text
