import io

from rich.console import Console
from scenes import scene

from facegrove import Recognizer
from facegrove.progress import showing_progress, track


def test_a_batch_of_faces_draws_no_bar_of_its_own(model_file):
    screen, model = io.StringIO(), Recognizer.load(model_file)
    with showing_progress(Console(file=screen, force_terminal=True)):
        [[face]] = track(model.predict_each([scene((40, 20))]), "Labelling")
    assert face.label and "Labelling" in screen.getvalue() and "Reading" not in screen.getvalue()
