"""What the classifying and the regressing cascade share: growing layers, and choosing how many."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, cycle, islice, repeat
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.utils import Tags, check_scalar, get_tags

from facegrove._base.estimator import Estimator, restored
from facegrove._base.folds import assign_folds, validation_rows
from facegrove._base.per_target import as_one, each_target, mean_shares
from facegrove._base.targets import Targets
from facegrove._base.validation import (
    check_choice,
    check_leaves_groups_out,
    check_validation_fraction,
    finite_rows,
    generator_from,
    has_validation_set,
)
from facegrove._utils.parallel import single_threaded_blas
from facegrove.deep.cascade.importances import trace_importances
from facegrove.deep.cascade.layer import LayerData, fit_layer, refit_layer, without_needless_bags
from facegrove.deep.cascade.learners import as_layer_member, fit_learner, seeded
from facegrove.deep.cascade.predictor import CascadePredictor, Layer, Outputs
from facegrove.deep.cascade.stopping import GrownLayer, ValidationRows, until_no_gain

Encoded = tuple[Any, Any, list[tuple[Targets, CascadePredictor]]]
"""`X` and `y` once checked, and for each target its rows and a cascade that has no layers yet."""


class BaseCascade(Estimator):
    """`CascadeForestClassifier` describes the parameters."""

    learners: Sequence[Any]
    n_estimators: int
    cv: int
    out_of_bag: bool
    passes_on: str
    keep_input: bool
    turns: Sequence[Sequence[int]] | None
    predictor: Any
    max_layers: int
    validation_fraction: float | None
    tol: float | str
    patience: int
    n_jobs: int | None
    random_state: Any

    @single_threaded_blas
    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        *,
        X_val: Any = None,
        y_val: Any = None,
        votes_for: Any = None,
    ) -> Self:
        """Grow layers while their score rises, and keep them up to the best.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            It may have several columns: class shares as `ForestClassifier` takes them, or a regression's targets.
            Another library's classifier learns each row's largest share.
        sample_weight : array-like of shape (n_samples,), optional
        groups : array-like of shape (n_samples,), optional
            Rows with the same value stay together in every fold and bag.
        X_val, y_val : array-like, optional
            Rows to score the layers on, in place of `validation_fraction`.
        votes_for : array-like of shape (n_features,), optional
            Where columns are held-out class vectors, as a scanner's are, each one's class as its place in `classes_`.
            -1 marks any other column.

        Returns
        -------
        self
        """
        self._check_parameters()
        X, y, encoded = self._encode(X, y, sample_weight, groups)
        columns, rng = self._columns(y), generator_from(self.random_state)
        given: Sequence[ValidationRows | None] = [None] * len(columns)
        if has_validation_set(X_val, y_val):
            X_val, val_columns = finite_rows(self, X_val), self._columns(y_val)
            if len(val_columns) != len(columns):
                raise ValueError(f"y_val has {len(val_columns)} columns, but y has {len(columns)}.")
            given = [
                ValidationRows(X_val, column, np.ones(len(column)), np.arange(len(column))) for column in val_columns
            ]
        each = zip(encoded, columns, given, strict=True)
        self._predictor = as_one([self._grow(*start, X, column, rows, votes_for, rng) for start, column, rows in each])
        return self

    def _grow(
        self,
        targets: Targets,
        cascade: CascadePredictor,
        X: Any,
        y: np.ndarray,
        given: ValidationRows | None,
        votes_for: Any,
        rng: np.random.Generator,
    ) -> CascadePredictor:
        """One target's cascade."""
        check_leaves_groups_out(targets)
        votes_for = _checked_votes(votes_for, X.shape[1], targets.n_classes)

        def layers(rows: np.ndarray | None, validation: ValidationRows | None, depth: int = 0) -> Iterator[GrownLayer]:
            table, truth, part = (X, y, targets) if rows is None else (X[rows], y[rows], targets.take(rows))
            return self._endless_layers(cascade, table, truth, part, votes_for, validation, depth, rng)

        if given or self.validation_fraction is None:
            grown, scores = self._until_no_gain(layers(None, given), given)
        elif (held := validation_rows(targets, self.validation_fraction)).any():
            validation = ValidationRows(X[held], y[held], targets.weights[held], targets.groups[held])
            grown, scores = self._until_no_gain(layers(~held, validation), validation)
            grown = list(islice(layers(None, None, len(grown)), len(grown)))
        else:  # The groups are too few to hold any out.
            grown = [next(layers(None, None))]
            scores = [grown[0].score]

        kept = [each.layer for each in grown]
        if self.predictor is not None:
            kept.append(self._final_layer(cascade, X, targets, votes_for, grown[-1].outputs, rng))
        kept[-1] = kept[-1].without_unused_learners()
        return replace(cascade, layers=kept, layer_scores=np.array(scores))

    @property
    def layer_scores_(self) -> Any:
        scores = [cascade.layer_scores for cascade in each_target(self._fitted())]
        return scores if len(scores) > 1 else scores[0]

    @property
    def n_layers_(self) -> int:
        return max(len(cascade.layers) for cascade in each_target(self._fitted()))

    @property
    def layers_(self) -> list[Any]:
        layers = list(map(layers_of_estimators, each_target(self._fitted())))
        return layers if len(layers) > 1 else layers[0]

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each original feature's share, counting what it gives through earlier layers."""
        return mean_shares(list(map(trace_importances, each_target(self._fitted()))))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _until_no_gain(
        self, layers: Iterator[GrownLayer], validation: ValidationRows | None
    ) -> tuple[list[GrownLayer], list[float]]:
        return until_no_gain(layers, validation, self.max_layers, self.patience, self.tol)

    def _endless_layers(
        self,
        cascade: CascadePredictor,
        X: np.ndarray,
        y: np.ndarray,
        targets: Targets,
        votes_for: np.ndarray,
        validation: ValidationRows | None,
        depth: int,
        rng: np.random.Generator,
    ) -> Iterator[GrownLayer]:
        """Each is scored on `validation` or, without one, on the training rows' held-out outputs.

        `depth` is how many will be kept, or 0 if that is not known yet.
        """
        learners = [self._learner(learner) for learner in self.learners]
        folds, by_tree = assign_folds(targets, self.cv, rng), self.passes_on == "trees"
        outputs: Outputs = []
        val_outputs: Outputs = []
        copies: list[list[Any]] = []
        for number, columns in enumerate(self._columns_in_turn(X.shape[1]), 1):
            inputs = cascade.layer_inputs(X, columns, outputs)
            data = LayerData(inputs, _joined_votes(votes_for, columns, outputs), targets, folds, by_tree)
            if copies and columns is None:
                copies, outputs = refit_layer(learners, copies, outputs, data, self.out_of_bag, rng, self.n_jobs)
            else:
                copies, outputs = fit_layer(learners, data, self.out_of_bag, rng, self.n_jobs)
            layer = self._calibrated(Layer(copies, targets.n_classes, columns, by_tree), outputs, targets)
            # Bags pull a regression's extremes inwards. Classifiers stay as they were calibrated.
            if number == depth and not targets.n_classes and self.predictor is None and self.out_of_bag and not by_tree:
                layer = replace(layer, learners=without_needless_bags(learners, copies, data, rng, self.n_jobs))
            if validation:
                val_outputs = layer.outputs(cascade.layer_inputs(validation.X, columns, val_outputs), self.n_jobs)
                scored = layer.combined(val_outputs), validation.y, validation.weights
                score, row_scores = self._score(*scored), self._row_scores(*scored)
            else:
                score, row_scores = self._score(self._held_out(layer, outputs, data), y, targets.weights), np.empty(0)
            yield GrownLayer(layer, [] if self.predictor is None else outputs, score, row_scores)

    def _final_layer(
        self,
        cascade: CascadePredictor,
        X: np.ndarray,
        targets: Targets,
        votes_for: np.ndarray,
        outputs: Outputs,
        rng: np.random.Generator,
    ) -> Layer:
        """It is never scored on folds, where a linear one could read its rows' labels from the others' outputs."""
        learner, columns = seeded(self._learner(self.predictor), rng), None if self.keep_input else np.empty(0, int)
        inputs = cascade.layer_inputs(X, columns, outputs)
        fit_learner(learner, inputs, _joined_votes(votes_for, columns, outputs), targets, slice(None))
        return Layer([[as_layer_member(learner)]], targets.n_classes, columns)

    def _check_parameters(self) -> None:
        check_scalar(self.cv, "cv", Integral, min_val=2)
        check_scalar(self.max_layers, "max_layers", Integral, min_val=1)
        check_scalar(self.patience, "patience", Integral, min_val=1)
        if self.tol != "auto":
            check_scalar(self.tol, "tol", Real, min_val=0)
        check_validation_fraction(self.validation_fraction)
        check_choice("passes_on", self.passes_on, ("learners", "trees"))
        if not isinstance(self.learners, list | tuple) or not self.learners:
            raise ValueError(f"learners must list at least one learner, not {self.learners!r}.")
        for learner in (*self.learners, *([] if self.predictor is None else [self.predictor])):
            self._learner(learner)

    def _learner(self, choice: Any) -> Any:
        named, kind = self._named_learners(), get_tags(self).estimator_type
        learner = named.get(choice) if isinstance(choice, str) else choice
        if not hasattr(learner, "__sklearn_tags__") or get_tags(learner).estimator_type != kind:
            raise ValueError(f"A learner must be {', '.join(map(repr, named))} or a {kind}, not {choice!r}.")
        return learner

    def _columns_in_turn(self, n_features: int) -> Iterator[np.ndarray | None]:
        turns = [] if self.turns is None else [np.array(columns) for columns in self.turns]
        for columns in turns:
            is_numbers = columns.ndim == 1 and columns.size and columns.dtype.kind in "iu"
            if not (is_numbers and 0 <= columns.min() <= columns.max() < n_features):
                raise ValueError(f"Each of turns must list column numbers from 0 to {n_features - 1}.")
        order = cycle(turns) if turns else repeat(None)
        return order if self.keep_input else chain([next(order)], repeat(np.empty(0, int)))

    def _calibrated(self, layer: Layer, outputs: Outputs, targets: Targets) -> Layer:
        raise NotImplementedError

    def _held_out(self, layer: Layer, outputs: Outputs, data: LayerData) -> np.ndarray:
        """The layer's predictions for its training rows."""
        return layer.combined(outputs)

    def _named_learners(self) -> dict[str, Any]:
        raise NotImplementedError

    def _encode(self, X: Any, y: Any, sample_weight: Any, groups: Any) -> Encoded:
        raise NotImplementedError

    def _columns(self, y: Any) -> np.ndarray:
        """What each target's layers are scored against."""
        return np.asarray(y).reshape(len(y), -1).T

    def _row_scores(self, predictions: np.ndarray, y: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        raise NotImplementedError

    def _score(self, predictions: np.ndarray, y: np.ndarray, weights: np.ndarray | None) -> float:
        raise NotImplementedError


def layers_of_estimators(cascade: CascadePredictor) -> list[Layer]:
    """The layers with an estimator in place of each learner's record, for users to look into."""
    return [replace(layer, learners=restored(layer.learners)) for layer in cascade.layers]


def _checked_votes(votes_for: Any, n_features: int, n_classes: int) -> np.ndarray:
    votes_for = np.full(n_features, -1) if votes_for is None else np.asarray(votes_for)
    if (
        votes_for.shape != (n_features,)
        or votes_for.dtype == bool
        or not np.isin(votes_for, range(-1, n_classes)).all()
    ):
        raise ValueError(f"votes_for must hold a number from -1 to {n_classes - 1} for each column.")
    return votes_for


def _joined_votes(votes_for: np.ndarray, columns: np.ndarray | None, outputs: Outputs) -> np.ndarray:
    """`votes_for`, for a layer's inputs."""
    passed_on = [np.tile(np.arange(parts.shape[2]), parts.shape[1]) for parts in outputs]
    return np.concatenate([votes_for if columns is None else votes_for[columns], *passed_on])
