"""Facial expression recognition with a deep forest."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from facegrove.datasets import load_dataset
    from facegrove.deep import (
        CascadeForestClassifier,
        CascadeForestRegressor,
        DeepForestClassifier,
        MultiGrainedScanner,
        load_model,
        save_model,
    )
    from facegrove.errors import FacegroveError
    from facegrove.evaluation import evaluate
    from facegrove.forest import ForestClassifier, ForestRegressor
    from facegrove.recognizer import Recognizer

__all__ = [
    "CascadeForestClassifier",
    "CascadeForestRegressor",
    "DeepForestClassifier",
    "FacegroveError",
    "ForestClassifier",
    "ForestRegressor",
    "MultiGrainedScanner",
    "Recognizer",
    "evaluate",
    "load_dataset",
    "load_model",
    "save_model",
]

# Names load on first use, so that the forests need no face library and --help needs neither.
_HOMES = {
    "CascadeForestClassifier": "deep",
    "CascadeForestRegressor": "deep",
    "DeepForestClassifier": "deep",
    "FacegroveError": "errors",
    "ForestClassifier": "forest",
    "ForestRegressor": "forest",
    "MultiGrainedScanner": "deep",
    "Recognizer": "recognizer",
    "evaluate": "evaluation",
    "load_dataset": "datasets",
    "load_model": "deep",
    "save_model": "deep",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'facegrove' has no attribute {name!r}")
    return getattr(import_module(f"facegrove.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
