import pytest

from facegrove._utils.options import naming_shell_options


@pytest.fixture
def tmp_path(tmp_path):
    """Readers look two folders up for tables and images, where they would otherwise meet those of other tests."""
    (inner := tmp_path / "above" / "beside" / "own").mkdir(parents=True)
    return inner


@pytest.fixture(autouse=True)
def shell_spelling():
    """The messages are checked as the commands print them."""
    with naming_shell_options():
        yield
