"""Saving and loading the library's estimators."""

from os import PathLike
from pathlib import Path
from typing import Any

import facegrove.deep.cascade.regressor
import facegrove.deep.deep_forest  # noqa: F401 (with the line above, it makes every estimator known)
from facegrove._base.estimator import restored, to_fitted
from facegrove._utils import model_file


def save_model(estimator: Any, path: str | PathLike[str]) -> None:
    """Write a fitted forest, cascade, scanner or deep forest to a model file.

    Parameters
    ----------
    estimator : estimator
        One that holds another library's learner is refused.
    path : str or path
        An earlier file there is replaced once the new one is whole.
    """
    model_file.save(to_fitted(estimator), Path(path))


def load_model(path: str | PathLike[str]) -> Any:
    """Read what `save_model` wrote. No code in the file is run.

    Parameters
    ----------
    path : str or path

    Returns
    -------
    estimator
    """
    return restored(model_file.load(Path(path), "fitted"))
