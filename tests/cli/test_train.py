import pytest
from evaluation.made_up import CLASSES, SMALL, made_up_set, run_command, write_set
from scenes import head, scene, write_picture

from facegrove import Recognizer
from facegrove.recipes import RECIPES


@pytest.fixture(autouse=True)
def small_recipe(monkeypatch):
    monkeypatch.setitem(RECIPES, "default", SMALL)


@pytest.fixture
def data(tmp_path):
    return write_set(made_up_set(), tmp_path / "data")


def test_a_seed_gives_the_same_model_at_any_thread_count(data, tmp_path, capsys):
    results = []
    for jobs in (1, 2):
        model = tmp_path / "new" / "a.fgv"
        status, out, err = run_command(
            capsys, "train", data, "-o", model, "--subject-pattern", r"^(p\d+)", "--jobs", jobs
        )
        assert status == 0
        assert "anger, happy, sad, from 18 faces" in out and "ready-made" in err
        results.append(Recognizer.load(model).predict(head()))
    assert results[0] == results[1]
    description = Recognizer.load(model).describe()
    assert (description["subjects"], description["counts"]) == (6, dict.fromkeys(CLASSES, 6))


def test_bad_photos_are_named_and_counted_and_the_rest_are_used(tmp_path, capsys):
    for step in range(8):
        label, pixels = ("plain", head(100 + 5 * step)) if step % 2 else ("dark", head(100 + 5 * step) // 2)
        write_picture(tmp_path / label / f"{step}.png", scene((20 * step, 10), size=(400, 160), heads=[pixels]))
    write_picture(tmp_path / "plain" / "wall.png", scene())
    (tmp_path / "dark" / "broken.jpg").write_bytes(b"\xff\xd8\xff")
    status, out, err = run_command(capsys, "train", tmp_path, "-o", tmp_path / "a.fgv", "--subject-pattern", r"^(\w+)")
    assert status == 1
    assert "wall.png" in err and "broken.jpg" in err and "1 unreadable, 1 with no face" in err
    assert "from 8 faces" in out
    assert Recognizer.load(tmp_path / "a.fgv").classes_ == ("dark", "plain")


def test_wrong_usage_is_explained_and_writes_nothing(data, tmp_path, capsys):
    notes, model = tmp_path / "notes.txt", tmp_path / "a.fgv"
    notes.write_text("mine")
    for arguments, message in [
        ((data, "-o", notes), "is not a model"),
        ((data, "-o", notes / "a.fgv"), "Cannot write"),
        ((data, "-o", model, "--classes", "happy"), "two classes"),
        ((data, "-o", model, "--recipe", "best"), "no recipe"),
        ((tmp_path / "absent", "-o", model), "absent"),
    ]:
        status, out, err = run_command(capsys, "train", *arguments)
        assert (status, out) == (2, "")
        assert message in err
    assert notes.read_text() == "mine" and not model.exists()


def test_a_set_s_test_images_are_left_out_unless_asked_for(tmp_path, capsys):
    for seed, split in enumerate(["train", "val", "test"]):
        write_set(made_up_set(subjects=3 + seed, seed=seed), tmp_path / "data" / split)
    for options, count in ((), 9), (("--splits", "train,validation"), 21):
        status, out, err = run_command(capsys, "train", tmp_path / "data", "-o", tmp_path / "a.fgv", *options)
        assert status == 0 and f"from {count} faces" in out and f"{count} of 36 images" in err
    status, _, err = run_command(capsys, "train", tmp_path / "data", "-o", tmp_path / "a.fgv", "--splits", "best")
    assert status == 2 and "train, validation, test" in err


def test_the_balance_reaches_the_saved_model(data, tmp_path, capsys):
    assert run_command(capsys, "train", data, "-o", tmp_path / "a.fgv", "--balance", 0.5)[0] == 0
    assert Recognizer.load(tmp_path / "a.fgv").model_.balance == 0.5
    status, _, err = run_command(capsys, "train", data, "-o", tmp_path / "a.fgv", "--balance", 2)
    assert status == 2 and "from 0 to 1" in err
