"""What a recognizer says about one face, or about a picture in which it has none to label."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from facegrove.recognition.outputs import target_column

if TYPE_CHECKING:
    import numpy as np

    from facegrove.faces.measures import Measures
    from facegrove.faces.squares import Square

UNCERTAIN = "uncertain"


@dataclass(frozen=True)
class Prediction:
    """One face's label, or the reason why a picture or frame has none."""

    path: str | None
    """None for a picture that was given in memory."""
    status: Literal["ok", "turned", "covered", "no_face", "unreadable"]
    """A `turned` or `covered` face has a box and a pose, but no label."""
    face: int | None = None
    """The face's number within its picture, from 0 for the largest."""
    label: str | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    box: tuple[int, int, int, int] | None = None
    """x, y, width and height in the upright picture."""
    reason: str | None = None
    """What could not be read, why a turned or covered face has no label, or that a crop was taken on trust."""
    frame: int | None = None
    """In a video, the frame's number, from 0."""
    time: float | None = None
    """In a video, the frame's timestamp in seconds, or where a gap starts."""
    track: int | None = None
    """In a video, a number that stays with the face from frame to frame."""
    support: "np.ndarray | None" = field(default=None, compare=False, repr=False)
    """On request, a map of how much each part of the aligned crop supports the likeliest class."""
    square: "Square | None" = field(default=None, compare=False, repr=False)
    """The part of the picture that `support` covers."""
    yaw: float | None = None
    """In degrees, positive when the nose points to the picture's right. A crop taken on trust has no pose."""
    pitch: float | None = None
    """Positive when the nose points up."""
    roll: float | None = None
    """Positive when the head leans clockwise."""
    landmarks: "np.ndarray | None" = field(default=None, compare=False, repr=False)
    """468 × 3: x and y in the upright picture's pixels, and depth at the same scale."""
    values: dict[str, float] = field(default_factory=dict)
    """By target, from a model that gives numbers. It gives no label or probabilities."""

    @property
    def confidence(self) -> float | None:
        return max(self.probabilities.values(), default=None)

    @property
    def measures(self) -> "Measures | None":
        """Distances between the landmarks. Those of a turned or covered face would be guesses, so it has none."""
        from facegrove.faces.measures import measure

        return measure(self.landmarks) if self.status == "ok" and self.landmarks is not None else None

    def row(self, classes: Sequence[str], video: bool = False, targets: Sequence[str] = ()) -> dict[str, Any]:
        """Give the result as a row of `predict --format csv`.

        Parameters
        ----------
        classes : sequence of str
            The model's, so that the columns are the same whatever the status.
        video : bool, default=False
            Whether a row with no frame has a video's columns too.
        targets : sequence of str, optional
            The model's, as with `classes`.

        Returns
        -------
        dict
        """
        moment = {"frame": self.frame, "time": self.time, "track": self.track}
        return {
            "path": self.path,
            **(moment if video or self.frame is not None or self.time is not None else {}),
            "face": self.face,
            "status": self.status,
            "label": self.label,
            **dict(zip(("x", "y", "width", "height"), self.box or [None] * 4, strict=True)),
            **{f"p_{name}": self.probabilities.get(name) for name in classes},
            **{target_column(name): self.values.get(name) for name in targets or self.values},
            "reason": self.reason,
            "yaw": self.yaw,
            "pitch": self.pitch,
            "roll": self.roll,
        }
