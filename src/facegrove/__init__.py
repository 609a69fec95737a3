"""Facial expression recognition with a deep forest."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from facegrove.analysis.run import analyse
    from facegrove.datasets import load_dataset
    from facegrove.deep.cascade.classifier import CascadeForestClassifier
    from facegrove.deep.cascade.regressor import CascadeForestRegressor
    from facegrove.deep.deep_forest import DeepForestClassifier
    from facegrove.deep.saving import load_model, save_model
    from facegrove.deep.scanning.scanner import MultiGrainedScanner
    from facegrove.errors import FacegroveError
    from facegrove.evaluation import compare, evaluate
    from facegrove.forest.classifier import ForestClassifier
    from facegrove.forest.regressor import ForestRegressor
    from facegrove.forest.shap_trees import tree_explainer
    from facegrove.recognition.recognizer import Recognizer
    from facegrove.recognition.tables import to_dataframe

__all__ = [
    "CascadeForestClassifier",
    "CascadeForestRegressor",
    "DeepForestClassifier",
    "FacegroveError",
    "ForestClassifier",
    "ForestRegressor",
    "MultiGrainedScanner",
    "Recognizer",
    "analyse",
    "compare",
    "evaluate",
    "load_dataset",
    "load_model",
    "save_model",
    "to_dataframe",
    "tree_explainer",
]

# Names load on first use, so that the forests need no face library and --help needs neither.
_HOMES = {
    "CascadeForestClassifier": "deep.cascade.classifier",
    "CascadeForestRegressor": "deep.cascade.regressor",
    "DeepForestClassifier": "deep.deep_forest",
    "FacegroveError": "errors",
    "ForestClassifier": "forest.classifier",
    "ForestRegressor": "forest.regressor",
    "MultiGrainedScanner": "deep.scanning.scanner",
    "Recognizer": "recognition.recognizer",
    "analyse": "analysis.run",
    "compare": "evaluation",
    "evaluate": "evaluation",
    "load_dataset": "datasets",
    "load_model": "deep.saving",
    "save_model": "deep.saving",
    "to_dataframe": "recognition.tables",
    "tree_explainer": "forest.shap_trees",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'facegrove' has no attribute {name!r}")
    return getattr(import_module(f"facegrove.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
