"""The shell that every estimator here shares. It checks its input, fits, and holds a predictor that does the rest."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from facegrove._base.class_shares import as_labels
from facegrove._base.records import Fitted, Settings
from facegrove._base.validation import finite_rows

_CLASSES: dict[str, type] = {}
_NAMES: dict[type, str] = {}
_SAVED_ATTRIBUTES = (
    "classes_",
    "n_features_in_",
    "feature_names_in_",
    "oob_score_",
    "oob_decision_function_",
    "oob_prediction_",
)


class Estimator(BaseEstimator):
    _predictor: Any

    def _fitted(self) -> Any:
        """The predictor, or else scikit-learn's NotFittedError."""
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        return self._predictor

    def __sklearn_is_fitted__(self) -> bool:
        return "_predictor" in vars(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class Classifier(ClassifierMixin, Estimator):
    classes_: np.ndarray

    def predict_proba(self, X: Any) -> np.ndarray:
        raise NotImplementedError

    def predict(self, X: Any) -> np.ndarray:
        """Give each row's likeliest class.

        Parameters
        ----------
        X : array-like
            Shaped as in `fit`.

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Give the accuracy. With class shares for `y`, the class with a row's largest share is the right one."""
        self._fitted()
        return super().score(X, as_labels(y, self.classes_), sample_weight)


class Learner(Classifier):
    """A classifier for a cascade's layers, whose predictor gives its probabilities and importances."""

    @property
    def feature_importances_(self) -> np.ndarray:
        return self._fitted().feature_importances

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._fitted().predict(finite_rows(self, X))


class StagedClassifier(Classifier):
    def staged_predict_proba(self, X: Any) -> Iterator[np.ndarray]:
        raise NotImplementedError

    def staged_predict(self, X: Any) -> Iterator[np.ndarray]:
        """As `predict`, after each layer that was kept."""
        return (self.classes_[probabilities.argmax(axis=1)] for probabilities in self.staged_predict_proba(X))


def saved_as[Class: type](name: str) -> Callable[[Class], Class]:
    """Give an estimator the name that model files know it by."""

    def register(cls: Class) -> Class:
        _CLASSES[name], _NAMES[cls] = cls, name
        return cls

    return register


def is_ours(estimator: object) -> bool:
    """Not so for a subclass, whose predictor may not say all that it does."""
    return type(estimator) in _NAMES


def to_settings(value: Any) -> Any:
    """A parameter's value, with `Settings` in place of each of our estimators."""
    if type(value) in (list, tuple):
        return type(value)(map(to_settings, value))
    if not is_ours(value):
        return value
    return Settings(_NAMES[type(value)], {name: to_settings(item) for name, item in value.get_params(False).items()})


def to_fitted(estimator: Any) -> Any:
    """Another library's estimator stays as it is."""
    if not is_ours(estimator):
        return estimator
    attributes = {name: vars(estimator)[name] for name in _SAVED_ATTRIBUTES if name in vars(estimator)}
    return Fitted(to_settings(estimator), estimator._fitted(), attributes, vars(estimator).get("_codings", {}))


def restored(value: Any) -> Any:
    """Undo `to_settings` and `to_fitted`. A parameter that the record lacks has its default."""
    if type(value) in (list, tuple):
        return type(value)(map(restored, value))
    if isinstance(value, Settings):
        return _CLASSES[value.estimator](**{name: restored(item) for name, item in value.parameters.items()})
    if not isinstance(value, Fitted):
        return value
    estimator = restored(value.settings)
    vars(estimator).update({name: value.attributes[name] for name in _SAVED_ATTRIBUTES if name in value.attributes})
    estimator._predictor, estimator._codings = value.predictor, value.codings
    return estimator
