import numpy as np
from datasets.trees import column, texture
from PIL import Image, ImageFile

from facegrove.datasets import Dataset, Sample, load_dataset
from facegrove.datasets.prepared import prepare_dataset


def test_arrays_and_classes_follow_the_usable_samples(tmp_path, caplog):
    samples = [
        Sample("gone.png", tmp_path / "gone.png", "anger", "1"),
        Sample("a", texture(0), "sad", "007"),
        Sample("b", texture(1), "happy", "NA"),
    ]
    faces = prepare_dataset(Dataset.of(samples, "made up"))
    assert (column(faces.dataset, "name"), faces.dataset.classes) == (["a", "b"], ("happy", "sad"))
    assert (faces.labels.tolist(), faces.subjects.tolist()) == ([1, 0], ["007", "NA"])
    assert len(faces.crops) == len(faces.landmarks) == len(faces.digests) == len(faces.thumbnails) == 2
    assert [(image.name, image.status) for image in faces.skipped] == [("gone.png", "unreadable")]
    assert "Skipped gone.png" in caplog.text
    assert "Using 2 of 3 images: 1 unreadable." in caplog.text


def test_a_photo_without_a_face_is_skipped():
    faces = prepare_dataset(Dataset.of([Sample("wall", np.full((400, 400), 90, np.uint8), "sad")], "made up"))
    assert ([image.status for image in faces.skipped], faces.subjects, len(faces.crops)) == (["no_face"], None, 0)


def test_each_file_is_decoded_once(tmp_path, monkeypatch):
    (tmp_path / "sad").mkdir()
    for seed, side in enumerate((48, 48, 48, 200, 400)):
        Image.fromarray(texture(seed, side)).save(tmp_path / f"sad/{seed}.png")
    decoded, start = [], ImageFile.ImageFile.load_prepare
    monkeypatch.setattr(ImageFile.ImageFile, "load_prepare", lambda image: decoded.append(image) or start(image))
    prepare_dataset(load_dataset(tmp_path))
    assert len(decoded) == 5
