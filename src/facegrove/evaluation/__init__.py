"""Protocols, metrics, baselines leak checks and paired comparisons."""

from facegrove.evaluation.comparison import Comparison, compare
from facegrove.evaluation.result import Evaluation
from facegrove.evaluation.run import evaluate, study

__all__ = ["Comparison", "Evaluation", "compare", "evaluate", "study"]
