import logging
import shutil

import numpy as np
import pytest
from datasets.trees import column, touch, write

from facegrove.datasets import load_dataset
from facegrove.errors import FacegroveError


@pytest.fixture
def ckplus(tmp_path):
    root = tmp_path / "CK+"
    for subject, sequence, label in [("S005", "001", 3), ("S005", "002", 2), ("S010", "001", None), ("S010", "002", 5)]:
        stem = f"{subject}/{sequence}/{subject}_{sequence}_0000000"
        touch(root / "cohn-kanade-images", *(f"{stem}{frame}.png" for frame in (1, 2, 3)))
        if label:
            write(root / "Emotion" / f"{stem}3_emotion.txt", f"   {label}.0000000e+00\r\n")
    return root


@pytest.mark.parametrize("place", [".", "..", "cohn-kanade-images", "Emotion"])
def test_ckplus_gives_labelled_peaks_from_anywhere_in_its_tree(ckplus, place, caplog):
    caplog.set_level(logging.INFO)
    dataset = load_dataset(ckplus / place)
    above = {".": "cohn-kanade-images/", "..": "CK+/cohn-kanade-images/", "Emotion": "cohn-kanade-images/"}
    assert dataset.samples[0].name.startswith(f"{above.get(place, '')}S005/")
    assert [(sample.name.rpartition("images/")[2], sample.label, sample.subject) for sample in dataset.samples] == [
        ("S005/001/S005_001_00000003.png", "disgust", "S005"),
        ("S005/002/S005_002_00000003.png", "contempt", "S005"),
        ("S010/002/S010_002_00000003.png", "happy", "S010"),
    ]
    assert dataset.known_as == "CK+"
    assert "1 sequence without a label" in caplog.text
    assert "6 earlier frames" in caplog.text


def test_ckplus_one_subject(ckplus):
    assert column(load_dataset(ckplus / "cohn-kanade-images/S010"), "label") == ["happy"]


def test_ckplus_archives_unpacked_into_their_own_folders(ckplus, tmp_path):
    shutil.move(ckplus / "Emotion", tmp_path / "Emotion_labels" / "Emotion")
    assert len(load_dataset(tmp_path)) == 3


def test_ckplus_neutral_is_one_first_frame_a_subject(ckplus):
    dataset = load_dataset(ckplus, classes="six", neutral=True)
    assert dataset.classes == ("disgust", "happy", "neutral")
    neutral = [sample.file_name for sample in dataset.samples if sample.label == "neutral"]
    assert neutral == ["S005_001_00000001.png", "S010_001_00000001.png"]


def test_ckplus_peaks_alone_give_no_neutral(ckplus):
    for frame in ckplus.rglob("*1.png"):
        frame.unlink()
    with pytest.raises(FacegroveError, match="first frames"):
        load_dataset(ckplus, neutral=True)


def test_ckplus_keeps_a_missing_peak_rather_than_label_another_frame(ckplus):
    next(ckplus.rglob("S010_002_00000003.png")).unlink()
    assert [source.exists() for source in column(load_dataset(ckplus), "source")] == [True, True, False]


def test_ckplus_bad_and_missing_labels(ckplus):
    write(ckplus / "Emotion/S005/001/S005_001_00000003_emotion.txt", "9")
    with pytest.raises(FacegroveError, match=r"S005_001_00000003_emotion\.txt: '9'"):
        load_dataset(ckplus)
    shutil.rmtree(ckplus / "Emotion")
    with pytest.raises(FacegroveError, match="not its labels"):
        load_dataset(ckplus)


def test_real_ckplus(shared_data):
    dataset = load_dataset(shared_data / "ckplus", classes="six")
    assert (len(dataset), len(set(column(dataset, "subject")))) == (309, 106)


@pytest.mark.parametrize(
    ("intensities", "codes"),
    [(None, "04"), ("peak", "04"), ("03, 4", "034"), ([1], "01"), (2, "02"), ("all", "01234")],
)
def test_bu3dfe(tmp_path, intensities, codes):
    for subject in ("F0001", "M0001"):
        for code in ("NE00", "FE01", "FE02", "FE03", "FE04"):
            touch(tmp_path / subject, *(f"{subject}_{code}WH_{kind}" for kind in ("F2D.bmp", "F3D.bmp", "F3D.wrl")))
    dataset = load_dataset(tmp_path, intensities=intensities)
    assert sorted(name[9] for name in column(dataset, "file_name")) == sorted(codes * 2)
    assert all(name.endswith("F2D.bmp") for name in column(dataset, "name"))
    assert (dataset.classes, set(column(dataset, "subject"))) == (("fear", "neutral"), {"F0001", "M0001"})


def test_jaffe(tmp_path):
    touch(tmp_path / "jaffedbase", "KA.AN1.39.tiff", "NA.SU2.209.tiff", "README.txt")
    dataset = load_dataset(tmp_path)
    assert (column(dataset, "subject"), column(dataset, "label")) == (["KA", "NA"], ["anger", "surprise"])


def test_kdef(tmp_path, caplog):
    for series in ("AF01", "BF01", "AM01"):
        touch(tmp_path / series, *(f"{series}AF{angle}.JPG" for angle in ("FL", "HL", "S", "HR", "FR")))
    touch(tmp_path, "AF31/AF31V.JPG")
    dataset = load_dataset(tmp_path)
    assert column(dataset, "file_name") == ["AF01AFS.JPG", "AM01AFS.JPG", "BF01AFS.JPG"]
    assert (column(dataset, "subject"), dataset.classes) == (["F01", "M01", "F01"], ("fear",))
    assert "AF31V.JPG" in caplog.text
    assert [len(load_dataset(tmp_path, angles=angles)) for angles in ("hl,HR", "all")] == [6, 15]
    with pytest.raises(FacegroveError, match="--angles takes frontal, all, or some of FL,HL,S,HR,FR"):
        load_dataset(tmp_path, angles="left")


PIXELS = np.arange(48 * 48).reshape(48, 48) % 256
CELL = " ".join(map(str, PIXELS.flat))


@pytest.mark.parametrize(
    ("header", "row"), [("emotion,pixels,Usage", "{0},{1},{2}"), ("emotion, Usage, pixels", '{0}.0,{2},"{1}"')]
)
def test_fer2013_table(tmp_path, header, row):
    rows = [row.format(*cells) for cells in [(0, CELL, "Training"), (4, CELL, "PublicTest"), (6, CELL, "PrivateTest")]]
    write(tmp_path / "fer2013/fer2013.csv", "\n".join([header, *rows]))
    dataset = load_dataset(tmp_path)
    assert column(dataset, "label") == ["anger", "sad", "neutral"]
    assert column(dataset, "split") == ["train", "validation", "test"]
    np.testing.assert_array_equal(dataset.samples[0].source, PIXELS)


@pytest.mark.parametrize(
    ("row", "message"),
    [(f"7,{CELL}", "'7' is not"), ("0,1 2 3", "3 pixels"), (f"0,256 {CELL[2:]}", "pixels must be whole numbers")],
    ids=["class", "short", "range"],
)
def test_fer2013_bad_rows_are_named(tmp_path, row, message):
    with pytest.raises(FacegroveError, match=f"line 3: {message}"):
        load_dataset(write(tmp_path / "fer.csv", f"emotion,pixels\n0,{CELL}\n{row}\n"))


@pytest.fixture
def rafdb(tmp_path):
    root = tmp_path / "basic"
    write(root / "EmoLabel/list_patition_label.txt", "train_00001.jpg 5\r\n\r\ntest_0001.jpg\t1\r\n")
    touch(root / "Image/aligned", "train_00001_aligned.jpg", "test_0001_aligned.jpg")
    touch(root / "Image/original", "train_00001.jpg", "test_0001.jpg")
    return root


@pytest.mark.parametrize(
    "place", [".", "..", "Image", "Image/original", "EmoLabel", "EmoLabel/list_patition_label.txt"]
)
def test_rafdb(rafdb, place):
    dataset = load_dataset(rafdb / place)
    assert (column(dataset, "label"), column(dataset, "split")) == (["sad", "surprise"], ["train", "test"])
    folders = {source.parent.name for source in column(dataset, "source") if source.exists()}
    assert folders == {"original" if "original" in place else "aligned"}


@pytest.mark.parametrize(("line", "message"), [("test_0001.jpg 11", "'11' is not"), ("test_0001.jpg", "expected")])
def test_rafdb_bad_lines_are_named(rafdb, line, message):
    write(rafdb / "EmoLabel/list_patition_label.txt", f"train_00001.jpg 5\n{line}\n")
    with pytest.raises(FacegroveError, match=f"line 2: {message}"):
        load_dataset(rafdb)
