"""Protocols, metrics, baselines leak checks and paired comparisons."""

from facegrove.evaluation.comparison import Comparison, compare
from facegrove.evaluation.result import Evaluation
from facegrove.evaluation.run import evaluate, study
from facegrove.evaluation.target_result import TargetEvaluation

__all__ = ["Comparison", "Evaluation", "TargetEvaluation", "compare", "evaluate", "study"]
