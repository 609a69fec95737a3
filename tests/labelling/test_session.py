import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from evaluation.made_up import SMALL
from labelling.sessions import label, labels_by_photo, opened, settled, true_class, write_crops
from scenes import head, scene, stranger, write_picture
from web.pictures import BLANK, encoded

from facegrove import Recognizer, load_dataset
from facegrove.errors import FacegroveError
from facegrove.faces.preparation import prepare_faces
from facegrove.labelling import session as session_module
from facegrove.labelling.session import Choice


@pytest.fixture
def folder(tmp_path):
    return write_crops(tmp_path / "photos", 8)


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_opening_writes_nothing_and_labelling_changes_no_photo(folder, model_file):
    before = contents(folder)
    with opened(folder, model_file) as session:
        assert len(session.waiting()) == 8
    assert contents(folder) == before
    with opened(folder, model_file, ["anger", "happy"]) as session:
        label(session, "anger0.png", "anger")
        session.choose([Choice(session.index.photos["happy1.png"].faces[0].key, skipped=True)])
    assert contents(folder).items() > before.items()
    with opened(folder, model_file) as session:
        assert (len(session.waiting()), [face.photo.name for face in session.skipped()]) == (6, ["happy1.png"])
    assert len(load_dataset(folder)) == 1


def test_a_choice_on_what_another_tab_changed_is_refused(folder, model_file):
    with opened(folder, model_file, ["anger", "happy"]) as session:
        face = label(session, "anger0.png", "anger", "Ann")
        with pytest.raises(FacegroveError, match="now is labelled 'anger'"):
            session.choose([Choice(face.key, "happy")])
        session.choose([Choice(face.key, "anger")])
        assert session.entry(face) == ("anger", "Ann")
        with ThreadPoolExecutor(8) as tabs:
            list(tabs.map(lambda name: label(session, name, true_class(name)), session.index.photos))
    assert len(load_dataset(folder)) == 8


def test_a_second_server_is_refused_and_a_killed_one_loses_nothing(folder, model_file):
    script = """
import os, sys
from pathlib import Path
from labelling.sessions import label, opened
with opened(Path(sys.argv[1]), sys.argv[2], ["anger"]) as session:
    label(session, "anger0.png", "anger")
    os.fsync = lambda _: (print("in mid-write", flush=True), input())
    label(session, "anger2.png", "anger")
"""
    command, environment = [sys.executable, "-c", script, folder, model_file], {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | environment
    ) as first:
        try:
            assert first.stdout.readline().strip() == b"in mid-write"
            with pytest.raises(FacegroveError, match="Another run is writing"), opened(folder, model_file):
                pass
        finally:
            first.kill()
    with opened(folder, model_file) as session:
        assert labels_by_photo(session) == {"anger0.png": "anger"}


def test_links_that_lead_out_are_neither_read_nor_written(folder, tmp_path, model_file):
    outside = write_crops(tmp_path / "outside", 2)
    (folder / "link.png").symlink_to(outside / "anger0.png")
    (folder / "camera").symlink_to(outside)
    os.mkfifo(folder / "pipe.png")
    (folder / "labels.csv").write_text("path,label\n../outside/happy1.png,happy\nlink.png,anger\n")
    before = contents(outside)
    with opened(folder, model_file) as session:
        assert {name for name, photo in session.index.photos.items() if photo.problem} == {"link.png", "pipe.png"}
        assert len(session.index.photos) == 10
        with pytest.raises(FacegroveError, match="leads out"):
            session.save_take([encoded(scene((40, 20)), "jpeg")], "happy", "")
        for name in "anger0.png", "happy1.png", "anger2.png", "happy3.png":
            label(session, name, true_class(name))
        assert session.save_model()[1].describe()["n"] == 4
    assert contents(outside) == before


@pytest.mark.parametrize("name", ["labels.csv", ".facegrove-labelling.json", ".facegrove.lock"])
def test_an_own_file_that_leads_out_is_refused(folder, tmp_path, model_file, name):
    (folder / name).symlink_to(tmp_path / "elsewhere")
    with pytest.raises(FacegroveError, match="leads out"), opened(folder, model_file):
        pass
    assert not (tmp_path / "elsewhere").exists()


@pytest.mark.skipif(os.name != "posix" or os.geteuid() == 0, reason="needs permissions that bind")
def test_a_read_only_folder_is_refused_before_any_label_is_lost(folder, model_file):
    folder.chmod(0o555)
    with pytest.raises(FacegroveError, match="Cannot write"), opened(folder, model_file):
        pass
    folder.chmod(0o755)


def test_one_of_several_manifests_is_chosen_by_its_path(folder, model_file):
    for name in "a.csv", "b.csv":
        (folder / name).write_text(f"path,label\nanger0.png,{name[0]}\n")
    with pytest.raises(FacegroveError, match="several manifests"), opened(folder, model_file):
        pass
    with opened(folder / "b.csv", model_file) as session:
        assert session.classes == ["b"]


def test_classes_are_named_as_train_reads_them_renamed_and_removed(folder, model_file):
    with opened(folder, model_file, [" Angry ", "smiel", "0.5", "1.5"]) as session:
        for typed in "ANGER", "n/a", " ", "#REF!", "a\x1b", "x" * 101, "2.5":
            with pytest.raises(FacegroveError):
                session.add_classes([typed])
        label(session, "happy1.png", "smiel")
        session.rename_class("smiel", "smile")
        session.remove_class("0.5")
        with pytest.raises(FacegroveError, match="Relabel those first"):
            session.remove_class("smile")
        with session.current():
            assert session.classes == ["anger", "smile", "1.5"]
    assert load_dataset(folder).classes == ("smile",)


def test_a_take_stays_together_and_shows_one_person(tmp_path, model_file):
    frames = [encoded(scene((40, 20), heads=[face]), "jpeg") for face in (head(), stranger())]
    unusable = [encoded(BLANK, "jpeg"), encoded(scene((10, 20), (180, 20)), "jpeg")]
    with opened(tmp_path, model_file, ["anger", "happy"]) as session:
        for refused in unusable, [encoded(BLANK)], [frames[0][:200]]:
            with pytest.raises(FacegroveError):
                session.save_take(refused, "happy", "")
        assert not (tmp_path / "camera").exists()
        first, _ = session.save_take(frames + unusable, "happy", "")
        session.save_take(frames, "anger", "")
        for person in "", "Ann":
            label(session, first.photo.name, "happy", person)
            a, b, c, d = (sample.group for sample in load_dataset(tmp_path).samples)
            assert a == b != c == d
        assert [session.entry(face).person for face in session.labelled()] == ["Ann", "Ann", "", ""]
    assert sorted(contents(tmp_path / "camera").values()) == sorted(frames * 2)


def test_the_saved_model_is_that_of_train_and_replaces_no_file(folder, model_file):
    shutil.copy(model_file, folder / "model.fgv")
    with opened(folder, model_file, ["anger", "happy"]) as session:
        with pytest.raises(FacegroveError, match="two classes"):
            session.save_model()
        for name in sorted(session.index.photos):
            label(session, name, true_class(name))
        path, _ = settled(session).save_model()
    Recognizer(SMALL, start_from=model_file).fit(load_dataset(folder)).save(folder / "trained.fgv")
    assert (path.name, path.read_bytes()) == ("model-2.fgv", (folder / "trained.fgv").read_bytes())
    faces = session.index.photos["anger0.png"].faces[0].prepared
    saved, taught = (
        model.predict_proba(faces.crops, faces.landmarks)
        for model in (Recognizer.load(path).model_, session.teaching.model)
    )
    np.testing.assert_array_equal(saved, taught)


def test_photos_are_read_as_room_comes_free_and_new_ones_are_found(folder, model_file, monkeypatch):
    monkeypatch.setattr(session_module, "_MOST_WAITING", 3)
    with opened(folder, model_file, ["anger"]) as session:
        assert (len(session.index.photos), len(session.index.unread)) == (3, 5)
        label(session, next(iter(session.index.photos)), "anger")
        write_picture(folder / "new.png")
        session.find_photos()
        assert (len(settled(session).index.photos), len(session.index.unread)) == (4, 5)


def test_photos_that_are_deleted_or_replaced_meanwhile_are_dropped_or_read_again(folder, model_file):
    (folder / "copying.png").write_bytes(b"")
    with opened(folder, model_file, ["anger", "happy"]) as session:
        label(session, "anger0.png", "anger")
        gone = session.index.photos["happy1.png"].faces[0]
        for name in "anger0.png", "happy1.png", "anger2.png":
            (folder / name).unlink()
        with pytest.raises(FacegroveError, match="changed, moved or deleted"):
            session.choose([Choice(gone.key, "happy")])
        write_picture(folder / "copying.png")
        with session.current():
            assert "anger2.png" not in {face.photo.name for face in session.upcoming(9)}
        assert {face.photo.name for face in settled(session).waiting()} == {file.name for file in folder.glob("*.png")}
        assert not session.labelled()
    assert "anger0.png,anger" in (folder / "labels.csv").read_text()


def test_a_malformed_subject_pattern_is_refused(folder, model_file):
    with pytest.raises(FacegroveError, match="not a regular expression"), opened(folder, model_file, (), "("):
        pass


def test_a_lone_face_is_listed_without_a_box_and_so_is_the_same_picture_as_in_a_class_folder(tmp_path, model_file):
    file = write_picture(tmp_path / "one.png", scene((40, 20), size=(400, 200)))
    with opened(tmp_path, model_file, ["happy"]) as session:
        face = label(session, "one.png", "happy")
    assert load_dataset(tmp_path).samples[0].box is None
    assert face.prepared.digests == prepare_faces([file]).digests
