"""What a result was made from: its data, model and settings, as plain JSON values."""

import os
import sys
from pathlib import Path
from typing import Any

from sklearn.base import BaseEstimator

from facegrove.datasets.table import Dataset
from facegrove.model import FaceModel
from facegrove.recipes import Recipe


def shown_path(path: Path) -> str:
    """A path that opens from the working folder. It is relative if it lies within."""
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def data_record(dataset: Dataset) -> dict[str, Any]:
    """A set that was made in memory has no path."""
    used = {sample.set_name for sample in dataset.samples}
    paths = [shown_path(path) for name, path in dataset.paths.items() if name in used or None in used]
    return {"paths": paths, "images": len(dataset)}


def model_record(model: FaceModel, given: object) -> dict[str, Any]:
    """`given` is what named the model. A Recognizer has no path."""
    return {"path": os.fspath(given) if isinstance(given, str | os.PathLike) else None, **model.describe()}


def recipe_record(recipe: Recipe, for_targets: bool) -> dict[str, Any]:
    """A recipe's name need not tell its settings. These are the ones that differ from the estimators' defaults."""
    kind, parts = ("regressor", recipe.regression()) if for_targets else ("classifier", [recipe.model])
    text = ", ".join(BaseEstimator.__repr__(part, N_CHAR_MAX=sys.maxsize) for part in parts)
    return {"features": list(map(repr, recipe.sources)), kind: " ".join(text.split())}
