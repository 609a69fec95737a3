import os
from pathlib import Path

import pytest

os.environ.pop("PYTHONUNBUFFERED", None)  # Containers often set it, but the commands that tests start stand for users'.


@pytest.fixture(scope="session")
def shared_data() -> Path:
    """Real pictures, which may not be redistributed and so lie outside the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the real pictures in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def model_file(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A small model of anger, happy and sad, trained on made-up crops."""
    from evaluation.made_up import SMALL, made_up_set

    from facegrove import Recognizer

    path = tmp_path_factory.mktemp("model") / "small.fgv"
    Recognizer(SMALL).fit(made_up_set()).save(path)
    return path


@pytest.fixture(scope="session")
def target_model_file(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A small model of numbers: one plain, one tiny and one far from zero. The last two are named like columns."""
    from evaluation.made_up import rated_set

    from facegrove import Recognizer

    path = tmp_path_factory.mktemp("model") / "level.fgv"
    rated = rated_set(level=lambda level: level, x=lambda level: 1e-9 * level, yaw=lambda level: 1e6 + level)
    Recognizer().fit(rated, crops=True).save(path)
    return path


@pytest.fixture(scope="session")
def portrait():
    """A public-domain portrait, 256 × 240, with a face about 100 pixels high."""
    from skimage import data

    return data.astronaut()[:240, 100:356].copy()


@pytest.fixture(scope="session")
def face(portrait):
    from facegrove.faces.finding import find_faces

    (found,) = find_faces(portrait)
    return found


@pytest.fixture(scope="session")
def tight_crop(portrait):
    return portrait[66:180, 68:182].copy()
