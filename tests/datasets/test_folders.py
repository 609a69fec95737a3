import pytest
from datasets.trees import column, touch

from facegrove.datasets import canonical_class, load_dataset
from facegrove.errors import FacegroveError


@pytest.mark.parametrize(
    ("written", "meant"), [("Angry", "anger"), ("HAPPINESS", "happy"), (" sadness ", "sad"), ("Bored", "Bored")]
)
def test_usual_spellings_agree(written, meant):
    assert canonical_class(written) == meant


def test_standard_classes_come_first_and_clutter_is_ignored(tmp_path):
    touch(tmp_path, "bored/1.png", "Neutral/1.png", "Angry/1.JPG", "awed/1.png", "Angry/._1.JPG", "Angry/Thumbs.db")
    dataset = load_dataset(tmp_path)
    assert dataset.classes == ("anger", "neutral", "awed", "bored")
    assert column(dataset, "subject") == column(dataset, "split") == [None] * 4


def test_split_folders_in_any_spelling_under_a_wrapper(tmp_path, caplog):
    touch(tmp_path, "faces/v2/TRAIN/happy/1.png", "faces/v2/Val/sad/2.png", "faces/v2/test/Sad/3.png", "cover.png")
    dataset = load_dataset(tmp_path)
    found = {sample.file_name: (sample.split, sample.label) for sample in dataset.samples}
    assert found == {"1.png": ("train", "happy"), "2.png": ("validation", "sad"), "3.png": ("test", "sad")}
    assert "outside the class folders: cover.png" in caplog.text


@pytest.mark.parametrize("shape", ["{label}/{subject}/1.png", "{subject}/{label}/1.png"])
def test_folders_name_subjects(tmp_path, shape):
    pairs = {(label, subject) for label in ("happy", "sad") for subject in ("Joy", "NA")}
    touch(tmp_path, *(shape.format(label=label, subject=subject) for label, subject in pairs))
    assert {(sample.label, sample.subject) for sample in load_dataset(tmp_path).samples} == pairs


def test_a_stray_subfolder_is_no_subject(tmp_path, caplog):
    touch(tmp_path, "happy/1.png", "happy/beach/2.png", "sad/3.png")
    assert column(load_dataset(tmp_path), "subject") == [None] * 3
    assert "not taken for subjects" in caplog.text


@pytest.mark.parametrize(
    ("name", "subject", "known_as"),
    [
        ("S010_004_00000017.png", "S010", "CK+"),
        ("flipped_S010_004_00000017 - Copy.png", "S010", "CK+"),
        ("M0031_HA02WH_F2D.bmp", "M0031", "BU-3DFE"),
        ("NA.HA1.202.tiff", "NA", "JAFFE"),
        ("BF01HAHL.JPG", "F01", "KDEF"),
    ],
)
def test_standard_names_give_the_subject_and_folders_the_class(tmp_path, name, subject, known_as):
    touch(tmp_path, f"good/{name}", f"bad/{name}")
    dataset = load_dataset(tmp_path)
    assert (column(dataset, "subject"), dataset.classes, dataset.known_as) == ([subject] * 2, ("bad", "good"), known_as)


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        (["0/Training_1234.jpg", "6/Training_5678.jpg"], ("anger", "neutral")),
        (["1/train_00001_aligned.jpg", "6/train_00002_aligned.jpg"], ("anger", "surprise")),
        (["0/a.jpg", "6/b.jpg"], ("0", "6")),
    ],
)
def test_numbers_are_named_only_in_a_known_set(tmp_path, names, classes):
    touch(tmp_path, *names)
    assert load_dataset(tmp_path).classes == classes


@pytest.mark.parametrize("pattern", [r"^\d+", r"^(\d+)_", r"(x)?(?P<subject>\d{3})", r"(\d+)_.\.jpg"])
def test_subject_pattern(tmp_path, pattern):
    touch(tmp_path, "happy/007_a.jpg", "sad/012_b.jpg")
    assert column(load_dataset(tmp_path, subject_pattern=pattern), "subject") == ["007", "012"]


def test_a_pattern_completes_standard_names(tmp_path):
    touch(tmp_path, "happy/S010_004_00000017.png", "sad/ann-1.png")
    with pytest.raises(FacegroveError, match=r"no subject for 1 of 2 images: sad/ann-1\.png"):
        load_dataset(tmp_path)
    assert column(load_dataset(tmp_path, subject_pattern="(.+)-"), "subject") == ["S010", "ann"]


@pytest.mark.parametrize("classes", ["Sadness, BORED", ["bored", "sad"]])
def test_choosing_classes(tmp_path, classes):
    touch(tmp_path, "happy/1.png", "sad/2.png", "Bored/3.png")
    assert load_dataset(tmp_path, classes=classes).classes == ("sad", "Bored")


def test_six_names_the_classes_that_are_absent(tmp_path, caplog):
    touch(tmp_path, "happy/1.png", "sad/2.png", "neutral/3.png")
    assert load_dataset(tmp_path, classes="six").classes == ("happy", "sad")
    assert "no image of anger, disgust, fear, surprise" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"classes": "happy,glad"}, "'glad', but the set's classes are happy, sad"),
        ({"classes": ""}, "--classes is empty"),
        ({"subject_pattern": r"^\d+"}, r"1 of 2 file names: sad/b\.png"),
        ({"subject_pattern": "("}, "not a regular expression"),
        ({"neutral": True}, "--neutral applies only"),
        ({"intensities": "4"}, "--intensities applies only"),
        ({"angles": "S"}, "--angles applies only"),
    ],
)
def test_wrong_options_are_named(tmp_path, options, message):
    touch(tmp_path, "happy/1.png", "sad/b.png")
    with pytest.raises(FacegroveError, match=message):
        load_dataset(tmp_path, **options)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ([], "holds no images"),
        (["1.png", "2.png"], "2 images but no labels"),
        (["1.png", "a.csv", "b.xlsx"], "several tables"),
        (["train/happy/1.png", "sad/2.png"], r"no split for 1 of 2 images: sad/2\.png"),
        (["a/happy/1.png", "a/sad/2.png", "b/c/happy/1.png", "b/c/sad/2.png"], "two depths"),
        (["valid/happy/1.png", "valid/sad/2.png", "b/happy/1.png", "b/sad/2.png"], "inside and outside its splits"),
    ],
)
def test_unclear_folders_are_refused(tmp_path, names, message):
    touch(tmp_path, *names)
    with pytest.raises(FacegroveError, match=message):
        load_dataset(tmp_path)


def test_paths_that_are_no_data_set(tmp_path):
    touch(tmp_path, "faces.zip")
    with pytest.raises(FacegroveError, match="unpack"):
        load_dataset(tmp_path / "faces.zip")
    with pytest.raises(FacegroveError, match="does not exist"):
        load_dataset(tmp_path / "faces")


def test_a_class_s_one_folder_of_its_own_name_is_no_group(tmp_path):
    touch(tmp_path, "happy/Happy pictures/a.png", "happy/Happy pictures/b.png", "sad/sad_2/c.png")
    assert column(load_dataset(tmp_path), "group") == column(load_dataset(tmp_path), "subject") == [None] * 3


def test_a_table_with_unknown_headings_must_agree_with_folders_of_unknown_meaning(tmp_path):
    days = {f"photo{number}.png": ("monday", "tuesday")[number % 2] for number in range(8)}
    touch(tmp_path, *(f"{day}/{name}" for name, day in days.items()))
    table = tmp_path / "liste.csv"
    table.write_text("foto;tag\n" + "".join(f"{name};{day}\n" for name, day in days.items()))
    assert load_dataset(tmp_path).classes == ("monday", "tuesday")
    table.write_text("foto;miene\n" + "".join(f"{day}/{name};froh\n" for name, day in days.items()))
    with pytest.raises(FacegroveError, match=r"liste\.csv.*may only store them"):
        load_dataset(tmp_path)
