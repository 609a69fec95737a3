import numpy as np
import pytest

from facegrove.annotation.drawing import annotated
from facegrove.recognition.predictions import Prediction


def drawn(label, shape=(400, 400), box=(100, 100, 150, 150)):
    result = Prediction(None, "ok", 0, label, {label: 1.0}, box)
    return np.array(annotated(np.zeros((*shape, 3), np.uint8), [result]))


@pytest.mark.parametrize(
    ("shape", "box"),
    [((48, 48), (0, 0, 48, 48)), ((400, 600), (540, 0, 60, 60)), ((2000, 3000), (0, 1900, 90, 100))],
)
def test_the_label_is_whole_and_large_enough_at_any_size_and_edge(shape, box):
    picture = drawn("surprise", shape, box)
    rows, columns = np.nonzero(picture.min(axis=2) > 200)
    assert np.ptp(rows) >= max(10, max(picture.shape) / 120)
    assert np.ptp(columns) > 6 * np.ptp(rows)
    assert columns.min() > 0 and columns.max() < picture.shape[1] - 1


@pytest.mark.parametrize("names", [("ärger", "örger"), ("гнев", "смех"), ("笑", "怒")])
def test_names_in_any_script_can_be_told_apart(names):
    assert not np.array_equal(*map(drawn, names))


def test_a_face_without_a_label_is_boxed_and_named_by_its_status():
    blank, box = np.zeros((400, 400, 3), np.uint8), (100, 100, 150, 150)
    turned, covered = (np.array(annotated(blank, [Prediction(None, each, box=box)])) for each in ("turned", "covered"))
    assert turned[200, 100].any() and not np.array_equal(turned, covered)
