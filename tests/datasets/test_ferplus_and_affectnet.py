import logging

import pytest
from datasets.trees import column, touch, write

from facegrove.datasets import load_dataset
from facegrove.errors import FacegroveError

HEADER = "Usage,Image name,neutral,happiness,surprise,sadness,anger,disgust,fear,contempt,unknown,NF"
FOLDERS = {"Training": "FER2013Train", "PublicTest": "FER2013Valid", "PrivateTest": "FER2013Test"}
ROWS = [
    ("Training", "fer0000000.png", "4,1,1,1,3,0,0,0,0,0"),  # Over half, once single votes are dropped.
    ("Training", "fer0000001.png", "5,5,0,0,0,0,0,0,0,0"),
    ("Training", "", "0,0,0,0,0,0,0,0,0,10"),
    ("Training", "fer0000003.png", "2,0,0,0,0,0,0,0,8,0"),
    ("PublicTest", "fer0000004.png", "0,0,0,9,1,0,0,0,0,0"),
    ("PrivateTest", "fer0000005.png", "0,0,0,0,0,0,0,0,1,9"),
    ("PrivateTest", "fer0000006.png", "0,0,0,0,0,0,3,7,0,0"),
]
LABELLED = [
    ("fer0000000.png", "neutral", "train"),
    ("fer0000004.png", "sad", "validation"),
    ("fer0000006.png", "contempt", "test"),
]


def found(path):
    return sorted((sample.file_name, sample.label, sample.split) for sample in load_dataset(path).samples)


def write_votes(root, rows=ROWS):
    return write(root / "fer2013new.csv", "\n".join([HEADER, *map(",".join, rows)]))


def write_pixels(root):
    rows = (f"3,{f'{number} ' * 2304},{usage}" for number, (usage, _, _) in enumerate(ROWS))
    return write(root / "fer2013.csv", "\n".join(["emotion,pixels,Usage", *rows]))


def write_parts(root, images=True, votes=True):
    for usage, folder in FOLDERS.items():
        rows = [(name, counts) for of, name, counts in ROWS if of == usage and name]
        if images:
            touch(root / folder, *(name for name, _ in rows))
        if votes:
            write(root / folder / "label.csv", "".join(f'{name},"(0, 0, 48, 48)",{counts}\n' for name, counts in rows))


@pytest.mark.parametrize("place", [".", "..", "fer2013new.csv"])
@pytest.mark.parametrize("layout", ["pixels", "folders", "folders with no label.csv", "label.csv with no images"])
def test_ferplus(tmp_path, layout, place, caplog):
    caplog.set_level(logging.INFO)
    root = tmp_path / "FERPlus"
    write_votes(root)
    if layout != "pixels":
        write_parts(root / "data", images="no images" not in layout, votes="no label.csv" not in layout)
    if not layout.startswith("folders"):
        write_pixels(root)
    assert found(root / place) == LABELLED
    assert all(
        reason in caplog.text for reason in ("1 image with no majority", "1 voted unknown", "1 voted not a face")
    )


@pytest.mark.parametrize("place", ["FER2013Valid", "FER2013Valid/label.csv"])
def test_one_part_of_ferplus(tmp_path, place):
    write_parts(tmp_path)
    assert found(tmp_path / place) == LABELLED[1:2]


def test_votes_meet_the_pixels_of_their_row(tmp_path):
    votes, pixels = write_votes(tmp_path), write_pixels(tmp_path)
    dataset = load_dataset(tmp_path)
    assert ([source[0, 0] for source in column(dataset, "source")], dataset.files) == ([0, 4, 6], (votes, pixels))
    assert load_dataset(pixels).classes == ("happy",)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (ROWS[:-1], "has 6 rows"),
        ([row for row in ROWS if row[1]], "differ in their Usage"),
        ([ROWS[1], ROWS[0], *ROWS[2:]], "no longer in the order"),
        ([*ROWS[:-1], (*ROWS[-1][:2], "1,2,x")], "line 8: expected ten counts"),
    ],
)
def test_votes_that_do_not_match_the_pixels_are_refused(tmp_path, rows, message):
    write_votes(tmp_path, rows)
    write_pixels(tmp_path)
    with pytest.raises(FacegroveError, match=message):
        load_dataset(tmp_path)


def test_damaged_votes_never_give_way_to_other_labels(tmp_path):
    write_pixels(tmp_path)
    write(tmp_path / "fer2013new.csv", "")
    with pytest.raises(FacegroveError, match="holds no votes"):
        load_dataset(tmp_path)


def test_half_of_ferplus_is_refused(tmp_path):
    write_parts(tmp_path / "images", votes=False)
    with pytest.raises(FacegroveError, match="votes are missing"):
        load_dataset(tmp_path / "images")
    with pytest.raises(FacegroveError, match="faces are missing"):
        load_dataset(write_votes(tmp_path / "votes"))


def test_renumbered_copies_of_fer2013_keep_their_numbers(tmp_path):
    for folder, counts in {"own": {"5": 110, "6": 170}, "alphabetical": {"5": 170, "6": 110}}.items():
        touch(
            tmp_path / folder, *(f"{label}/Training_{1000 + n}.jpg" for label in counts for n in range(counts[label]))
        )
    assert load_dataset(tmp_path / "own").classes == ("surprise", "neutral")
    assert load_dataset(tmp_path / "alphabetical").classes == ("5", "6")


COLUMNS = "subDirectory_filePath,face_x,face_y,face_width,face_height,facial_landmarks,expression,valence,arousal\n"
LANDMARKS = ";".join(["1.5"] * 136)
TRAINING = (
    f"{COLUMNS}1/a.jpg,10,20,30,40,{LANDMARKS},1,0.5,0.1\n2/b.JPG,NULL,NULL,NULL,NULL,NULL,6,-0.5,0.1\n"
    + "".join(f"2/no{number}.jpg,1,1,9,9,{LANDMARKS},{number},-2,-2\n" for number in (8, 9, 10))
)
VALIDATION = f"1/c.jpg,1,2,30,30,{LANDMARKS},7,0,0\n"
FACES = [("1/a.jpg", "happy", "train", (10, 20, 30, 40)), ("2/b.JPG", "anger", "train", None)]
FACES += [("1/c.jpg", "contempt", "test", (1, 2, 30, 30))]


@pytest.mark.parametrize("header", [COLUMNS, ""], ids=["header", "no header"])
@pytest.mark.parametrize(
    ("lists", "images"),
    [
        (".", "Manually_Annotated_Images"),
        ("Manually_Annotated_file_lists", "Manually_Annotated/Manually_Annotated_Images"),
    ],
)
def test_affectnet(tmp_path, lists, images, header, caplog):
    caplog.set_level(logging.INFO)
    root = tmp_path / "AffectNet"
    touch(root / images, "1/a.jpg", "2/b.JPG", "1/c.jpg", "2/no8.jpg", "2/no9.jpg", "2/no10.jpg")
    training = write(root / lists / "training.csv", TRAINING)
    validation = write(root / lists / "validation.csv", header + VALIDATION)
    write(root / lists / "automatically_annotated.csv", COLUMNS + VALIDATION.replace("c.jpg", "auto.jpg"))
    wholes = dict.fromkeys([root, tmp_path, root / images, root / lists], FACES)
    for place, faces in (wholes | {training: FACES[:2], validation: FACES[2:]}).items():
        dataset = load_dataset(place)
        assert [(sample.name, sample.label, sample.split, sample.box) for sample in dataset.samples] == faces
        assert all(source.is_file() for source in column(dataset, "source"))
        assert (dataset.known_as, set(column(dataset, "subject")), set(column(dataset, "group"))) == (
            "AffectNet",
            {None},
            {None},
        )
    assert "3 rows of training.csv with no class: 1 none, 1 uncertain, 1 no face" in caplog.text


def test_affectnet_s_folders_are_no_classes_without_its_tables(tmp_path):
    touch(tmp_path / "Manually_Annotated_Images", "1/a.jpg", "2/b.jpg")
    with pytest.raises(FacegroveError, match=r"training\.csv"):
        load_dataset(tmp_path)


@pytest.mark.parametrize("write_faces", [write_pixels, write_parts])
def test_ferplus_gives_its_votes_as_shares_or_targets(tmp_path, write_faces):
    write_votes(tmp_path, [ROWS[0], ("Training", ROWS[1][1], "5,0,0,5,0,0,0,0,0,0"), *ROWS[2:]])
    write_faces(tmp_path, **({"votes": False} if write_faces is write_parts else {}))
    dataset = load_dataset(tmp_path)
    shares = {sample.file_name: sample.shares for sample in dataset.with_undecided().samples}
    assert shares["fer0000000.png"] == pytest.approx({"neutral": 0.8, "sad": 0.2})
    assert (len(dataset), shares["fer0000001.png"]) == (3, {"neutral": 0.5, "sad": 0.5})
    assert sorted(column(load_dataset(tmp_path, target="sadness"), "values")) == [(0,), (1,), (5,), (9,)]


def test_affectnet_s_valence_and_arousal(tmp_path):
    touch(tmp_path / "Manually_Annotated_Images", "1/a.jpg", "2/b.JPG", "2/none.jpg")
    write(tmp_path / "training.csv", f"{TRAINING}2/none.jpg,1,1,9,9,{LANDMARKS},8,0.25,-1\n")
    assert column(load_dataset(tmp_path, target="valence,arousal"), "values") == [(0.5, 0.1), (-0.5, 0.1), (0.25, -1)]
