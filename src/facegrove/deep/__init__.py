"""Multi-grained scanning and the cascade. This package knows nothing about faces."""

from facegrove.deep.classifier import CascadeForestClassifier
from facegrove.deep.deep_forest import DeepForestClassifier
from facegrove.deep.regressor import CascadeForestRegressor
from facegrove.deep.saving import load_model, save_model
from facegrove.deep.scanner import MultiGrainedScanner

__all__ = [
    "CascadeForestClassifier",
    "CascadeForestRegressor",
    "DeepForestClassifier",
    "MultiGrainedScanner",
    "load_model",
    "save_model",
]
