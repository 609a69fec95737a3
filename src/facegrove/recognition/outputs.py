"""What a model gives for each face, and the columns that hold it."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from facegrove.model import FaceModel

# The other columns of predict's rows and of analyse's tables.
_TAKEN = frozenset(
    """path frame time track face status label x y width height reason yaw pitch roll
    eye_opening brow_height mouth_opening mouth_width lip_corner_lift blink blinks blink_rate
    file participant duration others onset trial_type frames usable""".split()  # noqa: SIM905
)
_TAKEN_PREFIXES = ("p_", "change_", "event_", "target_")


def target_column(name: str) -> str:
    """A target's own name, unless another column might have it."""
    return f"target_{name}" if name.lower() in _TAKEN or name.lower().startswith(_TAKEN_PREFIXES) else name


class Outputs(NamedTuple):
    """A probability for each of `classes`, or else a value for each of `targets`."""

    classes: tuple[str, ...]
    targets: Mapping[str, tuple[float, float]] = {}
    """Each one's lowest and highest value."""

    @classmethod
    def of(cls, model: "FaceModel") -> "Outputs":
        return cls(model.classes, model.ranges)

    @property
    def names(self) -> tuple[str, ...]:
        return self.classes or tuple(self.targets)

    @property
    def ranges(self) -> list[tuple[float, float]]:
        return [(0, 1)] * len(self.classes) or list(self.targets.values())

    @property
    def decimals(self) -> list[int]:
        """How many places hold each to a millionth of its range."""
        return [max(6, 6 - math.floor(math.log10(high - low))) for low, high in self.ranges]

    @property
    def columns(self) -> list[str]:
        return [f"p_{name}" for name in self.classes] or list(map(target_column, self.targets))

    @property
    def change_columns(self) -> list[str]:
        return [f"change_{name}" for name in self.classes or self.columns]
