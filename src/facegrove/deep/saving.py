"""Saving and loading the library's estimators. Importing this package makes all their classes known to `storage`."""

from os import PathLike
from pathlib import Path
from typing import Any

from sklearn.utils.validation import check_is_fitted

from facegrove import storage


def save_model(estimator: Any, path: str | PathLike[str]) -> None:
    """Write a fitted forest, cascade, scanner or deep forest. One that holds another library's learner is refused."""
    check_is_fitted(estimator)
    storage.save(estimator, Path(path))


def load_model(path: str | PathLike[str]) -> Any:
    """Read what `save_model` wrote. No code in the file is run."""
    return storage.load(Path(path))
