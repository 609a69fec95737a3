import numpy as np
from evaluation.made_up import CLASSES, run_command
from PIL import Image
from skimage.data import astronaut

from facegrove import Recognizer


def test_the_demo_labels_the_portrait_and_saves_it_each_time(model_file, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("facegrove.model.BUNDLED_FILE", model_file)
    monkeypatch.chdir(tmp_path)
    (expected,) = Recognizer.load(model_file).predict(astronaut())
    for _ in range(2):
        status, out, _ = run_command(capsys, "demo")
        (saved,) = tmp_path.iterdir()
        assert status == 0
        assert f": {expected.label}\n" in out and str(saved) in out and all(name in out for name in CLASSES)
    changed = (np.array(Image.open(saved)) != astronaut()).any(axis=2)
    x, y, _, height = expected.box
    assert changed[y : y + height, x].all() and changed.mean() < 0.05
