"""One way to seed and fit a learner, whether it is ours or any other scikit-learn estimator."""

from inspect import signature
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from facegrove._base.estimator import is_ours, to_fitted
from facegrove._base.targets import Targets
from facegrove.deep.cascade.given_votes import GivenVotes
from facegrove.deep.linear.logistic import LogisticLearner
from facegrove.deep.perceptron.learner import PerceptronLearner
from facegrove.deep.regression.weighted_scores import WeightedScores
from facegrove.forest.base import BaseForest


def is_our_forest(learner: Any) -> bool:
    return isinstance(learner, BaseForest) and is_ours(learner)


def seeded(estimator: Any, rng: np.random.Generator) -> Any:
    """An unfitted copy with a fresh seed wherever it takes one."""
    names = [name for name in estimator.get_params() if name.split("__")[-1] == "random_state"]
    return clone(estimator).set_params(**{name: int(rng.integers(2**31)) for name in names})


def fit_learner(learner: Any, X: np.ndarray, votes_for: np.ndarray, targets: Targets, rows: np.ndarray | slice) -> None:
    """`votes_for` is as `LogisticLearner.fit` takes it."""
    extras = {keyword: targets.groups[rows]} if (keyword := _keyword(learner, "groups")) else {}
    if isinstance(learner, LogisticLearner | PerceptronLearner):
        extras["votes_for"] = votes_for
    if np.ptp(targets.weights) > 0:
        if not (keyword := _keyword(learner, "sample_weight")):
            raise ValueError(f"{learner!r} takes no sample_weight: drop the weights or this learner.")
        if not targets.weights[rows].any():
            raise ValueError("All the weight lies in one fold, which leaves none to train on. Weight more groups.")
        extras[keyword] = targets.weights[rows]
    y = targets.shares if targets.shares is not None and is_ours(learner) else targets.labels
    # The setting belongs to the calling thread, so it is fixed here to be the same wherever the fit runs.
    with config_context(enable_metadata_routing=False):
        learner.fit(X[rows], y[rows], **extras)


def _keyword(learner: Any, name: str) -> str | None:
    """The keyword under which a learner's `fit` takes `groups` or `sample_weight`, if it does."""
    if has_fit_parameter(learner, name):
        return name
    if isinstance(learner, Pipeline):
        step, last = learner.steps[-1]
        return (inner := _keyword(last, name)) and f"{step}__{inner}"
    if all(each.kind != each.VAR_KEYWORD for each in signature(learner.fit).parameters.values()):
        return None
    # Searches and ensembles take any keyword. They hand groups to their splitter, and weights to what they wrap.
    if name == "groups":
        is_search = hasattr(learner, "refit")
        return name if is_search and get_routing_for_object(learner.cv).consumes("split", [name]) else None
    wrapped = getattr(learner, "estimator", None)
    return name if wrapped is None else _keyword(wrapped, name)


def as_layer_member(learner: Any) -> Any:
    """A fitted learner of ours as its record. Any other learner is asked itself."""
    is_record = isinstance(learner, BaseForest | LogisticLearner | PerceptronLearner | GivenVotes | WeightedScores)
    return to_fitted(learner) if is_record else learner
