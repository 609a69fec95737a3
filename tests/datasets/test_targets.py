import pytest
from datasets.trees import column, texture, touch, write

from facegrove.datasets import Dataset, Sample, load_dataset
from facegrove.datasets.prepared import prepare_dataset
from facegrove.errors import FacegroveError


def test_targets_need_no_labels(load, tmp_path, caplog):
    lines = 'a.png,"-0,5",1e1', "b.png,NA,2", "c.png,1.250,45%", "d.png,3,", "c.png,1.25,45"
    for dataset in (
        load("path,Valence,Arousal", *lines, target="valence, arousal"),
        load_dataset(tmp_path, target=["valence", "arousal"]),
    ):
        assert (dataset.targets, dataset.classes) == (("valence", "arousal"), ())
        assert (column(dataset, "values"), column(dataset, "label")) == ([(-0.5, 10), (1.25, 45)], ["", ""])
    assert "with no Valence or no Arousal: line 3, line 5" in caplog.text
    assert "Not learning" not in caplog.text


def test_labels_beside_targets_choose_the_faces(load):
    lines = "path,label,happy,sad", "a.png,Happiness,9,1", "b.png,,5,5", "c.png,sad,0,10"
    assert column(load(*lines, target="happiness"), "values") == [(9,), (5,), (0,)]
    assert column(load(*lines, target="sad", classes="happy"), "values") == [(1,)]


def test_ratings_in_the_label_column_lead_to_the_option(load):
    lines = ["path,label", *(f"{n}.png,{n / 8}" for n in range(20))]
    with pytest.raises(FacegroveError, match=r"look like ratings.*--target"):
        load(*lines)
    dataset = load(*lines, target="label")
    assert (dataset.classes, column(dataset, "values")) == ((), [(n / 8,) for n in range(20)])


@pytest.mark.parametrize(
    ("cell", "target", "message"),
    [
        ("old", "age", "line 3: 'old' under 'age' is not a number"),
        ("inf", "age", "line 3: 'inf'"),
        ('"1,250"', "age", "line 3: .* decimals or thousands"),
        ("1", "years", "the columns are path, age"),
        ("1", "age,Age", "twice"),
        ("1", " ", "--target is empty"),
    ],
)
def test_bad_targets(load, cell, target, message):
    with pytest.raises(FacegroveError, match=message):
        load("path,age", "a.png,900", f"b.png,{cell}", target=target)


def test_rows_that_differ_in_their_values_disagree(load):
    with pytest.raises(FacegroveError, match="the values on lines 2 and 3"):
        load("path,rater,score", "a.png,1,4", "a.png,2,5", target="score")


def test_folders_have_no_targets(tmp_path):
    touch(tmp_path, "happy/a.png", "sad/b.png")
    with pytest.raises(FacegroveError, match="--target applies only to a table"):
        load_dataset(tmp_path, target="age")


def test_targets_of_several_sets(tmp_path):
    touch(tmp_path, "a/1.png", "b/1.png")
    tables = (
        write(tmp_path / "a/m.csv", "path,x1,Age\n1.png,1,20"),
        write(tmp_path / "b/m.csv", "age;x1;file\n30;2;1.png"),
    )
    assert column(load_dataset(tables, target="age,x1"), "values") == [(20, 1), (30, 2)]


def test_prepared_values_follow_the_usable_samples(tmp_path):
    samples = [Sample("gone", tmp_path / "gone.png", "", values=(1, 2)), Sample("a", texture(0), "", values=(3, 4))]
    faces = prepare_dataset(Dataset.of(samples, "made up", targets=("valence", "arousal")), crops=True)
    assert (faces.values.tolist(), faces.labels.tolist(), faces.shares) == ([[3, 4]], [-1], None)
