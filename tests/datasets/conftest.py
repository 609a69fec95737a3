import pytest


@pytest.fixture
def tmp_path(tmp_path):
    """Readers look two folders up for tables and images, where they would otherwise meet those of other tests."""
    (inner := tmp_path / "above" / "beside" / "own").mkdir(parents=True)
    return inner
