"""Protocols, metrics, baselines and leak checks."""

from facegrove.evaluation.result import Evaluation
from facegrove.evaluation.run import evaluate, study

__all__ = ["Evaluation", "evaluate", "study"]
