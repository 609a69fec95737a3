"""A fitted deep forest: scanners, and a cascade on what they give."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from facegrove._utils.model_file import stored_as
from facegrove.deep.cascade.predictor import CascadePredictor
from facegrove.deep.perceptron.predictor import PerceptronPredictor
from facegrove.deep.scanning.predictor import ScannerPredictor
from facegrove.deep.shares import with_shares

_LEVELS_A_UNIT = 12


@stored_as("deep_forest", "scanners", "cascade", "join_images")
@dataclass(frozen=True, eq=False)
class DeepForestPredictor:
    scanners: list[ScannerPredictor]
    """One for each view, such as a face's feature sources. A view is an array with an image for each sample.

    A view beyond the scanners is not scanned: its values lead the cascade's input.
    """
    cascade: CascadePredictor
    join_images: bool

    def stages(self, views: Sequence[np.ndarray], n_jobs: int | None, balance: float) -> Iterator[np.ndarray]:
        """The probabilities after each layer."""
        return self.cascade.stages(scanned(self.scanners, views, self.join_images, n_jobs), n_jobs, balance)

    def predict(self, views: Sequence[np.ndarray], n_jobs: int | None, balance: float) -> np.ndarray:
        return self.cascade.predict(scanned(self.scanners, views, self.join_images, n_jobs), n_jobs, balance)

    def summary(self, views: Sequence[np.ndarray], n_jobs: int | None) -> tuple[np.ndarray, np.ndarray]:
        """What another model can start from: probabilities that expect equal classes, and learned features as bytes.

        The features are the hidden units of the first layer's perceptrons or, if it has none, the scan.
        """
        inputs, first = scanned(self.scanners, views, self.join_images, n_jobs), self.cascade.layers[0]
        read = self.cascade.layer_inputs(inputs, first.columns, [])
        predictors = (getattr(copy, "predictor", None) for copies in first.learners for copy in copies)
        hidden = [each.hidden(read) for each in predictors if isinstance(each, PerceptronPredictor)]
        n_scanned = sum(sum(scanner.widths) for scanner in self.scanners)
        learned = np.rint(_LEVELS_A_UNIT * np.hstack(hidden)).clip(0, 255) if hidden else inputs[:, -n_scanned:]
        return self.cascade.predict(inputs, n_jobs, balance=1), learned.astype(np.uint8)


def scanned(
    scanners: list[ScannerPredictor], views: Sequence[np.ndarray], join_images: bool, n_jobs: int | None
) -> np.ndarray:
    scans = [scanner.transform(view, n_jobs) for scanner, view in zip(scanners, views, strict=False)]
    return cascade_inputs(joined_views(views, len(scanners), join_images), scans)


def joined_views(views: Sequence[np.ndarray], n_scanned: int, join_images: bool) -> list[np.ndarray]:
    """The views whose own values the cascade reads."""
    return [*views[n_scanned:], *(views[:n_scanned] if join_images else [])]


def cascade_inputs(views: Sequence[np.ndarray], scans: Sequence[np.ndarray]) -> np.ndarray:
    """The views' own values, then their scans."""
    n_rows = len(scans[0])
    own = [view.reshape(n_rows, -1) for view in views] or [np.empty((n_rows, 0), np.uint8)]
    return with_shares(*(parts[0] if len(parts) == 1 else np.hstack(parts) for parts in (own, scans)))
