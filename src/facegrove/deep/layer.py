"""One layer of a cascade: its learners, and the held-out outputs that they give their training rows."""

from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from facegrove.deep.blend import Blend
from facegrove.deep.learners import count_voices, fit_learner, learner_outputs, seeded
from facegrove.forest.base import Forest
from facegrove.forest.planting import Targets
from facegrove.parallel import job_map, single_threaded_blas, slices, thread_count, thread_map
from facegrove.progress import track
from facegrove.storage import storable

Outputs = list[np.ndarray]
"""An array for each learner, shaped (rows, voices, classes or 1). A voice is a tree, or else the whole learner."""


@storable
@dataclass
class Layer:
    learners: list[list[Any]]
    """For each learner, its fitted copies: one a fold, or a single one if it saw every row."""
    n_classes: int
    """0 in a regression."""
    columns: np.ndarray | None
    """The columns of the cascade's input that it reads; None for all."""
    by_tree: bool = False
    blend: Blend | None = None

    def outputs(self, inputs: np.ndarray, n_jobs: int | None) -> Outputs:
        def average(copies: list[Any]) -> np.ndarray:
            each = (learner_outputs(copy, inputs, self.n_classes, self.by_tree) for copy in copies)
            return reduce(np.add, each) / len(copies)

        with single_threaded_blas:
            return list(thread_map(average, self.learners, n_jobs if len(inputs) > 1 else 1))

    def combined(self, outputs: Outputs) -> np.ndarray:
        vectors = learner_vectors(outputs)
        return vectors.mean(axis=1) if self.blend is None else self.blend(vectors)

    def drop_silent_learners(self) -> None:
        """In a last layer, a learner whose power is 0 has no effect."""
        if self.blend is not None and self.blend.powers.any():
            heard = np.flatnonzero(self.blend.powers)
            self.learners = [self.learners[place] for place in heard]
            self.blend = Blend(self.blend.powers[heard], self.blend.biases)


class Lesson(NamedTuple):
    """What all the fits of a layer share."""

    inputs: np.ndarray
    votes_for: np.ndarray
    """The class that each column of the inputs is a vote for, or -1."""
    targets: Targets
    folds: np.ndarray
    by_tree: bool


def fit_layer(
    learners: list[Any], lesson: Lesson, out_of_bag: bool, rng: np.random.Generator, n_jobs: int | None
) -> tuple[list[list[Any]], Outputs]:
    """Each learner's fitted copies, and each row's outputs from a copy or trees that never saw its group."""
    # A tree's output on a row of its bag is that row's label, so only folds can give every tree's output.
    bagged = out_of_bag and not lesson.by_tree
    plans = [
        (place, fold)
        for place, learner in enumerate(learners)
        for fold in ([None] if bagged and isinstance(learner, Forest) else np.unique(lesson.folds))
    ]
    threads_each = max(1, thread_count(n_jobs) // len(plans))
    tasks = [(seeded(learners[place], rng), fold, threads_each) for place, fold in plans]
    results = track(job_map(_fit_copy, tasks, lesson, n_jobs), "Growing a layer", len(tasks))
    n_rows, width = len(lesson.inputs), lesson.targets.n_classes or 1
    copies: list[list[Any]] = [[] for _ in learners]
    outputs = [np.empty((n_rows, count_voices(learner, lesson.by_tree), width)) for learner in learners]
    for (place, fold), (copy, held_out) in zip(plans, results, strict=True):
        copies[place].append(copy)
        outputs[place][slice(None) if fold is None else lesson.folds == fold] = held_out
    return copies, outputs


def _fit_copy(lesson: Lesson, task: tuple[Any, int | None, int]) -> tuple[Any, np.ndarray]:
    (inputs, votes_for, targets, folds, by_tree), (template, fold, threads) = lesson, task
    learner = clone(template)
    with single_threaded_blas:
        if fold is not None:
            fit_learner(learner, inputs, votes_for, targets, folds != fold)
            return learner, learner_outputs(learner, inputs[folds == fold], targets.n_classes, by_tree)
        learner.oob_score, learner.n_jobs = True, threads
        fit_learner(learner, inputs, votes_for, targets, slice(None))
    learner.n_jobs = template.n_jobs
    held_out = vars(learner).pop("oob_decision_function_" if targets.n_classes else "oob_prediction_")
    return learner, held_out.reshape(len(inputs), 1, -1)


def learner_vectors(outputs: Outputs) -> np.ndarray:
    """Shaped (rows, learners, classes or 1)."""
    return np.hstack([voices if voices.shape[1] == 1 else voices.mean(axis=1, keepdims=True) for voices in outputs])


def joined(X: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Rows of features with class vectors after them, as whole numbers to 255: a table of bytes stays one."""
    own, shares = X.reshape(len(X), -1), vectors.reshape(len(X), -1)
    table = np.empty((len(X), own.shape[1] + shares.shape[1]), np.result_type(X, np.uint8))
    table[:, : own.shape[1]] = own
    for rows in slices(len(X), 1024):  # A scan's floats are too large to copy whole.
        table[rows, own.shape[1] :] = np.rint(shares[rows] * 255)
    return table
