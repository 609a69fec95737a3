"""An estimator as plain values, which a model file or a predictor can hold without importing scikit-learn."""

from dataclasses import dataclass, field
from typing import Any

from facegrove._utils.model_file import stored_as


@stored_as("settings", "estimator", "parameters")
@dataclass(frozen=True, eq=False)
class Settings:
    """An unfitted estimator. Those among its parameters are `Settings` too."""

    estimator: str
    parameters: dict[str, Any]


@stored_as("fitted", "settings", "predictor", "attributes", "codings")
@dataclass(frozen=True, eq=False)
class Fitted:
    settings: Settings
    predictor: Any
    attributes: dict[str, Any]
    """scikit-learn's own, such as `classes_`."""
    codings: dict[int, Any] = field(default_factory=dict)
    """For the columns of its input that are not plain numbers."""
