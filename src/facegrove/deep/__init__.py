"""Multi-grained scanning and the cascade. This package knows nothing about faces."""

from facegrove.deep.cascade import CascadeForestClassifier
from facegrove.deep.deep_forest import DeepForestClassifier
from facegrove.deep.scanner import MultiGrainedScanner

__all__ = ["CascadeForestClassifier", "DeepForestClassifier", "MultiGrainedScanner"]
