"""What a recognizer says about one face, or about a picture in which it has none to label."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

UNCERTAIN = "uncertain"


@dataclass(frozen=True)
class Prediction:
    path: str | None
    """None for a picture that was given in memory."""
    status: Literal["ok", "no_face", "unreadable"]
    face: int | None = None
    """The face's number within its picture, from 0 for the largest."""
    label: str | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    box: tuple[int, int, int, int] | None = None
    """x, y, width and height in the upright picture."""
    reason: str | None = None
    """Why the picture could not be read."""

    @property
    def confidence(self) -> float | None:
        return max(self.probabilities.values(), default=None)

    def row(self, classes: Sequence[str]) -> dict[str, Any]:
        """Flat, with the same columns whatever the status."""
        return {
            "path": self.path,
            "face": self.face,
            "status": self.status,
            "label": self.label,
            **dict(zip(("x", "y", "width", "height"), self.box or [None] * 4, strict=True)),
            **{f"p_{name}": self.probabilities.get(name) for name in classes},
            "reason": self.reason,
        }
