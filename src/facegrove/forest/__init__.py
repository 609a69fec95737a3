"""Vectorised decision forests. This package knows nothing about faces."""

from facegrove.forest.classifier import ForestClassifier
from facegrove.forest.regressor import ForestRegressor

__all__ = ["ForestClassifier", "ForestRegressor"]
