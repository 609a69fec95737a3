"""The cascade: layers of learners, each reading the input and the outputs of the layer before."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, cycle, islice, repeat
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_scalar, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from facegrove.deep.folds import assign_folds
from facegrove.deep.importances import trace_importances
from facegrove.deep.inputs import Validation, finite_rows, validation_set, voting_columns
from facegrove.deep.layer import Layer, Lesson, Outputs, fit_layer
from facegrove.deep.learners import fit_learner, seeded
from facegrove.deep.rehearsal import Rehearsal, could_recover_labels, gains_beyond_chance, rehearse
from facegrove.forest.inputs import FEATURE_CHECKS, check_choice, check_leaves_groups_out, generator_from
from facegrove.forest.planting import Targets
from facegrove.parallel import single_threaded_blas


class _Grown(NamedTuple):
    layer: Layer
    outputs: Outputs
    """On the training rows. They can be large, so they are kept only for a predictor."""
    score: float


class Cascade(BaseEstimator):
    """What the classifier and the regressor share. `CascadeForestClassifier` describes the parameters."""

    learners: Sequence[Any]
    n_estimators: int
    cv: int
    out_of_bag: bool
    passes_on: str
    keep_input: bool
    turns: Sequence[Sequence[int]] | None
    predictor: Any
    max_layers: int
    tol: float
    patience: int
    n_jobs: int | None
    random_state: Any

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        *,
        X_val: Any = None,
        y_val: Any = None,
        n_votes: int = 0,
        votes_for: Any = None,
    ) -> Self:
        """Rows with the same value in `groups` stay together in every fold and bag.

        Given `X_val` and `y_val`, layers are scored on them, and not on held-out training rows. Without them, a
        rehearsal on four fifths of the groups takes the place of held-out scores that could be flattered.

        `n_votes` says how many of the last columns are held-out class vectors already, as a forest scanner's are. Where
        such votes lie among other columns, `votes_for` gives each column's class as its place in `classes_`, or -1.
        """
        X, y = validate_data(self, X, y, **FEATURE_CHECKS)
        votes: dict[str, Any] = {"n_votes": n_votes, "votes_for": votes_for}
        rehearsal = partial(rehearse, self, X, y, sample_weight, groups, **votes)
        judge: Validation | Rehearsal | None = validation_set(X_val, y_val)
        if judge is None and could_recover_labels(self.checked_learners()) and self.max_layers > 1:
            judge = rehearsal()
        return self.grow(X, y, sample_weight, groups, judge, in_doubt=rehearsal, **votes)

    @single_threaded_blas
    def grow(
        self,
        X: np.ndarray,
        y: np.ndarray,
        sample_weight: Any,
        groups: Any,
        judge: Validation | Rehearsal | None,
        *,
        in_doubt: Callable[[], Rehearsal] | None = None,
        n_votes: int = 0,
        votes_for: Any = None,
    ) -> Self:
        """Fit to checked rows. With no `judge`, the layers are scored on held-out training rows.

        Should a later layer then gain more than chance would, `in_doubt` gives a judge after all.
        """
        self.n_features_in_: int = X.shape[1]
        learners = self.checked_learners()
        predictor = None if self.predictor is None else self._learner(self.predictor)
        validation = judge._replace(X=finite_rows(self, judge.X)) if isinstance(judge, Validation) else None
        targets = self._encode(y, sample_weight, groups)
        check_leaves_groups_out(targets)
        votes_for = voting_columns(X.shape[1], targets.n_classes, n_votes, votes_for)
        rng = generator_from(self.random_state)
        growing = self._endless_layers(learners, X, y, votes_for, targets, validation, rng)

        grown: list[_Grown] = []
        best = 0
        while not isinstance(judge, Rehearsal) and len(grown) < min(self.max_layers, best + self.patience + 1):
            grown.append(next(growing))
            if grown[-1].score > grown[best].score + self.tol:
                best = len(grown) - 1
            if judge is None and in_doubt and gains_beyond_chance(grown[0].score, grown[-1].score, len(X)):
                judge = in_doubt()
        scores, depth = judge if isinstance(judge, Rehearsal) else ([each.score for each in grown], best + 1)
        grown = list(islice(chain(grown, growing), depth))
        layers = [each.layer for each in grown]
        if predictor is not None:
            layers.append(self._fit_predictor(seeded(predictor, rng), X, votes_for, grown[-1].outputs, targets))
        layers[-1].drop_silent_learners()
        self.layers_, self.layer_scores_, self.n_layers_ = layers, np.array(scores or [grown[0].score]), len(layers)
        return self

    def _endless_layers(
        self,
        learners: list[Any],
        X: np.ndarray,
        y: np.ndarray,
        votes_for: np.ndarray,
        targets: Targets,
        validation: Validation | None,
        rng: np.random.Generator,
    ) -> Iterator[_Grown]:
        folds, by_tree = assign_folds(targets, self.cv, rng), self.passes_on == "trees"
        outputs: Outputs = []
        val_outputs: Outputs = []
        for columns in self._columns_in_turn():
            inputs = self._inputs(X, columns, outputs)
            lesson = Lesson(inputs, _joined_votes(votes_for, columns, outputs), targets, folds, by_tree)
            copies, outputs = fit_layer(learners, lesson, self.out_of_bag, rng, self.n_jobs)
            layer = Layer(copies, targets.n_classes, columns, by_tree)
            scored: tuple[Any, ...] = self._calibrate(layer, outputs, lesson), y, targets.weights
            if validation:
                val_outputs = layer.outputs(self._inputs(validation.X, columns, val_outputs), self.n_jobs)
                scored = layer.combined(val_outputs), validation.y, validation.weights
            yield _Grown(layer, [] if self.predictor is None else outputs, self._score(*scored))

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each original feature's share, counting what it gives through earlier layers."""
        check_is_fitted(self, "layers_")
        return trace_importances(self.layers_, self.n_features_in_)

    def _stages(self, X: Any) -> Iterator[np.ndarray]:
        X = finite_rows(self, X)
        outputs: Outputs = []
        for layer in self.layers_:
            outputs = layer.outputs(self._inputs(X, layer.columns, outputs), self.n_jobs)
            yield layer.combined(outputs)

    def _inputs(self, X: np.ndarray, columns: np.ndarray | None, outputs: Outputs) -> np.ndarray:
        own = X if columns is None else np.take(X, columns, axis=1)
        return self._join(own, np.hstack(outputs)) if outputs else own

    def _fit_predictor(
        self, predictor: Any, X: np.ndarray, votes_for: np.ndarray, outputs: Outputs, targets: Targets
    ) -> Layer:
        """It is never scored on folds, where a linear one could read its rows' labels from the others' outputs."""
        columns = None if self.keep_input else np.empty(0, int)
        inputs = self._inputs(X, columns, outputs)
        fit_learner(predictor, inputs, _joined_votes(votes_for, columns, outputs), targets, slice(None))
        return Layer([[predictor]], targets.n_classes, columns)

    def checked_learners(self) -> list[Any]:
        """A layer's learners as estimators, once the settings are known to be valid."""
        check_scalar(self.cv, "cv", Integral, min_val=2)
        check_scalar(self.max_layers, "max_layers", Integral, min_val=1)
        check_scalar(self.patience, "patience", Integral, min_val=1)
        check_scalar(self.tol, "tol", Real, min_val=0)
        check_choice("passes_on", self.passes_on, ("learners", "trees"))
        if not isinstance(self.learners, list | tuple) or not self.learners:
            raise ValueError(f"learners must list at least one learner, not {self.learners!r}.")
        return [self._learner(learner) for learner in self.learners]

    def _learner(self, choice: Any) -> Any:
        named, kind = self._named_learners(), get_tags(self).estimator_type
        learner = named.get(choice) if isinstance(choice, str) else choice
        if not hasattr(learner, "__sklearn_tags__") or get_tags(learner).estimator_type != kind:
            raise ValueError(f"A learner must be {', '.join(map(repr, named))} or a {kind}, not {choice!r}.")
        return learner

    def _columns_in_turn(self) -> Iterator[np.ndarray | None]:
        turns = [] if self.turns is None else [np.array(columns) for columns in self.turns]
        for columns in turns:
            is_numbers = columns.ndim == 1 and columns.size and columns.dtype.kind in "iu"
            if not (is_numbers and 0 <= columns.min() <= columns.max() < self.n_features_in_):
                raise ValueError(f"Each of turns must list column numbers from 0 to {self.n_features_in_ - 1}.")
        order = cycle(turns) if turns else repeat(None)
        return order if self.keep_input else chain([next(order)], repeat(np.empty(0, int)))

    def _calibrate(self, layer: Layer, outputs: Outputs, lesson: Lesson) -> np.ndarray:
        """Settle how the layer combines its learners, and return its held-out predictions."""
        return layer.combined(outputs)

    def _named_learners(self) -> dict[str, Any]:
        raise NotImplementedError

    def _encode(self, y: np.ndarray, sample_weight: Any, groups: Any) -> Targets:
        raise NotImplementedError

    def _join(self, X: np.ndarray, voices: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _score(self, predictions: np.ndarray, y: np.ndarray, weights: np.ndarray | None) -> float:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _joined_votes(votes_for: np.ndarray, columns: np.ndarray | None, outputs: Outputs) -> np.ndarray:
    """`votes_for`, for a layer's inputs."""
    passed_on = [np.tile(np.arange(voices.shape[2]), voices.shape[1]) for voices in outputs]
    return np.concatenate([votes_for if columns is None else votes_for[columns], *passed_on])
