"""One way to seed, fit and ask a learner, whether it is ours or any other scikit-learn estimator."""

from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from facegrove.deep.logistic import LogisticLearner
from facegrove.forest.base import Forest
from facegrove.forest.planting import Targets


def seeded(estimator: Any, rng: np.random.Generator) -> Any:
    """An unfitted copy with a fresh seed wherever it takes one."""
    names = [name for name in estimator.get_params() if name.split("__")[-1] == "random_state"]
    return clone(estimator).set_params(**{name: int(rng.integers(2**31)) for name in names})


def fit_learner(learner: Any, X: np.ndarray, votes_for: np.ndarray, targets: Targets, rows: np.ndarray | slice) -> None:
    """`votes_for` is as `LogisticLearner.fit` takes it. A pipeline's last step gets weights and groups."""
    last, prefix = learner, ""
    while isinstance(last, Pipeline):
        name, last = last.steps[-1]
        prefix += f"{name}__"
    extras = {f"{prefix}groups": targets.groups[rows]} if has_fit_parameter(last, "groups") else {}
    if isinstance(learner, LogisticLearner):
        extras["votes_for"] = votes_for
    if np.ptp(targets.weights) > 0:
        if not has_fit_parameter(last, "sample_weight"):
            raise ValueError(f"{type(last).__name__} takes no sample_weight: drop the weights or this learner.")
        if not targets.weights[rows].any():
            raise ValueError("All the weight lies in one fold, which leaves none to train on. Weight more groups.")
        extras[f"{prefix}sample_weight"] = targets.weights[rows]
    # The setting belongs to the calling thread, so it is fixed here to be the same wherever the fit runs.
    with config_context(enable_metadata_routing=False):
        learner.fit(X[rows], targets.labels[rows], **extras)


def count_voices(learner: Any, by_tree: bool) -> int:
    """How many outputs a learner passes on."""
    return learner.n_estimators if by_tree and isinstance(learner, Forest) else 1


def learner_outputs(learner: Any, X: np.ndarray, n_classes: int, by_tree: bool) -> np.ndarray:
    """Shaped (rows, voices, classes or 1), with zeros for each class that the learner's folds lacked."""
    if count_voices(learner, by_tree) > 1:
        outputs = learner.tree_outputs(X)
    elif not n_classes:
        outputs = learner.predict(X).reshape(-1, 1, 1)
    elif hasattr(learner, "predict_proba"):
        outputs = learner.predict_proba(X)[:, None]
    else:
        outputs = learner.predict(X).reshape(-1, 1, 1) == learner.classes_
    if outputs.shape[2] >= n_classes:
        return outputs.astype(float, copy=False)
    widened = np.zeros((*outputs.shape[:2], n_classes))
    widened[..., learner.classes_] = outputs
    return widened
