"""Fitting one layer's learners, and the held-out outputs that they give their training rows."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from facegrove._base.records import Fitted
from facegrove._base.targets import Targets
from facegrove._utils.parallel import job_map, single_threaded_blas, thread_count
from facegrove.deep.cascade.learners import as_layer_member, fit_learner, is_our_forest, seeded
from facegrove.deep.cascade.predictor import Outputs, learner_outputs
from facegrove.deep.perceptron.learner import PerceptronLearner
from facegrove.progress import track


class LayerData(NamedTuple):
    """What all the fits of a layer share."""

    inputs: np.ndarray
    votes_for: np.ndarray
    """The class that each column of the inputs is a vote for, or -1."""
    targets: Targets
    folds: np.ndarray
    by_tree: bool


def fit_layer(
    learners: list[Any], data: LayerData, out_of_bag: bool, rng: np.random.Generator, n_jobs: int | None
) -> tuple[list[list[Any]], Outputs]:
    """Each learner's fitted copies, and each row's outputs from a copy or trees that never saw its group."""
    # A tree's output on a row of its bag is that row's label, so only folds can give every tree's output.
    bagged = out_of_bag and not data.by_tree
    plans = [
        (place, fold)
        for place, learner in enumerate(learners)
        for fold in ([None] if bagged and is_our_forest(learner) else np.unique(data.folds))
    ]
    threads_each = max(1, thread_count(n_jobs) // len(plans))
    tasks = [(seeded(learners[place], rng), fold, threads_each) for place, fold in plans]
    results = track(job_map(_fit_copy, tasks, data, n_jobs), "Growing a layer", len(tasks))
    copies: list[list[Any]] = [[] for _ in learners]
    outputs: Outputs = []
    for (place, fold), (copy, held_out) in zip(plans, results, strict=True):
        if not copies[place]:
            outputs.append(np.empty((len(data.folds), *held_out.shape[1:])))
        copies[place].append(copy)
        outputs[place][slice(None) if fold is None else data.folds == fold] = held_out
    return copies, outputs


def refit_layer(
    learners: list[Any],
    copies: list[list[Any]],
    outputs: Outputs,
    data: LayerData,
    out_of_bag: bool,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> tuple[list[list[Any]], Outputs]:
    """As `fit_layer`, after a layer that read the same columns and gave these `copies` and `outputs`.

    A perceptron reads no votes, so it would learn the same again, and is kept.
    """
    others = [learner for learner in learners if type(learner) is not PerceptronLearner]
    refitted = zip(*fit_layer(others, data, out_of_bag, rng, n_jobs), strict=True) if others else iter(())
    each = [
        ([_widened(copy, data.inputs.shape[1]) for copy in fitted], held_out)
        if type(learner) is PerceptronLearner
        else next(refitted)
        for learner, fitted, held_out in zip(learners, copies, outputs, strict=True)
    ]
    return [fitted for fitted, _ in each], [held_out for _, held_out in each]


def _widened(perceptron: Fitted, n_features: int) -> Fitted:
    attributes = perceptron.attributes | {"n_features_in_": n_features}
    return replace(perceptron, predictor=perceptron.predictor.widened(n_features), attributes=attributes)


def without_needless_bags(
    learners: list[Any], copies: list[list[Any]], data: LayerData, rng: np.random.Generator, n_jobs: int | None
) -> list[list[Any]]:
    """A last layer's copies, with each forest that drew bags only to give held-out outputs regrown on all rows."""

    def regrown(template: Any) -> Any:
        forest = seeded(template, rng).set_params(n_jobs=n_jobs)
        fit_learner(forest, data.inputs, data.votes_for, data.targets, slice(None))
        return as_layer_member(forest.set_params(n_jobs=template.n_jobs))

    return [
        [regrown(learner)] if is_our_forest(learner) and not learner._draws_bags() else fitted
        for learner, fitted in zip(learners, copies, strict=True)
    ]


@single_threaded_blas
def _fit_copy(data: LayerData, task: tuple[Any, int | None, int]) -> tuple[Any, np.ndarray]:
    (inputs, votes_for, targets, folds, by_tree), (template, fold, threads) = data, task
    learner = clone(template)
    if fold is not None:
        fit_learner(learner, inputs, votes_for, targets, folds != fold)
        member = as_layer_member(learner)
        return member, learner_outputs(member, inputs[folds == fold], targets.n_classes, by_tree)
    learner.oob_score, learner.n_jobs = True, threads
    fit_learner(learner, inputs, votes_for, targets, slice(None))
    learner.n_jobs = template.n_jobs
    held_out = vars(learner).pop("oob_decision_function_" if targets.n_classes else "oob_prediction_")
    return as_layer_member(learner), held_out.reshape(len(folds), 1, -1)
