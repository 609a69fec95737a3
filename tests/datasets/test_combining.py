import numpy as np
import pytest
from datasets.trees import column, texture, touch, write

from facegrove.datasets import Dataset, Sample, column_values, combine, load_dataset
from facegrove.datasets.groups import fold_groups
from facegrove.datasets.prepared import prepare_dataset
from facegrove.errors import FacegroveError


def manifest(path, *lines):
    touch(path.parent, *(line.split(",")[0] for line in lines[1:]))
    return write(path, "\n".join(lines))


def test_sets_stay_apart_and_share_their_classes(tmp_path, caplog):
    header = "path,label,participant,fold,fold_group"
    first = manifest(tmp_path / "a/labels.csv", header, "1.png,Happiness,001,1,g", "2.png,Half smile,002,2,h")
    second = manifest(tmp_path / "b/labels.csv", f"{header},sex", "1.png,happy,001,1,g,f", "2.png,half_smile,3,2,h,m")
    dataset = load_dataset([first, second])
    assert dataset.classes == ("happy", "Half smile")
    assert column(dataset, "subject") == ["a/labels/001", "a/labels/002", "b/labels/001", "b/labels/3"]
    assert all(len(set(column(dataset, name))) == 4 for name in ("name", "fold", "group"))
    assert column_values(dataset, "set") == ["a/labels"] * 2 + ["b/labels"] * 2
    assert column_values(dataset, "sex") == [None, None, "f", "m"]
    assert column_values(dataset, "participant") == column(dataset, "subject")
    assert dataset.files == (first, second)
    assert "both have the subjects 001" in caplog.text


def test_combining_in_steps_gives_the_same_and_keeps_votes(tmp_path):
    lines = "path,happy,sad,subject", "1.png,9,1,x", "2.png,0,10,x", "3.png,5,5,y"
    first, *others = (load_dataset(manifest(tmp_path / name / "m.csv", *lines)) for name in "abc")
    dataset = combine([first, *others])
    assert dataset == combine([first, combine(others)])
    assert (len(dataset), [sample.name for sample in dataset.undecided]) == (6, ["a/m/3.png", "b/m/3.png", "c/m/3.png"])


def test_a_standard_set_s_people_are_the_same_in_every_copy(tmp_path):
    touch(tmp_path, "a/happy/S005_001_00000011.png", "b/sad/S005_002_00000009.png")
    assert column(load_dataset([tmp_path / "a", tmp_path / "b"]), "subject") == ["CK+/S005"] * 2


def test_known_subjects_stay_together_beside_a_set_with_none():
    named = [Sample(f"{n}", texture(n), "sad", "ann", group=f"clip {n}") for n in (0, 1)]
    others = [Sample(f"{n}", texture(n), "happy", split=split) for n, split in ((2, "train"), (3, "test"))]
    faces = prepare_dataset(combine([Dataset.of(named, "made up"), Dataset.of(others, "made up")]), crops=True)
    groups = fold_groups(faces, np.arange(4))
    assert (faces.subjects, groups[0] == groups[1], len(set(groups))) == (None, True, 3)
    assert column(faces.dataset, "split") == ["train", "train", "train", "test"]


@pytest.fixture
def sets(tmp_path):
    touch(tmp_path, "own/happy/ann_1.png", "own/sad/bo_1.png", "kdef/AF01/AF01ANS.JPG", "kdef/AF01/AF01ANHL.JPG")
    touch(tmp_path, "store/x.png", "own/notes.doc")
    table = write(tmp_path / "lists/m.csv", "path,label,poser\nx.png,fear,cy")
    return [tmp_path / "own", tmp_path / "kdef", table]


def test_options_apply_to_the_sets_that_they_suit(sets, tmp_path, caplog):
    options = {"subject_pattern": "^(..)", "subject_column": "poser", "angles": "all", "images": tmp_path / "store"}
    dataset = load_dataset(sets, classes="happy,anger,fear", **options)
    assert column(dataset, "subject") == ["own/an", "KDEF/F01", "KDEF/F01", "m/cy"]
    assert caplog.text.count("Passed over 1 file") == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"neutral": True}, "--neutral applies only"),
        ({"subject_column": "actor"}, "--subject-column"),
        ({"classes": "happy,anger,fear,bored"}, "asks for 'bored'"),
        ({"classes": "happy,anger"}, "m.csv has no class"),
    ],
)
def test_options_that_suit_no_set_are_refused(sets, options, message):
    with pytest.raises(FacegroveError, match=message):
        load_dataset(sets, **options)


def test_one_table_s_folder_of_images_lends_no_namesakes_to_another(sets, tmp_path):
    other = manifest(tmp_path / "other/n.csv", "path,label", "x.png,sad")
    dataset = load_dataset([sets[2], other], images=tmp_path / "store")
    assert column(dataset, "source") == [tmp_path / "store/x.png", tmp_path / "other/x.png"]


def test_a_set_given_twice_is_refused(sets, tmp_path):
    (link := tmp_path / "link").symlink_to(own := sets[0])
    table = write(tmp_path / "own.csv", "path,label\nown/happy/ann_1.png,happy\nown/sad/bo_1.png,sad")
    for again in own, link, table:
        with pytest.raises(FacegroveError, match=r"given twice|the same images"):
            load_dataset([own, again])
    with pytest.raises(FacegroveError, match="given twice"):
        combine([load_dataset(own)] * 2)
