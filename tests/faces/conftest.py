import numpy as np
import pytest
from skimage import data

from facegrove.faces.finding import Face, find_faces


@pytest.fixture(scope="session")
def portrait() -> np.ndarray:
    """A public-domain portrait, 256 × 240, with a face about 100 pixels high."""
    return data.astronaut()[:240, 100:356].copy()


@pytest.fixture(scope="session")
def face(portrait: np.ndarray) -> Face:
    (found,) = find_faces(portrait)
    return found


@pytest.fixture(scope="session")
def tight_crop(portrait: np.ndarray) -> np.ndarray:
    return portrait[66:180, 68:182].copy()
