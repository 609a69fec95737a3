"""Tables and images that lie apart, storage folders, and folders that hold two sets."""

from itertools import combinations

import pytest
from datasets.trees import column, touch, write

from facegrove.datasets import load_dataset
from facegrove.errors import FacegroveError

LABELS = "image,emotion\none.png,happy\ntwo.png,sad\nthree.png,sad\nfour.png,happy\n"
NAMES = "one.png", "two.png", "three.png", "four.png"


def assert_table_is_read(path, **options):
    dataset = load_dataset(path, **options)
    assert column(dataset, "label") == ["happy", "sad", "sad", "happy"]
    assert [source.name for source in column(dataset, "source") if source.is_file()] == list(NAMES)
    return dataset


@pytest.mark.parametrize("place", ["images", "data/images", "raw/2024/jpg", "."])
@pytest.mark.parametrize("written", [LABELS, LABELS.replace(".png", ""), LABELS.replace("\n", "\nC:\\old\\", 4)])
def test_images_are_found_in_the_one_folder_nearby_that_holds_them(tmp_path, place, written):
    touch(tmp_path / place, *NAMES)
    touch(tmp_path, "thumbs/one.png")
    assert_table_is_read(write(tmp_path / "data/labels.csv", written))


def test_two_folders_that_hold_the_images_need_the_option(tmp_path):
    table = write(tmp_path / "data/labels.csv", LABELS)
    touch(tmp_path, "thumbs/one.png")
    with pytest.raises(FacegroveError, match=r"None of the files.*--images"):
        load_dataset(table)
    for folder in "raw", "crops":
        touch(tmp_path / folder, *NAMES)
    with pytest.raises(FacegroveError, match=r"crops, .*raw.*--images"):
        load_dataset(table)
    assert assert_table_is_read(table, images=tmp_path / "crops").samples[0].source == tmp_path / "crops/one.png"
    with pytest.raises(FacegroveError, match="--images needs a folder"):
        load_dataset(table, images=tmp_path / "gone")


def test_the_option_overrules_absolute_paths(tmp_path):
    for folder in "raw", "crops":
        touch(tmp_path / folder, *NAMES)
    table = write(tmp_path / "m.csv", LABELS.replace("\n", f"\n{tmp_path}/raw/", 4))
    assert assert_table_is_read(table, images=tmp_path / "crops").samples[0].source == tmp_path / "crops/one.png"


def test_two_lost_files_never_become_one_namesake(tmp_path):
    touch(tmp_path, "1.png")
    with pytest.raises(FacegroveError, match="None of the files"):
        load_dataset(write(tmp_path / "m.csv", "path,label\nhappy/1.png,happy\nsad/1.png,sad\n"))


def store(folder, first, second):
    touch(folder / first, *NAMES[:2])
    touch(folder / second, *NAMES[2:])


@pytest.mark.parametrize("folders", ["part1 part2", "batch_03 batch_04", "0 1", "s01 s02", "a b"])
@pytest.mark.parametrize(
    ("table", "given"),
    [("labels.csv", "."), ("labels.csv", "images"), ("images/labels.csv", "images"), ("annotations/all.csv", "images")],
)
def test_storage_folders_give_way_to_a_table(tmp_path, folders, table, given):
    store(tmp_path / "images", *folders.split())
    write(tmp_path / table, LABELS)
    assert_table_is_read(tmp_path / given)


@pytest.mark.parametrize(
    ("folders", "table", "text"),
    [
        ("paris rome", "labels.csv", LABELS),
        ("paris rome", "../labels.csv", LABELS),
        ("0 1", "labels.csv", LABELS.partition("\n")[2]),
        ("0 1", "../labels.txt", LABELS.replace(",", " ")),
    ],
)
def test_where_folders_or_a_table_could_be_meant_the_user_is_asked(tmp_path, folders, table, text):
    store(tmp_path, *folders.split())
    write(tmp_path / table, text)
    with pytest.raises(FacegroveError, match=r"listed in .*labels\.(csv|txt)"):
        load_dataset(tmp_path)
    assert load_dataset(tmp_path, classes=folders.split()).classes == tuple(folders.split())


def test_numbered_folders_do_not_pass_beside_labels_that_cannot_be_read(tmp_path):
    touch(tmp_path, "0/1.png", "0/2.png", "1/3.png", "1/4.png")
    write(tmp_path / "faces.csv", "id,emotion\n1,happy\n2,sad\n3,happy\n4,sad")
    with pytest.raises(FacegroveError, match=r"listed in .*faces\.csv"):
        load_dataset(tmp_path)


def test_two_sets_with_their_own_manifests_are_no_classes(tmp_path):
    for name in "paris", "rome":
        touch(tmp_path / name / "img", *NAMES)
        write(tmp_path / name / "labels.csv", LABELS.replace("\n", "\nimg/", 4))
    with pytest.raises(FacegroveError, match=r"paris.labels\.csv, .*rome.labels\.csv"):
        load_dataset(tmp_path)


@pytest.mark.parametrize("word", ["part", "clip_"])
def test_storage_folders_with_no_table_are_refused(tmp_path, word):
    store(tmp_path, f"{word}1", f"{word}2")
    with pytest.raises(FacegroveError, match="only to store"):
        load_dataset(tmp_path)


@pytest.mark.parametrize(
    ("folders", "text"),
    [
        ("fear anger", LABELS),
        ("0 1", "image,label\none.png,0\ntwo.png,0\nthree.png,1\n"),
        ("0 1", "subject,age\nann,30\n"),
    ],
)
def test_real_classes_stay_and_what_is_passed_over_is_named(tmp_path, caplog, folders, text):
    store(tmp_path, *folders.split())
    touch(tmp_path, f"{folders.split()[0]}/five.psd")
    write(tmp_path / "extra.csv", text)
    assert set(load_dataset(tmp_path).classes) == set(folders.split())
    assert "not extra.csv" in caplog.text and ".psd" in caplog.text


def test_another_set_s_table_is_no_rival(tmp_path):
    store(tmp_path / "mine", "0", "1")
    touch(tmp_path, *NAMES)
    write(tmp_path / "labels.csv", LABELS)
    assert load_dataset(tmp_path / "mine").classes == ("0", "1")


VOTES = 'fer0000001.png,"(0, 0, 48, 48)",9,1,0,0,0,0,0,0,0,0\n'
SETS = {
    "ck": {"images/S005/001/S005_001_00000011.png": "", "Emotion/S005/001/S005_001_00000011_emotion.txt": "3"},
    "kdef": {"AF01/AF01ANS.JPG": "", "AF02/AF02HAS.JPG": ""},
    "jaffe": {"KA.AN1.39.tiff": "", "KA.HA1.29.tiff": ""},
    "raf": {"EmoLabel/list_patition_label.txt": "train_00001.jpg 5", "Image/aligned/train_00001_aligned.jpg": ""},
    "plus": {"FER2013Test/fer0000001.png": "", "FER2013Test/label.csv": VOTES},
    "pixels": {"fer2013.csv": f"emotion,pixels\n3,{'7 ' * 2304}\n"},
    "net": {"training.csv": "subDirectory_filePath,expression\n1/a.jpg,1", "Manually_Annotated_Images/1/a.jpg": ""},
    "sorted": {"happy/1.png": "", "sad/2.png": ""},
    "listed": {"labels.csv": LABELS} | {f"img/{name}": "" for name in NAMES},
}


# FER2013's table holds the faces of FER+, and is no second set beside it.
PAIRS = [pair for pair in combinations(SETS, 2) if pair != ("plus", "pixels")]


@pytest.mark.parametrize("pair", PAIRS, ids="+".join)
def test_two_sets_in_one_folder_are_both_named(tmp_path, pair):
    for name in pair:
        for file, text in SETS[name].items():
            write(tmp_path / name / file, text)
    with pytest.raises(FacegroveError, match="more than one set") as refusal:
        load_dataset(tmp_path)
    for name in pair:
        assert str(tmp_path / name) in str(refusal.value)
        assert load_dataset(tmp_path / name).samples


def test_an_illustration_is_no_second_set(tmp_path, caplog):
    touch(tmp_path, "KDEF/AF01/AF01ANS.JPG", "KDEF/AF02/AF02HAS.JPG", "docs/overview.png")
    assert len(load_dataset(tmp_path)) == 2
    assert "docs/overview.png" in caplog.text


def test_choosing_a_table_s_class_numbers_does_not_choose_numbered_folders(tmp_path):
    store(tmp_path, "0", "1")
    write(tmp_path / "labels.csv", LABELS.replace("happy", "0").replace("sad", "1"))
    assert load_dataset(tmp_path, classes="0,1").layout == "manifest"


def test_a_folder_of_unsorted_images_is_no_class_unless_named(tmp_path, caplog):
    touch(tmp_path, "photo/1.png", "sketch/2.png", "test/3.png")
    assert load_dataset(tmp_path).classes == ("sketch",)
    assert "Not taking photo, test for a class" in caplog.text
    assert load_dataset(tmp_path, classes="photo,sketch").classes == ("photo", "sketch")
