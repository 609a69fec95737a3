"""Vectorised decision forests. This package knows nothing about faces."""

from facegrove.forest.classifier import ForestClassifier

__all__ = ["ForestClassifier"]
