import pytest
from datasets.trees import touch, write

from facegrove._utils.options import naming_shell_options
from facegrove.datasets import load_dataset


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


@pytest.fixture
def load(tmp_path):
    def load(*lines, **options):
        touch(tmp_path, *{line.split(",")[0] for line in lines[1:]})
        return load_dataset(write(tmp_path / "m.csv", "\n".join(lines)), **options)

    return load
